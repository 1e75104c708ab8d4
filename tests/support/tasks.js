// Tasks recorded through the public API, on a clock that the test moves.

import * as core from "pi-tooltime";

export const START = Date.parse("2026-03-01T10:00:00.000Z");

export function fakeClock(wallStart = START) {
  const clock = { ms: 0, monotonicNow: () => clock.ms, wallNow: () => new Date(wallStart + clock.ms) };
  return clock;
}

export const shell = (command, ms = 100, more = {}) => ({
  toolName: "bash",
  input: { command },
  ms,
  ...more,
});
export const edit = (path = "a.js") => ({ toolName: "edit", input: { path } });

/**
 * Records calls one after another. `api` is the package root or lab. With `inTurns`, which needs lab, a turn that
 * takes no time asks for each call, and a last one answers. Other options go to the recorder.
 */
export function recordTask(calls, { api = core, at = START, outcome, inTurns, ...options } = {}) {
  const clock = fakeClock(at);
  const task = api.createTaskRecorder({ sessionId: "session", cwd: "/project", clock, ...options });
  function turn() {
    if (inTurns) for (const type of ["turn-start", "turn-finish"]) task.record({ type });
  }
  for (const { toolName, input, ms = 100, result = "ok", isError = false } of calls) {
    turn();
    task.record({ type: "start", callId: "call", toolName, input });
    clock.ms += ms;
    task.record({ type: "finish", callId: "call", result, isError });
  }
  turn();
  return task.finish(outcome);
}

/** A task with one high-confidence `search.broad-scope` finding of this length. */
export const rootSearch = (ms, options) => recordTask([shell("find / -name x", ms)], options);

/** An unfrozen copy, as a file would give it. */
export const thawed = (value) => JSON.parse(JSON.stringify(value));

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export function isDeeplyFrozen(value) {
  if (typeof value !== "object" || value === null) return true;
  return Object.isFrozen(value) && Object.values(value).every(isDeeplyFrozen);
}
