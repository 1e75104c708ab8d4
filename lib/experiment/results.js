// The folder of `--out`. Its layout is all the state that there is:
//
//   experiment-state.json   What was fixed when the experiment began
//   unfinished/SESSION/     The logs of a run that is under way, or that ended with no result
//   logs/ARM/RUN/           The logs and the result of a finished run
//   ARM.jsonl               The traces, which are written anew from the logs
//
// A run is finished by one rename, so whenever the process is killed, the run is wholly counted or wholly not.

/** @import { FinishedRun, Guidance, RunLogs } from "../generated.js" */
/** @import { Arm, Definition } from "./definition.js" */

import { createHash, randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { addon } from "../addon.js";
import { isObject, parseJson } from "./definition.js";
import { Refusal } from "./errors.js";

const STATE = "experiment-state.json";
const RESULT = "result.json";
const LOCKS = { experiment: ".lock", guard: ".guard.lock" };

/**
 * What must not change between invocations. Cases and arms are kept as digests, since an arm may hold a key.
 *
 * @typedef {object} State
 * @property {1} version
 * @property {Record<string, string>} digests
 * @property {string} [commit]
 * @property {Guidance} guidance
 * @property {Record<string, string>} models By arm.
 * @property {string[]} faultyCases Those that were given up, the latest last. This one part changes.
 */

/**
 * What came of a run.
 *
 * @typedef {object} Result
 * @property {string} caseId
 * @property {number} repeat
 * @property {string} sessionId
 * @property {number} [score]
 * @property {boolean} isTimedOut
 * @property {number} compactionCount
 */

/** @param {Definition} definition */
export function digestsOf({ repo, cases, arms }) {
  /** @type {(key: string, value: any) => unknown} */
  const sorted = (_, value) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  const parts = [
    ["whether there is a repo", repo !== undefined],
    ["which arm is the baseline", arms[0].name],
    ...arms.map((arm) => [`the arm ${arm.name}`, arm]),
    ...cases.map((task) => [`the case ${task.id}`, task]),
  ];
  return Object.fromEntries(parts.map(([name, value]) => [name, digest(JSON.stringify(value, sorted))]));
}

/** @param {string} text */
const digest = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** @param {string} folder */
const foldersIn = (folder) =>
  existsSync(folder)
    ? readdirSync(folder, { withFileTypes: true })
        .flatMap((entry) => (entry.isDirectory() ? entry.name : []))
        .sort()
    : [];

/** @param {string} file */
function readJson(file) {
  try {
    return parseJson(readFileSync(file));
  } catch (error) {
    throw new Refusal(`${file} can't be read: ${/** @type {Error} */ (error).message}`);
  }
}

/** @type {(file: string, text: string) => void} */
function writeWhole(file, text) {
  writeFileSync(`${file}.tmp`, text, { flush: true });
  renameSync(`${file}.tmp`, file);
}

export class Results {
  /** Makes the folder if need be, and keeps other invocations out of it. @param {string} path */
  constructor(path) {
    try {
      // The logs hold prompts and the contents of files.
      mkdirSync(path, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw new Refusal(`--out ${path} can't be made: ${/** @type {Error} */ (error).message}.`);
    }
    const names = readdirSync(path).filter((name) => !name.startsWith(".") && name !== `${STATE}.tmp`);
    if (names.length > 0 && !names.includes(STATE)) {
      throw new Refusal(`${path} holds other files, and no experiment. Give --out a new or empty folder.`);
    }
    this.path = path;
    this.folder = realpathSync(path);
    this.guardLock = join(this.folder, LOCKS.guard);
    this.stateFile = join(this.folder, STATE);
    if (!addon.lockUntilExit(join(this.folder, LOCKS.experiment))) {
      throw new Refusal(`Another experiment is running in ${path}.`);
    }
  }

  /**
   * What the experiment began with, if any run has finished. Until one has, nothing is lost by changing it.
   *
   * @param {Definition} definition
   * @returns {State | undefined}
   */
  stateToResume(definition) {
    const logs = join(this.folder, "logs");
    if (foldersIn(logs).every((arm) => foldersIn(join(logs, arm)).length === 0)) return undefined;
    const [state, now] = [readJson(this.stateFile), digestsOf(definition)];
    if (state?.version !== 1) throw new Refusal(`${this.stateFile} is not of this version of Tooltime.`);
    const changed = Object.keys({ ...now, ...state.digests }).filter(
      (name) => now[name] !== state.digests[name],
    );
    if (changed.length === 0) return state;
    const named = changed.slice(0, 5).join(", ") + (changed.length > 5 ? ", and more" : "");
    throw new Refusal(
      `${this.path} holds an experiment that differs in ${named}. Undo that, or give another --out.`,
    );
  }

  /** @param {State} state */
  saveState(state) {
    writeWhole(this.stateFile, `${JSON.stringify(state, null, 2)}\n`);
  }

  /** @param {Arm} arm @returns {(FinishedRun & Result)[]} */
  finished({ name }) {
    const folders = foldersIn(join(this.folder, "logs", name)).map((run) =>
      join(this.folder, "logs", name, run),
    );
    return folders.map((folder) => ({ ...readJson(join(folder, RESULT)), folder }));
  }

  /** @returns {RunLogs[]} */
  unfinished() {
    const parent = join(this.folder, "unfinished");
    return foldersIn(parent).map((sessionId) => ({ folder: join(parent, sessionId), sessionId }));
  }

  /** @returns {RunLogs} */
  begin() {
    const sessionId = randomUUID();
    const folder = join(this.folder, "unfinished", sessionId);
    mkdirSync(folder, { recursive: true });
    return { folder, sessionId };
  }

  /** @type {(arm: Arm, logs: RunLogs, result: Result) => void} */
  finish({ name }, { folder }, result) {
    const { caseId, repeat } = result;
    // The digest keeps apart the ids that differ only in case or in punctuation.
    const run = `${caseId.replace(/[^\w-]+/g, "-").slice(0, 60)}.${digest(caseId).slice(0, 8)}.${repeat}`;
    const target = join(this.folder, "logs", name, run);
    writeWhole(join(folder, RESULT), `${JSON.stringify(result)}\n`);
    mkdirSync(dirname(target), { recursive: true });
    renameSync(folder, target);
  }

  /** @type {(arm: Arm, lines: string) => string} */
  saveTraces({ name }, lines) {
    const file = join(this.path, `${name}.jsonl`);
    writeWhole(file, lines);
    return file;
  }
}
