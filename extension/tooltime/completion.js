// What `/tooltime` takes.

import { addon } from "../../lib/addon.js";
import { constants } from "../../lib/crossing/constants.js";
import { MODES } from "./mode.js";

const SCOPES = ["project", "session", "today", "yesterday", "7d", "30d", "all"];
/** @type {import("../../lib/generated.js").TaskOrder[]} */
export const ORDERS = ["time", "cost", "avoidable"];

/** @returns {string[]} */
function codes() {
  const sets = addon.detectorSets();
  return [...new Set(sets.flatMap((set) => set.detectors.map(({ code }) => code)))];
}

const SCOPED = { usage: "[SCOPE]", isQuery: true, choices: () => SCOPES };

/**
 * In the order of `help`. A query takes a scope and flags, and any other one word at most.
 *
 * @type {Map<string, {description: string, usage?: string, isQuery?: boolean, choices?: () => string[]}>}
 */
export const SUBCOMMANDS = new Map([
  ["today", { description: "Today's time and spend, and the best advice" }],
  ["report", { ...SCOPED, description: "Where the money and the time went", usage: "[SCOPE] [--by GROUP]" }],
  ["advice", { description: "Each change that would have saved", ...SCOPED }],
  ["apply", { description: "Set the advised compaction for this model, after asking" }],
  [
    "tasks",
    {
      description: "The longest tasks",
      usage: "[SCOPE] [ORDER]",
      isQuery: true,
      choices: () => [...SCOPES, ...ORDERS],
    },
  ],
  ["show", { description: "Why one task cost what it did", usage: "[TASK]", isQuery: true }],
  ["last", { description: "The same for the last task", isQuery: true }],
  ["findings", { description: "The costliest findings", ...SCOPED }],
  ["page", { description: "Write the report as a web page", ...SCOPED }],
  ["analyze", { description: "Send the report to the model", ...SCOPED }],
  ["mode", { description: "Set this session's mode", usage: "[off|analytics|coach]", choices: () => MODES }],
  ["prompt", { description: "Coach Mode's guidance, and what would promote a rule" }],
  ["compare", { description: "Analytics against Coach Mode", ...SCOPED }],
  ["detectors", { description: "The detector sets, or one detector", usage: "[CODE]", choices: codes }],
  ["status", { description: "Mode, config, store and latest errors" }],
  ["import", { description: "Read in this project's earlier sessions" }],
  ["reload", { description: "Read the config and the store again" }],
  ["erase", { description: "Delete this project's traces" }],
  ["help", { description: "This list" }],
]);

/** @param {string} typed All that follows `/tooltime `. */
export function complete(typed) {
  const [name, ...before] = typed.trimStart().split(/\s+/);
  const argument = before.pop();
  const isGroup = name === "report" && /^(--)?by$/.test(before.at(-1) ?? "");
  const choices = isGroup
    ? constants.groupings
    : before.length === 0
      ? (SUBCOMMANDS.get(name)?.choices?.() ?? [])
      : [];
  const items =
    argument === undefined
      ? [...SUBCOMMANDS].map(([label, { description }]) => ({ value: label, label, description }))
      : choices.map((label) => ({ value: [name, ...before, label].join(" "), label }));
  const last = argument ?? name;
  // With nothing left to choose, Enter should send the command.
  const matches = items.filter(({ label }) => label.startsWith(last) && label !== last);
  return matches.length > 0 ? matches : null;
}
