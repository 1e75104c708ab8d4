// A program written against Core v1. It must always compile.

import {
  analyzeTraces,
  createTaskRecorder,
  type DecodeIssue,
  type DecodeIssueCode,
  type DecodeTaskTraceResult,
  decodeTaskTrace,
  type FormatAnalysisOptions,
  formatAnalysis,
  type LifecycleErrorCode,
  type RecorderOptions,
  type TaskIntent,
  type TaskOutcome,
  type TaskRecorder,
  type TaskTrace,
  type ToolEvent,
  type TooltimeClock,
  TooltimeLifecycleError,
  type TraceAnalysis,
} from "pi-tooltime";

const clock: TooltimeClock = { monotonicNow: () => 0, wallNow: () => new Date() };
const intent: TaskIntent = "web";
const options: RecorderOptions = {
  sessionId: "s",
  taskId: "t",
  cwd: "/",
  mode: "coach",
  prompt: "",
  intent,
  slowCallMs: 1,
  maxCalls: 1,
  clock,
};
const events: ToolEvent[] = [
  { type: "start", callId: "a", toolName: "read", input: { path: "a" } },
  { type: "update", callId: "a" },
  { type: "finish", callId: "a", result: "text", isError: false },
];
const task: TaskRecorder = createTaskRecorder(options);
export let refusal: LifecycleErrorCode | undefined;
try {
  for (const event of events) task.record(event);
} catch (error) {
  if (error instanceof TooltimeLifecycleError) refusal = error.code;
}

const outcome: TaskOutcome = "aborted";
const trace: TaskTrace = task.finish(outcome);
const decoded: DecodeTaskTraceResult = decodeTaskTrace(trace as unknown);
const issues: readonly DecodeIssue[] = decoded.ok ? decoded.warnings : decoded.issues;
export const codes: DecodeIssueCode[] = issues.map(({ code }) => code);
const analysis: TraceAnalysis = analyzeTraces(new Set([trace]));
const format: FormatAnalysisOptions = { audience: "human", title: "Run" };
export const figures: [string, number, number] = [
  formatAnalysis(analysis, format),
  analysis.tools[0].callMs,
  trace.calls[0].durationMs,
];

// @ts-expect-error A trace is frozen.
trace.calls[0].durationMs = 1;
// @ts-expect-error Core v1 has no programs.
trace.calls[0].program;
// @ts-expect-error The audience is required.
formatAnalysis(analysis, {});
// @ts-expect-error A recorder can't be off.
createTaskRecorder({ sessionId: "s", mode: "off" });
// @ts-expect-error The types behind the thirteen are not exported.
export type Hidden = import("pi-tooltime").ToolSpan;
