// What `/tooltime` takes.

import { addon } from "../../lib/addon.js";
import { MODES } from "./mode.js";

const SCOPES = ["project", "session", "today", "yesterday", "7d", "30d", "all"];
/** @type {import("../../lib/generated.js").TaskOrder[]} */
export const ORDERS = ["time", "cost", "avoidable"];

/** @returns {string[]} */
function codes() {
  const sets = addon.detectorSets();
  return [...new Set(sets.flatMap((set) => set.detectors.map(({ code }) => code)))];
}

const SCOPED = { usage: "[SCOPE]", choices: () => SCOPES };

/**
 * In the order of `help`. `usage` has a word for each argument that the subcommand takes.
 *
 * @type {Map<string, {description: string, usage?: string, choices?: () => string[]}>}
 */
export const SUBCOMMANDS = new Map([
  ["report", { description: "Where the time and money went", ...SCOPED }],
  [
    "tasks",
    { description: "The longest tasks", usage: "[SCOPE] [ORDER]", choices: () => [...SCOPES, ...ORDERS] },
  ],
  ["show", { description: "One task, turn by turn", usage: "[TASK]" }],
  ["last", { description: "The last task, turn by turn" }],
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
  const [name, argument, ...extra] = typed.trimStart().split(/\s+/);
  const items =
    argument === undefined
      ? [...SUBCOMMANDS].map(([label, { description }]) => ({ value: label, label, description }))
      : (SUBCOMMANDS.get(name)?.choices?.() ?? []).map((label) => ({ value: `${name} ${label}`, label }));
  const last = argument ?? name;
  // With nothing left to choose, Enter should send the command.
  const matches = items.filter(({ label }) => label.startsWith(last) && label !== last);
  return matches.length > 0 && extra.length === 0 ? matches : null;
}
