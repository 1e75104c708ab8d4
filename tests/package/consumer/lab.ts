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
