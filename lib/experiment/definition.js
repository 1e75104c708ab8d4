// Reads and checks an experiment's file.

import { existsSync, readFileSync } from "node:fs";
import { dirname, extname, isAbsolute, normalize, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { homeDirectory } from "../crossing/environment.js";
import { Refusal } from "./errors.js";

/**
 * One task for the agent.
 *
 * @typedef {object} Case
 * @property {string} id
 * @property {string} prompt
 * @property {string} [setup]
 * @property {string} [check]
 * @property {string[]} [restore]
 */

/**
 * One way of running Pi.
 *
 * @typedef {object} Arm
 * @property {string} name
 * @property {"off" | "analytics" | "coach"} [mode]
 * @property {string[]} [args]
 * @property {Record<string, any>} [settings]
 * @property {Record<string, string | null>} [files]
 * @property {Record<string, string>} [env]
 */

/** An experiment. `repo` is absolute, and the baseline is the first arm. @typedef {{repo?: string, cases: Case[], arms: Arm[]}} Definition */

/** Throws if the value is wrong. `place` is its path in the file. @typedef {(value: any, place: string) => void} Check */

/** These would take a run out of the experiment's hands. */
const OWN_FLAGS =
  /^(--(mode|print|continue|resume|fork|session(-id|-dir)?|no-session|agent-dir|export|list-models|help|version|)(=.*)?|-[pcrhv])$/s;
const OWN_VARIABLES = /^(PI_CODING_AGENT_(SESSION_)?DIR$|PI_TOOLTIME_)/;
const ARM_NAME = /^[A-Za-z][\w-]{0,39}$/;

/** @type {(isRight: (value: any) => unknown, demand: string) => Check} */
const rule = (isRight, demand) => (value, place) => {
  if (!isRight(value)) throw new Refusal(`${place || "it"} ${demand}`);
};
/** @type {(...checks: Check[]) => Check} */
const all =
  (...checks) =>
  (value, place) => {
    for (const check of checks) check(value, place);
  };

/** @param {unknown} value */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const object = rule(isObject, "must be an object");
const text = rule((value) => typeof value === "string" && !value.includes("\0"), "must be a string");
const filled = all(
  text,
  rule((value) => value.trim(), "must not be empty"),
);
const innerPath = all(
  filled,
  rule(
    (path) => !isAbsolute(path) && !/^\.\.?(\/|$)/.test(normalize(path)),
    "must be a path inside the run's folder",
  ),
);

/** @type {(item: Check) => Check} */
const listOf = (item) =>
  all(rule(Array.isArray, "must be a list"), (list, place) => {
    for (const [index, value] of list.entries()) item(value, `${place}[${index}]`);
  });

/** @type {(key: Check, item: Check) => Check} */
const mapOf = (key, item) =>
  all(object, (map, place) => {
    for (const [name, value] of Object.entries(map)) {
      key(name, `${JSON.stringify(name)} in ${place}`);
      item(value, `${place}.${name}`);
    }
  });

/** @type {(required: Record<string, Check>, optional: Record<string, Check>) => Check} */
const fields = (required, optional) =>
  all(object, (value, place) => {
    const checks = { ...required, ...optional };
    const placeOf = (/** @type {string} */ key) => (place ? `${place}.${key}` : key);
    const unknown = Object.keys(value).find((key) => !Object.hasOwn(checks, key));
    if (unknown !== undefined) {
      throw new Refusal(
        `${placeOf(unknown)} is not a known field. Use one of ${Object.keys(checks).join(", ")}`,
      );
    }
    for (const [key, check] of Object.entries(checks)) {
      if (value[key] !== undefined) check(value[key], placeOf(key));
      else if (key in required) throw new Refusal(`${placeOf(key)} is missing`);
    }
  });

const CASE = fields(
  {
    id: all(
      filled,
      rule((id) => [...id].length <= 200, "must have at most 200 characters"),
    ),
    prompt: filled,
  },
  { setup: text, check: filled, restore: listOf(innerPath) },
);

const tokenCount = rule(
  (count) => count == null || (Number.isSafeInteger(count) && count >= 0),
  "must be a whole number of tokens, without quotes",
);

/** Pi finds fault with these only after a response, when the other arm's run is already paid for. @type {Check} */
function compactionSizes(compaction, place) {
  for (const key of ["reserveTokens", "keepRecentTokens"]) tokenCount(compaction?.[key], `${place}.${key}`);
  for (const [model, sizes] of Object.entries(compaction?.modelOverrides ?? {}))
    compactionSizes(sizes, `${place}.modelOverrides.${model}`);
}

const ARM = fields(
  {},
  {
    mode: rule((mode) => ["off", "analytics", "coach"].includes(mode), "must be analytics or coach"),
    args: listOf(
      all(
        text,
        rule((word) => !OWN_FLAGS.test(word), "is a flag that an experiment can't give Pi"),
      ),
    ),
    settings: all(object, ({ compaction }, place) => compactionSizes(compaction, `${place}.compaction`)),
    files: mapOf(
      innerPath,
      rule(
        (content) => typeof content === "string" || content === null,
        "must be the file's text, or null to remove it",
      ),
    ),
    env: mapOf(
      rule(
        (name) => /^[^=\0]+$/.test(name) && !OWN_VARIABLES.test(name),
        "is no variable that an arm can set",
      ),
      text,
    ),
  },
);

/** @type {(names: string[], place: string) => void} */
function distinct(names, place) {
  const seen = new Set();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  if (repeated !== undefined) throw new Refusal(`${place} has ${JSON.stringify(repeated)} twice`);
}

const EXPERIMENT = fields(
  {
    cases: all(
      listOf(CASE),
      rule((cases) => cases.length > 0, "must not be empty"),
      (cases, place) =>
        distinct(
          cases.map((/** @type {Case} */ { id }) => id),
          place,
        ),
    ),
    arms: all(
      mapOf(
        rule((name) => ARM_NAME.test(name), "must be a letter and then up to 39 letters, digits, - or _"),
        ARM,
      ),
      rule(
        (arms) => Object.keys(arms).length === 2,
        "must have two entries: the baseline, and then the candidate",
      ),
      // A tool that sorts keys could otherwise turn a gate the wrong way round.
      rule(
        (arms) => !/^candidate |\sbaseline$/i.test(Object.keys(arms).join(" ")),
        "must have the baseline first, and then the candidate",
      ),
      // The names are those of files, whose case some systems ignore.
      (arms, place) =>
        distinct(
          Object.keys(arms).map((name) => name.toLowerCase()),
          place,
        ),
    ),
  },
  { repo: filled },
);

/**
 * @param {string} file
 * @returns {Promise<Definition>}
 */
export async function readDefinition(file) {
  try {
    const given = await contentOf(file);
    EXPERIMENT(given, "");
    const repo = given.repo?.replace(/^~(?=$|\/)/, () => homeDirectory() ?? "~");
    return {
      repo: repo && resolve(dirname(file), repo),
      cases: given.cases,
      arms: Object.entries(given.arms).map(([name, arm]) => ({ name, ...arm })),
    };
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    throw new Refusal(`${file}: ${cause.replace(/\.$/, "")}.`);
  }
}

/** @param {string} file */
async function contentOf(file) {
  if (!existsSync(file))
    throw new Refusal("there is no such file. `pi-tooltime experiment --new FILE` writes one");
  if (!/^\.[cm]?[jt]s$/.test(extname(file))) return parseJson(readFileSync(file));
  const module = await import(pathToFileURL(resolve(file)).href);
  return "default" in module ? module.default : { ...module };
}

/** Editors on Windows begin a file with a byte order mark, and PowerShell writes UTF-16. @param {Buffer} bytes */
export function parseJson(bytes) {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    return JSON.parse(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch (error) {
    throw new Refusal(`it is not valid JSON: ${/** @type {Error} */ (error).message}`);
  }
}

/** A file to start from. @param {string} repo The repository's path from the file's folder. */
export const template = (repo) => `{
  "repo": ${JSON.stringify(repo)},
  "cases": [
    {
      "id": "example",
      "setup": "npm ci",
      "prompt": "Fix the failing test.",
      "check": "npm test",
      "restore": ["test"]
    }
  ],
  "arms": {
    "baseline": {},
    "candidate": { "mode": "coach" }
  }
}
`;
