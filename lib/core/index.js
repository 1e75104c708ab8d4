// Core v1. index.d.ts has the contract.

/** @import * as Core from "./index.js" */
/** @import { Analysis } from "../native.js" */
/** @import { Variant } from "./recorder.js" */

import { addon } from "../addon.js";
import { fromTape, holder, wasNormalized } from "../crossing/tape/read.js";
import { toTape } from "../crossing/tape/write.js";
import { accepted, analyze, refused } from "./analysis.js";
import { createRecorder } from "./recorder.js";
import { coreSets } from "./sets.js";

export { formatAnalysis } from "./analysis.js";
export { TooltimeLifecycleError } from "./recorder.js";

/** @type {Variant<Core.TaskTrace>} */
const CORE_V1 = {
  finishTask: (recorder, outcome, now, wallNow) =>
    fromTape(addon.finishToTape(recorder, coreSets, outcome, now, wallNow, holder)),
};

/** @type {typeof Core.createTaskRecorder} */
export function createTaskRecorder(options) {
  return createRecorder(options, CORE_V1);
}

/** @type {typeof Core.decodeTaskTrace} */
export function decodeTaskTrace(value) {
  const { slots, texts } = toTape(value, true);
  const answer = addon.decodeTape(coreSets, slots, texts, holder);
  if (typeof answer !== "string") return refused(answer.code);
  const isNormalized = wasNormalized();
  return accepted(fromTape(answer), isNormalized);
}

/** @type {typeof Core.analyzeTraces} */
export function analyzeTraces(traces) {
  return analyze(traces, addTrace, (analysis) => addon.coreAnalysis(analysis, coreSets));
}

/** @type {(analysis: Analysis, trace: unknown) => void} */
function addTrace(analysis, trace) {
  const { slots, texts } = toTape(trace, false);
  addon.addTape(analysis, coreSets, slots, texts);
}
