// All that the engine knows, with no fixed view. lab.d.ts has the contract.

/** @import * as Lab from "./lab.js" */

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { addon } from "./addon.js";
import { analyze, decode, nativeAnalysis } from "./analysis.js";
import { parseFrozen } from "./frozen.js";
import { forEachItem, readFields } from "./guard.js";
import { printable } from "./printable.js";
import { createRecorder } from "./recorder.js";
import { surroundings } from "./surroundings.js";
import { toTape } from "./tape/write.js";
import { traceLines } from "./trace-lines.js";

export { formatAnalysis } from "./analysis.js";
export { TooltimeLifecycleError } from "./recorder.js";

const view = addon.fullView();
const defaultSets = addon.selectSets();

/** @type {WeakMap<object, string>} Text is made from the addon's own figures, never from a caller's object. */
const textOfComparison = new WeakMap();

/** @type {typeof Lab.createTaskRecorder} */
export function createTaskRecorder(options) {
  const [sets, guidance] = readFields(options, "options", ({ detectorSets, guidance }) => [
    Array.isArray(detectorSets) ? [...detectorSets] : detectorSets,
    guidance === undefined ? undefined : (JSON.stringify(guidance) ?? ""),
  ]);
  return createRecorder(options, sets === undefined ? defaultSets : select(sets), view, guidance);
}

/** @param {unknown} sets */
function select(sets) {
  const names = [sets].flat();
  if (names.every((name) => typeof name === "string")) return addon.selectSets(names.join(","));
  throw new TypeError("detectorSets must be a string or a list of strings");
}

/** @type {typeof Lab.decodeTaskTrace} */
export function decodeTaskTrace(value) {
  return decode(value, view);
}

/** @type {typeof Lab.analyzeTraces} */
export function analyzeTraces(traces) {
  return analyze(traces, view);
}

/** @type {typeof Lab.listDetectorSets} */
export function listDetectorSets() {
  return parseFrozen(addon.detectorSets());
}

/** @type {typeof Lab.buildGuidance} */
export function buildGuidance(analysis, options = {}) {
  const settings = readFields(options, "options", (given) => JSON.stringify({ ...given }));
  return parseFrozen(addon.buildGuidance(nativeAnalysis(analysis), settings));
}

/** @type {typeof Lab.summarizeTrace} */
export function summarizeTrace(trace) {
  const { slots, texts } = toTape(trace, false);
  return parseFrozen(addon.summarize(view, slots, texts));
}

/** @type {typeof Lab.compareTraces} */
export function compareTraces(baseline, candidate) {
  const json = addon.compare(cohortOf(baseline, "baseline"), cohortOf(candidate, "candidate"));
  const { comparison, text } = parseFrozen(json);
  textOfComparison.set(comparison, text);
  return comparison;
}

/**
 * @param {unknown} traces
 * @param {string} name
 */
function cohortOf(traces, name) {
  const cohort = addon.createCohort();
  forEachItem(traces, name, (trace) => {
    const { slots, texts } = toTape(trace, true);
    addon.addToCohort(cohort, view, slots, texts);
  });
  return cohort;
}

/** @type {typeof Lab.formatComparison} */
export function formatComparison(comparison) {
  const text = textOfComparison.get(comparison);
  if (text === undefined) throw new TypeError("The comparison must come from compareTraces");
  return text;
}

/** @type {typeof Lab.readTraces} */
export async function* readTraces(paths, options = {}) {
  const { since, onWarning, ...settings } = readFields(options, "options", (given) => ({ ...given }));
  const files = [paths].flat().map((path) => (path instanceof URL ? fileURLToPath(path) : path));
  if (!files.every((file) => typeof file === "string" && file !== "")) {
    throw new TypeError("paths must be a path or a list of paths");
  }
  if (since !== undefined && typeof since !== "string" && !(since instanceof Date)) {
    throw new TypeError("since must be a Date or a string");
  }
  // The addon would take an empty list to mean the user's own sessions.
  if (files.length === 0) return;

  const input = {
    surroundings: surroundings(),
    paths: files.map((file) => (file === "-" ? file : resolve(file))),
    since: since instanceof Date ? since.toISOString() : since,
    settings,
  };
  const pieces = traceLines(input, ({ warnings, failure }) => {
    if (failure?.kind === "wrongCall") throw new RangeError(failure.message);
    if (failure && warnings.length > 0) throw new Error(`${failure.message} ${warnings.join("; ")}`);
    for (const warning of warnings) (onWarning ?? emitWarning)(warning);
  });
  for await (const piece of pieces) yield* piece.trimEnd().split("\n").map(parseFrozen);
}

/** @param {string} message */
function emitWarning(message) {
  process.emitWarning(printable(message), "TooltimeWarning");
}
