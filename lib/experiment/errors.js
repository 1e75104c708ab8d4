// The ways in which an experiment stops short.

import { stripVTControlCharacters } from "node:util";

/** The experiment can't be run as it is given. */
export class Refusal extends Error {}

/** Something other than the agent's work went wrong, so a run has no result. It is worth trying again. */
export class Fault extends Error {}

/** The limit on spending was reached. */
export class OutOfMoney extends Error {}

/** The end of what a program wrote, to follow a sentence that says it failed. @param {string} output */
export function lastWords(output) {
  const end = stripVTControlCharacters(output)
    .trim()
    .split(/\s*\n\s*/)
    .slice(-5)
    .join(" / ")
    .slice(-500);
  return end ? `: ${end}` : "";
}
