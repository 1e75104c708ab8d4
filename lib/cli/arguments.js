// The command line's grammar.

/** @import { Filter, TaskSource, View } from "../generated.js" */

import { parseArgs } from "node:util";

export const USAGE = `Usage: pi-tooltime COMMAND [PATH...] [OPTIONS]

See where the Pi coding agent's time and money go.

Commands
  report [PATH...]      Where the time went, and what looks avoidable
  tasks [PATH...]       The tasks that took longest, or cost most
  show TASK [PATH...]   One task's turns and calls; TASK is an id, or last
  findings [PATH...]    The costliest findings, with their commands
  prompt [PATH...]      The guidance that Coach Mode would give
  traces [PATH...]      The traces, as JSON Lines
  detectors [CODE]      The detector sets, or one detector's page
  diff [PATH...]        Findings gained and lost between --from and --to
  score [PATH...]       Precision and recall of the findings against --labels
  compare A B           What differs between a baseline A and a candidate B
  compare --split WHEN [PATH...]  The same, before WHEN and from then on

A PATH is a file, a folder, or - for standard input. It holds sessions of Pi,
Claude Code or Codex, traces, or Remote Export envelopes. With none, this
project's Pi sessions are read.

Which tasks
  --all                 Every project, not only this one
  --stored              The extension's traces, not Pi's sessions
  --agent AGENT         The sessions of pi, claude-code, codex or all
  --since WHEN          From today, yesterday, 7d, 12h, 2026-03-01...
  --until WHEN          Up to then; a day is included
  --project TEXT        In any project with TEXT in its path
  --session PREFIX      In the sessions whose ids begin with PREFIX
  --model TEXT          Run mostly by a model with TEXT in its name

Options
  --by GROUP            Divide report by day, week, project, session, model,
                        agent or command
  --sort ORDER          Rank tasks by time, cost or avoidable
  --sets SETS           Detector sets, such as core@2,shell
  --detectors FILE      Load a set in JavaScript, and run it unless --sets
                        is given
  --new FILE            Have detectors write such a set to start from
  --facts               Have traces print what a detector sees
  --from SETS, --to SETS  The two selections of diff
  --labels FILE         Labelled calls for score, as JSON Lines or CSV
  --code CODE           Only the findings of this code
  --limit N             How many tasks, findings, groups or steps to show
  --json                JSON in place of text
  --csv                 CSV, for tasks, findings and report --by
  --perfetto FILE       Also write show's task as a timeline for Perfetto
  --html FILE           Also write report or compare as a page to share
  --with-commands       Let that page hold commands, paths and prompts
  --budget NAME=LIMIT,...  Fail report if a task is over, such as costUsd=0.5
  --fail-on METRIC,...  Fail compare on a verdict for the worse
  -h, --help            This text
  -v, --version         The version

Exit status: 0; 1 if nothing usable was read; 2 for wrong arguments; 3 if
--budget or --fail-on fails.`;

