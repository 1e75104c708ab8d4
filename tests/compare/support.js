// Traces to compare, and the command line in a scratch home.

import { join, relative } from "node:path";
import { createTaskRecorder } from "pi-tooltime/lab";
import { scratchFolder } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";
import { jsonLines } from "../support/tasks.js";

export const sample = join(packageRoot, "examples/sample");

/** Records `calls`, each `[start, end, command, isError]` in ms, and then sets `fields`. */
export function record(calls, { at = "2026-03-01T12:00:00Z", toolName = "bash", judgedBy, ...fields } = {}) {
  let now = 0;
  const clock = { monotonicNow: () => now, wallNow: () => new Date(Date.parse(at) + now) };
  const recorder = createTaskRecorder({
    sessionId: "session",
    maxCalls: 5_000,
    clock,
    detectorSets: judgedBy,
  });
  const events = calls.flatMap(([start, end, command, isError = false], index) => [
    [start, { type: "start", callId: `${index}`, toolName, input: { command } }],
    [end, { type: "finish", callId: `${index}`, result: "output", isError }],
  ]);
  for (const [time, event] of events.sort(([one], [other]) => one - other)) {
    now = time;
    recorder.record(event);
  }
  now += 1_000;
  return { ...recorder.finish(), ...fields };
}

/** One task for each tool time, named `task-0` and on, each in a session of its own. */
export const cohort = (times, fields = {}) =>
  times.map((ms, index) =>
    record([[0, ms, "make"]], { taskId: `task-${index}`, sessionId: `session-${index}`, ...fields }),
  );

export const SLOW = [9_000, 12_000, 10_000, 15_000, 11_000, 13_000, 14_000, 12_000];
export const QUICK = [5_000, 7_000, 7_000, 9_000, 6_000, 9_000, 8_000, 5_000];

/** A scratch folder whose files are lists of traces. */
export function createFolder(t) {
  const { root, run, write } = scratchFolder(t);
  return { root, tooltime: run, write: (name, traces) => relative(root, write(name, jsonLines(traces))) };
}

/** One run of a case: a turn for each of `usages`, and then a call that ends `ms` after the start. */
export function run({
  ms = 10_000,
  usages = [{ inputTokens: 100, cacheReadTokens: 900, outputTokens: 50, costUsd: 0.1 }],
  score = 1,
  at = "2026-03-01T12:00:00Z",
  toolName = "ls",
  ...fields
} = {}) {
  let now = 0;
  const clock = { monotonicNow: () => now, wallNow: () => new Date(Date.parse(at) + now) };
  const recorder = createTaskRecorder({ sessionId: "session", caseId: "case", clock });
  for (const usage of usages) {
    recorder.record({ type: "turn-start" });
    now += 100;
    recorder.record({ type: "turn-finish", model: usage.costUsd ? "priced" : "unpriced", usage });
  }
  recorder.record({ type: "start", callId: "1", toolName, input: {} });
  now = ms;
  recorder.record({ type: "finish", callId: "1", result: "output", isError: false });
  return { ...recorder.finish("completed", { score: score ?? undefined }), ...fields };
}

/** The runs of `case/0` and on. `vary` gives each one's options from its number. */
export const cases = (count, vary = () => ({})) =>
  Array.from({ length: count }, (_, n) =>
    run({ caseId: `case/${n}`, sessionId: `session-${n}`, ...vary(n) }),
  );
