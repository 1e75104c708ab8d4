// Core v1. index.d.ts has the contract.

/** @import * as Core from "./index.js" */

import { analyze, decode } from "./analysis.js";
import { coreSets, coreView } from "./core-view.js";
import { createRecorder } from "./recorder.js";

export { formatAnalysis } from "./analysis.js";
export { TooltimeLifecycleError } from "./recorder.js";

/** @type {typeof Core.createTaskRecorder} */
export function createTaskRecorder(options) {
  return /** @type {Core.TaskRecorder} */ (createRecorder(options, coreSets, coreView));
}

/** @type {typeof Core.decodeTaskTrace} */
export function decodeTaskTrace(value) {
  return /** @type {Core.DecodeTaskTraceResult} */ (decode(value, coreView));
}

/** @type {typeof Core.analyzeTraces} */
export function analyzeTraces(traces) {
  return /** @type {Core.TraceAnalysis} */ (analyze(traces, coreView));
}