const OPTIONS = /** @type {const} */ ({
  all: { type: "boolean" },
  stored: { type: "boolean" },
  agent: { type: "string" },
  since: { type: "string" },
  until: { type: "string" },
  project: { type: "string" },
  session: { type: "string" },
  model: { type: "string" },
  by: { type: "string" },
  sort: { type: "string" },
  split: { type: "string" },
  // A gate that is given twice must not lose its first half.
  budget: { type: "string", multiple: true },
  "fail-on": { type: "string", multiple: true },
  perfetto: { type: "string" },
  sets: { type: "string" },
  detectors: { type: "string", multiple: true },
  new: { type: "string" },
  facts: { type: "boolean" },
  from: { type: "string" },
  to: { type: "string" },
  labels: { type: "string" },
  code: { type: "string" },
  limit: { type: "string" },
  json: { type: "boolean" },
  csv: { type: "boolean" },
  html: { type: "string" },
  "with-commands": { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
});

/** @type {Record<string, string[]>} */
const CHOICES = {
  agent: ["pi", "claude-code", "codex", "all"],
  by: ["day", "week", "project", "session", "model", "agent", "command"],
  sort: ["time", "cost", "avoidable"],
};
const FILTERS = ["since", "until", "project", "session", "model"];
const READING = ["all", "stored", "agent", ...FILTERS, "sets", "json"];
const OPTIONS_OF = new Map([
  ["report", [...READING, "by", "limit", "csv", "budget", "html", "with-commands"]],
  ["tasks", [...READING, "sort", "limit", "csv"]],
  ["show", [...READING, "limit", "perfetto"]],
  ["findings", [...READING, "code", "limit", "csv"]],
  ["prompt", READING],
  ["traces", [...READING, "facts"]],
  ["detectors", ["sets", "json", "new"]],
  ["diff", ["all", "agent", ...FILTERS, "json", "from", "to"]],
  ["score", ["all", "agent", ...FILTERS, "sets", "json", "labels"]],
  ["compare", [...READING, "split", "fail-on", "html", "with-commands"]],
]);

/** The commands whose first operand is no PATH. */
const TAKES_SUBJECT = ["show", "detectors"];

export class UsageError extends Error {}

/**
 * @typedef {object} Invocation
 * @property {TaskSource} source
 * @property {Filter} filter
 * @property {View | {name: "traces", facts?: boolean}} view
 * @property {string[]} detectors The files of detector modules.
 * @property {string} [newSet] The file of `detectors --new`.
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
  const stray = Object.keys(values).find((option) => option !== "detectors" && !allowed.includes(option));
  if (stray) throw new UsageError(`${name} doesn't take --${stray}.`);

  checkValues(values);
  const [subject, paths] = TAKES_SUBJECT.includes(name)
    ? [operands[0], operands.slice(1)]
    : [undefined, operands];
  checkCombination(name, subject, paths, values);

  const { all, stored, agent, since, until, project, session, model, sets, json, csv, ...rest } = values;
  const { detectors = [], new: newSet, ...ofView } = rest;
  const { limit, budget, "fail-on": failOn, "with-commands": withCommands, ...asTyped } = ofView;
  const view = {
    name,
    ...asTyped,
    ...(subject !== undefined && { [name === "show" ? "task" : "code"]: subject }),
    limit: limit ? Number(limit) : undefined,
    budget: budget?.join(","),
    failOn: failOn?.join(","),
    withCommands,
  };
  // A label file should hold every finding.
  if (name === "findings" && csv) view.limit ??= Number.MAX_SAFE_INTEGER;
  // Whoever names a project is not asking about the one that they happen to be in.
  const allProjects = Boolean(all || project);
  const unnamed = stored ? { type: "store", allProjects } : { type: "sessions", allProjects, agent };
  return {
    source: paths.length > 0 ? { type: "paths", paths } : /** @type {TaskSource} */ (unnamed),
    filter: { since, until, project, session, model },
    view: /** @type {Invocation["view"]} */ (view),
    sets,
    detectors,
    newSet,
    format: json ? "json" : csv ? "csv" : "text",
  };
}

/** @typedef {ReturnType<typeof parseWords>["values"]} Values */

/** @param {Values} values */
function checkValues(values) {
  for (const [option, value] of Object.entries(values)) {
    const choices = CHOICES[option];
    if (choices && !choices.includes(String(value))) {
      throw new UsageError(`--${option} must be one of ${choices.join(", ")}.`);
    }
    if (["html", "perfetto"].includes(option) && (value === "" || value === "-")) {
      throw new UsageError(`--${option} needs the name of a file to write.`);
    }
    // An unset shell variable would otherwise match every task.
    if (["project", "session", "model"].includes(option) && value === "") {
      throw new UsageError(`--${option} needs some text to look for.`);
    }
  }
  if (values.limit !== undefined && !/^[1-9]\d{0,5}$/.test(values.limit)) {
    throw new UsageError("--limit must be a whole number from 1 to 999999.");
  }
}

/**
 * @param {string} name
 * @param {string | undefined} subject
 * @param {string[]} paths
 * @param {Values} values
 */
function checkCombination(name, subject, paths, values) {
  const { all, stored, agent, project, from, to, by, limit, split, json, csv, html } = values;
  const place = all ? "--all" : stored ? "--stored" : agent && "--agent";
  const isPlainReport = name === "report" && !by;
  /** @type {[unknown, string][]} */
  const faults = [
    [name === "compare" && split === undefined && place, `compare doesn't take ${place} without --split.`],
    [place && paths.length > 0, `${place} chooses what to read, so it takes no PATH.`],
    [stored && agent, "Only Pi's tasks are stored, so --stored takes no --agent."],
    [stored && project, "A stored trace doesn't name its project. Run --stored in the project's folder."],
    [name === "detectors" && paths.length > 0, "detectors takes one code at most."],
    [values.new !== undefined && (subject || Object.keys(values).length > 1), "--new takes nothing else."],
    [values.facts && stored, "--facts needs session files: a stored trace lacks the facts."],
    [name === "show" && !subject, "show needs a task: last, or the start of an id that `tasks` lists."],
    [
      name === "show" && /[/\\]|\.jsonl$/.test(subject ?? ""),
      "show needs a task before the PATH, such as last.",
    ],
    [name === "diff" && !(from && to), "diff needs --from SETS and --to SETS."],
    [name === "score" && !values.labels, "score needs --labels FILE."],
    [isPlainReport && csv, "report takes --csv only with --by, which says what a row is."],
    [isPlainReport && limit, "report takes --limit only with --by."],
    [values["with-commands"] && !html, "--with-commands is for the page, so it needs --html FILE."],
    [json && csv, "Choose one of --json and --csv."],
  ];
  const fault = faults.find(([isFound]) => isFound);
  if (fault) throw new UsageError(fault[1]);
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
