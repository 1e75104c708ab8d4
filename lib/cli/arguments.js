// The command line's grammar.

/** @import { Filter, TaskSource, View } from "../generated.js" */

import { parseArgs } from "node:util";

export const USAGE = `Usage: pi-tooltime COMMAND [PATH...] [OPTIONS]

See where the Pi coding agent's tool time goes.

Commands
  report [PATH...]      Where the time went, and what looks avoidable
  findings [PATH...]    The costliest findings, with their commands
  prompt [PATH...]      The guidance that Coach Mode would give
  traces [PATH...]      The traces, as JSON Lines
  detectors [CODE]      The detector sets, or one detector's page
  diff [PATH...]        Findings gained and lost between --from and --to
  compare A B           What differs between a baseline A and a candidate B

A PATH is a file, a folder, or - for standard input. It holds Pi sessions,
traces or Remote Export envelopes. With none, this project's sessions are read.

Options
  --all                 Every project, not only this one
  --stored              The extension's traces, not Pi's sessions
  --since WHEN          Tasks since 7d, 12h, 2026-03-01...
  --sets SETS           Detector sets, such as core@2,shell
  --from SETS, --to SETS  The two selections of diff
  --limit N             How many findings to show (default 10)
  --json                JSON in place of text
  --html FILE           Also write report or compare as a page to share
  --with-commands       Let that page hold commands, paths and prompts
  -h, --help            This text
  -v, --version         The version

Exit status: 0; 1 if nothing usable was read; 2 for a wrong call.`;

const OPTIONS = /** @type {const} */ ({
  all: { type: "boolean" },
  stored: { type: "boolean" },
  since: { type: "string" },
  sets: { type: "string" },
  from: { type: "string" },
  to: { type: "string" },
  limit: { type: "string" },
  json: { type: "boolean" },
  csv: { type: "boolean" },
  html: { type: "string" },
  "with-commands": { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
});

const READING = ["all", "stored", "since", "sets", "json"];
const OPTIONS_OF = new Map([
  ["report", [...READING, "html", "with-commands"]],
  ["findings", [...READING, "limit"]],
  ["prompt", READING],
  ["traces", READING],
  ["detectors", ["sets", "json"]],
  ["diff", ["all", "since", "json", "from", "to"]],
  ["compare", ["since", "sets", "json", "html"]],
]);

export class UsageError extends Error {}

/**
 * @typedef {object} Invocation
 * @property {TaskSource} source
 * @property {Filter} filter
 * @property {View | {name: "traces"}} view
 * @property {string} [sets]
 * @property {"text" | "json" | "csv"} format
 */

/**
 * @param {string[]} args
 * @returns {Invocation | "help" | "version"}
 */
export function parseInvocation(args) {
  const { values, positionals } = parseWords(args);
  const [name, ...operands] = positionals;
  if (values.help || name === "help") return "help";
  if (values.version) return "version";

  const allowed = OPTIONS_OF.get(name);
  const names = [...OPTIONS_OF.keys()].join(", ");
  if (!allowed)
    throw new UsageError(`${name ? `Unknown command ${name}.` : "No command."} Use one of ${names}.`);
  const stray = Object.keys(values).find((option) => !allowed.includes(option));
  if (stray) throw new UsageError(`${name} doesn't take --${stray}.`);

  const { all, stored, since, sets, from, to, limit, json, csv, html } = values;
  const withCommands = values["with-commands"];
  if (operands.length > 0 && (all || stored)) {
    throw new UsageError(`--${all ? "all" : "stored"} chooses what to read, so it takes no PATH.`);
  }
  if (name === "detectors" && operands.length > 1) throw new UsageError("detectors takes one code at most.");
  if (name === "diff" && !(from && to)) throw new UsageError("diff needs --from SETS and --to SETS.");
  if (html === "" || html === "-") throw new UsageError("--html needs the name of a file to write.");
  if (withCommands && !html)
    throw new UsageError("--with-commands is for the page, so it needs --html FILE.");
  if (json && csv) throw new UsageError("Choose one of --json and --csv.");
  if (limit !== undefined && !/^[1-9]\d{0,5}$/.test(limit)) {
    throw new UsageError("--limit must be a whole number from 1 to 999999.");
  }

  const [code, paths] = name === "detectors" ? [operands[0], []] : [undefined, operands];
  const view = { name, code, from, to, limit: limit ? Number(limit) : undefined, html, withCommands };
  return {
    source:
      paths.length > 0
        ? { type: "paths", paths }
        : { type: stored ? "store" : "sessions", allProjects: Boolean(all) },
    filter: { since },
    view: /** @type {Invocation["view"]} */ (view),
    sets,
    format: json ? "json" : csv ? "csv" : "text",
  };
}

/** @param {string[]} args */
function parseWords(args) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    // What follows the first sentence is advice on positionals that begin with a dash.
    throw new UsageError(`${/** @type {Error} */ (error).message.split(/\.\s/)[0]}.`);
  }
}
