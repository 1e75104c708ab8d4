// What the package root and lab share of decoding and analysis.

/** @import { DecodeIssueCode, FormatAnalysisOptions } from "./index.js" */
/** @import { Analysis } from "../native.js" */

import { addon } from "../addon.js";
import { deepFreeze } from "../crossing/frozen.js";
import { forEachItem, readFields } from "./guard.js";

/** @type {readonly never[]} */
const NO_WARNINGS = deepFreeze([]);
const NORMALIZED = deepFreeze([{ code: /** @type {const} */ ("normalized-trace") }]);

/** @type {WeakMap<object, Analysis>} Text is made from the addon's own figures, never from a caller's object. */
const behindAnalysis = new WeakMap();

/**
 * @template Trace
 * @param {Trace} value A frozen trace.
 * @param {boolean} wasNormalized
 */
export function accepted(value, wasNormalized) {
  const warnings = wasNormalized ? NORMALIZED : NO_WARNINGS;
  return Object.freeze({ ok: /** @type {const} */ (true), value, warnings });
}

/** @param {DecodeIssueCode} code */
export function refused(code) {
  return deepFreeze({ ok: /** @type {const} */ (false), issues: [{ code }] });
}

/**
 * @template {object} Figures
 * @param {unknown} traces
 * @param {(analysis: Analysis, trace: unknown) => void} add
 * @param {(analysis: Analysis) => Figures} figuresOf
 */
export function analyze(traces, add, figuresOf) {
  const native = addon.createAnalysis();
  forEachItem(traces, "traces", (trace) => add(native, trace));
  const analysis = deepFreeze(figuresOf(native));
  behindAnalysis.set(analysis, native);
  return analysis;
}

/** @param {object} analysis */
export function nativeAnalysis(analysis) {
  const native = behindAnalysis.get(analysis);
  if (!native) throw new TypeError("The analysis must come from analyzeTraces");
  return native;
}

/**
 * @param {object} analysis
 * @param {FormatAnalysisOptions} options
 */
export function formatAnalysis(analysis, options) {
  const native = nativeAnalysis(analysis);
  const [audience, title] = readFields(options, "options", (given) => [given.audience, given.title]);
  if (audience !== "human" && audience !== "model") throw new TypeError("audience must be human or model");
  if (title !== undefined && typeof title !== "string") throw new TypeError("title must be a string");
  return addon.formatAnalysis(native, { audience, title });
}
