// What `/tooltime` takes.

import { addon } from "../../lib/addon.js";
import { MODES } from "./mode.js";

const SCOPES = ["project", "session", "7d", "30d"];

/** @returns {string[]} */
function codes() {
  const sets = addon.detectorSets();
  return [...new Set(sets.flatMap((set) => set.detectors.map(({ code }) => code)))];
}

/** @type {Map<string, {description: string, choices?: () => string[]}>} */
export const SUBCOMMANDS = new Map([
  ["status", { description: "Mode, config, store and latest errors" }],
  ["report", { description: "Where the time went", choices: () => SCOPES }],
  ["last", { description: "The last task as a timeline" }],
  ["findings", { description: "The costliest findings", choices: () => SCOPES }],
  ["prompt", { description: "Coach Mode's guidance, and what would promote a rule" }],
  ["mode", { description: "Set this session's mode", choices: () => MODES }],
  ["compare", { description: "Analytics against Coach Mode", choices: () => SCOPES }],
  ["analyze", { description: "Send the report to the model", choices: () => SCOPES }],
  ["detectors", { description: "The detector sets, or one detector", choices: codes }],
  ["import", { description: "Read in this project's earlier sessions" }],
  ["reload", { description: "Read the config and the store again" }],
  ["erase", { description: "Delete this project's traces" }],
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
