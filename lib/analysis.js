// Decoding, analysis and its text, for either view of a trace.

/** @import { FormatAnalysisOptions } from "./index.js" */
/** @import { LabAnalysis, LabDecodeResult } from "./lab.js" */
/** @import { Analysis, View } from "./native.js" */

import { addon } from "./addon.js";
import { parseFrozen } from "./frozen.js";
import { forEachItem, readFields } from "./guard.js";
import { fromTape, holder, wasNormalized } from "./tape/read.js";
import { toTape } from "./tape/write.js";

const { freeze } = Object;
/** @type {readonly never[]} */
const NO_WARNINGS = freeze([]);
const NORMALIZED = freeze([freeze({ code: /** @type {const} */ ("normalized-trace") })]);

/** @type {WeakMap<object, Analysis>} Text is made from the addon's own figures, never from a caller's object. */
const behindAnalysis = new WeakMap();

/**
 * @param {unknown} value
 * @param {View} view
 * @returns {LabDecodeResult}
 */
export function decode(value, view) {
  const { slots, texts } = toTape(value, true);
  const answer = addon.decode(view, slots, texts, holder);
  if (typeof answer !== "string") return freeze({ ok: false, issues: freeze([freeze(answer)]) });
  const warnings = wasNormalized() ? NORMALIZED : NO_WARNINGS;
  return freeze({ ok: true, value: fromTape(answer), warnings });
}

/**
 * @param {unknown} traces
 * @param {View} view
 * @returns {LabAnalysis}
 */
export function analyze(traces, view) {
  const native = addon.createAnalysis();
  forEachItem(traces, "traces", (trace) => {
    const { slots, texts } = toTape(trace, false);
    addon.addToAnalysis(native, view, slots, texts);
  });
  const analysis = parseFrozen(addon.analysisJson(native, view));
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
  return addon.formatAnalysis(native, audience === "human", title);
}
