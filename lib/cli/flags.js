// Every flag, declared once. Parsing, the checks of its value and each command's help follow from here.

/** @import { CommandName } from "./commands.js" */

import { COMMAND_NAMES } from "./commands.js";

/**
 * A flag of `pi-tooltime`.
 *
 * @typedef {object} Flag
 * @property {string} help Its choices, if it has any, are listed after this.
 * @property {CommandName[]} commands Those that take it.
 * @property {"source" | "filter" | "view" | "setup"} part What it speaks of. A flag of the filter or the view
 *   becomes a field of that, with its name in camel case.
 * @property {string} [value] What help calls its value. Without one, the flag is a switch.
 * @property {string} [short]
 * @property {boolean} [repeats] It may be given more than once.
 * @property {string[]} [choices]
 * @property {(text: string) => string | false} [fault] What is wrong with a value, to follow the flag's name.
 * @property {(given: any) => unknown} [convert] Makes the field of what was given.
 */

/** @param {CommandName[]} names */
const allBut = (...names) => COMMAND_NAMES.filter((name) => !names.includes(name));
const READERS = allBut("detectors", "experiment");

/** An unset shell variable would otherwise match every task. @satisfies {Partial<Flag>} */
const TEXT_FILTER = {
  part: "filter",
  commands: READERS,
  fault: (text) => text === "" && "needs some text to look for",
};

/** @satisfies {Partial<Flag>} */
const OUTPUT_FILE = {
  part: "view",
  value: "FILE",
  fault: (text) => (text === "" || text === "-") && "needs the name of a file to write",
};

/** A gate that is given twice must not lose its first half. @satisfies {Partial<Flag>} */
const GATE = { part: "view", repeats: true, convert: (lists) => lists.join(",") };

/** @satisfies {Partial<Flag>} */
const COUNT = {
  part: "view",
  value: "N",
  fault: (text) => !/^[1-9]\d{0,5}$/.test(text) && "must be a whole number from 1 to 999999",
  convert: Number,
};

/** The milliseconds in text such as `90s`, or NaN. @param {string} text */
function lengthOfTime(text) {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)(s|m|h)$/.exec(text) ?? [];
  return Math.round(Number(amount) * ({ s: 1_000, m: 60_000, h: 3_600_000 }[unit] ?? Number.NaN));
}

