// The steps that a detector's test cases are written in, and how they are recorded.

/** @import * as Types from "../detectors/types.js" */
/** @import { LabRecorderOptions } from "./index.js" */

import { createTaskRecorder } from "./recorder.js";

/** @param {number} seconds */
const inMs = (seconds) => Math.round(seconds * 1_000);

/** @implements {Types.Step} */
class Step {
  /** @param {{toolName: string, input: unknown, ms: number, result: string, isError: boolean, turnMs?: number}} call */
  constructor(call) {
    this.call = call;
  }

  /** @param {number} seconds */
  secs(seconds) {
    return new Step({ ...this.call, ms: inMs(seconds) });
  }

  /** @param {number} seconds */
  after(seconds) {
    return new Step({ ...this.call, turnMs: inMs(seconds) });
  }

  /** @param {string} result */
  gives(result) {
    return new Step({ ...this.call, result, isError: false });
  }

  /** @param {string} result */
  fails(result) {
    return new Step({ ...this.call, result, isError: true });
  }
}

/** @type {Types.Steps["tool"]} */
const tool = (toolName, input) => new Step({ toolName, input, ms: 100, result: "ok", isError: false });

/** @type {Types.Steps} */
export const steps = {
  tool,
  bash: (command) => tool("bash", { command }),
  read: (path, range) => tool("read", { path, ...range }),
  edit: (path) => tool("edit", { path }),
  write: (path) => tool("write", { path }),
};

/**
 * Records the steps one after another, in `/project`.
 *
 * @param {readonly Types.Step[]} list
 * @param {Partial<LabRecorderOptions>} options
 */
export function record(list, options) {
  let now = 0;
  const clock = { monotonicNow: () => now, wallNow: () => new Date(now) };
  const task = createTaskRecorder({ ...options, sessionId: "case", cwd: "/project", clock });
  for (const step of list) {
    if (!(step instanceof Step)) throw new TypeError("A case must be a list of steps");
    const { toolName, input, ms, result, isError, turnMs } = step.call;
    if (turnMs !== undefined) {
      task.record({ type: "turn-start" });
      now += turnMs;
      task.record({ type: "turn-finish" });
    }
    task.record({ type: "start", callId: "call", toolName, input });
    now += ms;
    task.record({ type: "finish", callId: "call", result, isError });
  }
  return task.finish();
}
