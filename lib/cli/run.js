// Has the addon carry out a call, and shows what came of it.

/** @import { Document, Failure } from "../native.js" */
/** @import { Call } from "./arguments.js" */

import { once } from "node:events";
import { addon } from "../addon.js";
import { layOut } from "../layout.js";
import { printable } from "../printable.js";
import { surroundings } from "../surroundings.js";
import { traceLines } from "../trace-lines.js";
import { paint, print, startProgress, warn, width } from "./terminal.js";

const EXIT_STATUS = { nothingUsable: 1, wrongCall: 2 };

/** @typedef {{warnings: string[], failure: Failure | null}} Ending */

/**
 * @param {Call} call
 * @returns {Promise<number>} The exit status.
 */
export async function run(call) {
  const input = { ...call.input, surroundings: surroundings() };
  const { warnings, failure } = await (call.command.name === "traces"
    ? writeTraces(input)
    : show(call, input));
  warnings.forEach(warn);
  if (!failure) return 0;
  warn(failure.message);
  return EXIT_STATUS[failure.kind];
}

/**
 * @param {Call} call
 * @param {object} input
 * @returns {Promise<Ending>}
 */
async function show(call, input) {
  const progress = startProgress();
  const answer = addon.runCommand(JSON.stringify(call.command), JSON.stringify(input), progress.show);
  /** @type {Ending & {output: {document: Document, json: string} | null}} */
  const { output, ...ending } = JSON.parse(await answer.finally(progress.end));
  if (output) {
    const lines = call.json
      ? output.json.split("\n").map(printable)
      : layOut(output.document, width(), paint);
    print(lines.join("\n"));
  }
  return ending;
}

/** @param {object} input */
async function writeTraces(input) {
  /** @type {Ending} */
  const ending = { warnings: [], failure: null };
  for await (const lines of traceLines(input, (told) => Object.assign(ending, told))) {
    if (!process.stdout.write(lines)) await once(process.stdout, "drain");
  }
  return ending;
}
