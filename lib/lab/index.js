// All that the engine knows, with no fixed view. index.d.ts has the contract.

/** @import { StreamRequest } from "../generated.js" */
/** @import * as Lab from "./index.js" */

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { addon } from "../addon.js";
import { accepted, analyze, nativeAnalysis, refused } from "../core/analysis.js";
import { forEachItem, readFields } from "../core/guard.js";
import { asNumber } from "../core/recorder.js";
import { CORE_SET } from "../core/sets.js";
import { environment } from "../crossing/environment.js";
import { deepFreeze } from "../crossing/frozen.js";
import { copyOf } from "../crossing/trace-copy.js";
import { traceLines } from "../crossing/trace-lines.js";
import { printable } from "../text/printable.js";

export { formatAnalysis } from "../core/analysis.js";
export { TooltimeLifecycleError } from "../core/recorder.js";
export { registerDetectorSet } from "./detector-registry.js";
export { steps } from "./detector-steps.js";
export { testDetector } from "./detector-tester.js";
export { createSession, createTaskRecorder } from "./recorder.js";

/** @type {WeakMap<object, string>} Text is made from the addon's own figures, never from a caller's object. */
const textOfComparison = new WeakMap();

/** @param {unknown} trace */
const jsonOf = (trace) => JSON.stringify(copyOf(trace));

/** @type {typeof Lab.decodeTaskTrace} */
export function decodeTaskTrace(value) {
  const copy = copyOf(value);
  const decoding = addon.decodeTrace(JSON.stringify(copy));
  if (decoding.type === "refused") return refused(decoding.code);
  if (decoding.type === "normalized") return accepted(deepFreeze(decoding.trace), true);
  return accepted(/** @type {Lab.LabTrace} */ (deepFreeze(copy)), false);
}

/** @type {typeof Lab.analyzeTraces} */
export function analyzeTraces(traces) {
  return analyze(
    traces,
    (analysis, trace) => addon.addToAnalysis(analysis, jsonOf(trace)),
    addon.fullAnalysis,
  );
}

/** @type {typeof Lab.listDetectorSets} */
export function listDetectorSets() {
  return deepFreeze(addon.detectorSets());
}

/** @type {typeof Lab.buildGuidance} */
export function buildGuidance(analysis, options = {}) {
  const settings = readFields(options, "options", (given) => JSON.parse(JSON.stringify({ ...given })));
  return deepFreeze(addon.buildGuidance(nativeAnalysis(analysis), settings, CORE_SET));
}

/** @type {typeof Lab.summarizeTrace} */
export function summarizeTrace(trace) {
  return deepFreeze(addon.summarizeTrace(jsonOf(trace)));
}

/** @type {typeof Lab.checkBudget} */
export function checkBudget(trace, budget) {
  const limits = Object.entries(readFields(budget, "budget", (given) => ({ ...given })));
  const set = limits.flatMap(([name, limit]) => (limit === undefined ? [] : [[name, asNumber(limit)]]));
  return deepFreeze(addon.checkBudget(jsonOf(trace), Object.fromEntries(set)));
}

/** @type {typeof Lab.compareTraces} */
export function compareTraces(baseline, candidate) {
  const { comparison, text } = addon.compare(
    cohortOf(baseline, "baseline"),
    cohortOf(candidate, "candidate"),
  );
  textOfComparison.set(comparison, text);
  return deepFreeze(comparison);
}

/**
 * @param {unknown} traces
 * @param {string} name
 */
function cohortOf(traces, name) {
  const cohort = addon.createCohort();
  forEachItem(traces, name, (trace) => addon.addToCohort(cohort, jsonOf(trace)));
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
  if (files.length === 0) return;

  /** @type {StreamRequest} */
  const request = {
    setup: { environment: environment(), settings },
    source: { type: "paths", paths: files.map((file) => (file === "-" ? file : resolve(file))) },
    filter: { since: since instanceof Date ? since.toISOString() : since },
    everyWarning: onWarning !== undefined,
  };
  const pieces = traceLines(request, ({ warnings, error }) => {
    if (error?.kind === "usage") throw new RangeError(error.message);
    if (error && warnings.length > 0) throw new Error(`${error.message} ${warnings.join("; ")}`);
    for (const warning of warnings) (onWarning ?? emitWarning)(warning);
  });
  for await (const piece of pieces) {
    for (const line of piece.trimEnd().split("\n")) yield deepFreeze(JSON.parse(line));
  }
}

/** @param {string} message */
function emitWarning(message) {
  process.emitWarning(printable(message), "TooltimeWarning");
}
