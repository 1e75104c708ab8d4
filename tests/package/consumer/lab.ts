// A program written against lab. It must always compile.

import * as core from "pi-tooltime";
import * as lab from "pi-tooltime/lab";

const earlier: lab.LabTrace[] = [core.createTaskRecorder({ sessionId: "s" }).finish()];
for await (const trace of lab.readTraces(["sessions"], { since: "7d", detectorSets: "core@2" }))
  earlier.push(trace);
const guidance: lab.Guidance = lab.buildGuidance(lab.analyzeTraces(earlier), { minTasks: 1 });
const detectorSets = lab.listDetectorSets().map(({ id }) => id);
const trace = lab.createTaskRecorder({ sessionId: "s", detectorSets, guidance }).finish();

export const program: string | undefined = trace.calls[0].program;
export const row: lab.EvalSummary = lab.summarizeTrace(trace);
export const text: string = lab.formatComparison(lab.compareTraces(earlier, [trace]));

const recorder = lab.createTaskRecorder({ sessionId: "s", caseId: "HumanEval/12", tools: { mine: "bash" } });
recorder.record({ type: "turn-start" });
recorder.record({ type: "turn-finish", model: "m", usage: { outputTokens: 5, costUsd: undefined } });
export const asCore: core.TaskRecorder = recorder;
export const score: number | undefined = recorder.finish("completed", { score: 1 }).score;
export const turns: number | undefined = recorder.finish().turnCount;
export const over: string[] = lab.checkBudget(trace, { avoidableMs: 5_000 }).map(({ name }) => name);