/** In the order of the help. @satisfies {Record<string, Flag>} */
const FLAGS = {
  all: { part: "source", commands: READERS, help: "Every project, not only this one" },
  stored: {
    part: "source",
    // These two judge tasks anew, and a stored trace lacks the facts.
    commands: allBut("detectors", "experiment", "diff", "score"),
    help: "The extension's traces, not Pi's sessions",
  },
  agent: {
    part: "source",
    commands: READERS,
    value: "AGENT",
    choices: ["pi", "claude-code", "codex", "all"],
    help: "The sessions of",
  },
  since: {
    part: "filter",
    commands: READERS,
    value: "WHEN",
    help: "From today, yesterday, 7d, 12h, 2026-03-01...",
  },
  until: { part: "filter", commands: READERS, value: "WHEN", help: "Up to then; a day is included" },
  project: { ...TEXT_FILTER, value: "TEXT", help: "In any project with TEXT in its path" },
  session: { ...TEXT_FILTER, value: "PREFIX", help: "In the sessions whose ids begin with PREFIX" },
  model: { ...TEXT_FILTER, value: "TEXT", help: "Run mostly by a model with TEXT in its name" },

  by: {
    part: "view",
    commands: ["report"],
    value: "GROUP",
    choices: [
      "day",
      "week",
      "project",
      "session",
      "model",
      "thinking",
      "agent",
      "source",
      "file",
      "command",
      "failure",
    ],
    help: "Divide the report by",
  },
  sort: {
    part: "view",
    commands: ["tasks"],
    value: "ORDER",
    choices: ["time", "cost", "avoidable"],
    help: "Rank the tasks by",
  },
  code: {
    part: "view",
    commands: ["findings"],
    value: "CODE",
    help: "Only the findings or overheads of this code",
  },
  limit: {
    ...COUNT,
    commands: ["report", "tasks", "show", "findings"],
    help: "How many rows, steps or findings to show",
  },
  split: {
    part: "view",
    commands: ["compare"],
    value: "WHEN",
    help: "Set the tasks before WHEN against the rest",
  },
  from: { part: "view", commands: ["diff"], value: "SETS", help: "The detector sets to start from" },
  to: { part: "view", commands: ["diff"], value: "SETS", help: "The detector sets to set against them" },
  labels: { part: "view", commands: ["score"], value: "FILE", help: "Labelled calls, as JSON Lines or CSV" },
  facts: { part: "view", commands: ["traces"], help: "Print what a detector sees" },
  out: {
    part: "view",
    commands: ["experiment"],
    value: "DIR",
    help: "Where the traces and Pi's logs go",
  },
  repeat: { ...COUNT, commands: ["experiment"], help: "Run each case N times in each arm" },
  "max-usd": {
    part: "view",
    commands: ["experiment"],
    value: "USD",
    fault: (text) => !/^(\d{1,9}(\.\d*)?|\.\d+)$/.test(text) && "must be a number of dollars, such as 2.50",
    convert: Number,
    help: "Stop when this is spent on DIR in all; 10 by default",
  },
  timeout: {
    part: "view",
    commands: ["experiment"],
    value: "TIME",
    fault: (text) =>
      !(lengthOfTime(text) > 0 && lengthOfTime(text) <= 86_400_000) &&
      "must be such as 90s, 15m or 2h, up to 24h",
    convert: lengthOfTime,
    help: "The most time for a run; 15m by default",
  },
  budget: {
    ...GATE,
    commands: ["report"],
    value: "NAME=LIMIT,...",
    help: "Fail if a task is over, such as costUsd=0.5",
  },
  "fail-on": {
    ...GATE,
    commands: ["compare", "experiment"],
    value: "METRIC[=PCT]",
    help: "Fail if a metric is worse by over PCT percent, 2 by default; several go with commas",
  },
  perfetto: { ...OUTPUT_FILE, commands: ["show"], help: "Also write the task as a timeline for Perfetto" },
  html: { ...OUTPUT_FILE, commands: ["report", "compare", "experiment"], help: "Also write a page to share" },
  "with-commands": {
    part: "view",
    commands: ["report", "compare", "experiment"],
    help: "Let that page hold commands, paths and prompts",
  },

  new: {
    part: "setup",
    commands: ["detectors", "experiment"],
    value: "FILE",
    help: "Write a file to start from",
  },
  json: { part: "setup", commands: COMMAND_NAMES, help: "JSON in place of text" },
  csv: { part: "setup", commands: ["report", "tasks", "findings"], help: "CSV in place of a table or list" },
  sets: {
    part: "setup",
    commands: allBut("diff"),
    value: "SETS",
    help: "Detector sets, such as core@2,shell",
  },
  detectors: {
    part: "setup",
    commands: COMMAND_NAMES,
    value: "FILE",
    repeats: true,
    help: "Load a set in JavaScript, and run it unless the sets are named",
  },
  help: { part: "setup", commands: COMMAND_NAMES, short: "h", help: "This text" },
  version: { part: "setup", commands: COMMAND_NAMES, short: "v", help: "The version" },
};

/** A flag's name, without its dashes. @typedef {keyof typeof FLAGS} FlagName */

/**
 * The flags that were given, as they were typed.
 *
 * @typedef {{[Name in FlagName]?: (typeof FLAGS)[Name] extends {repeats: true} ? string[]
 *   : (typeof FLAGS)[Name] extends {value: string} ? string : boolean}} Given
 */

export const ALL_FLAGS = /** @type {[FlagName, Flag][]} */ (Object.entries(FLAGS));
