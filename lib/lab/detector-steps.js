// The steps that a detector's test cases are written in, and how they are recorded.

/** @import * as Types from "../detectors/types.js" */
/** @import { LabRecorderOptions } from "./index.js" */

import { createSession, createTaskRecorder } from "./recorder.js";

/** The engine divides a turn's cost as the price list does, which for this model is in the ratio of these prices. */
const MODEL = { name: "claude-fable-5", newTokenUsd: 10e-6, cachedTokenUsd: 1e-6 };
const START_TOKENS = 1_000;
/** What the engine takes a token to be, until a turn has counted it. */
const CHARS_PER_TOKEN = 4;

/** @param {number} seconds */
const inMs = (seconds) => Math.round(seconds * 1_000);

/** @implements {Types.Step} */
class Call {
  /**
   * @param {{toolName: string, input: unknown, ms: number, result: string, isError: boolean, turnMs?: number,
   *   tokens?: number}} call
   */
  constructor(call) {
    this.call = call;
  }

  /** @param {number} seconds */
  secs(seconds) {
    return new Call({ ...this.call, ms: inMs(seconds) });
  }

  /** @param {number} seconds */
  after(seconds) {
    return new Call({ ...this.call, turnMs: inMs(seconds) });
  }

  /** @param {string} result */
  gives(result) {
    return new Call({ ...this.call, result, isError: false });
  }

  /** @param {string} result */
  fails(result) {
    return new Call({ ...this.call, result, isError: true });
  }

  /** @param {number} tokens */
  adds(tokens) {
    return new Call({ ...this.call, tokens });
  }
}

/** @type {Types.Mark} */
const TURN = { mark: "turn" };
/** @type {Types.Mark} */
const NEXT_TASK = { mark: "next-task" };

/** @type {Types.Steps["tool"]} */
const tool = (toolName, input) => new Call({ toolName, input, ms: 100, result: "ok", isError: false });

/** @type {Types.Steps} */
export const steps = {
  tool,
  bash: (command) => tool("bash", { command }),
  read: (path, range) => tool("read", { path, ...range }),
  edit: (path) => tool("edit", { path }),
  write: (path) => tool("write", { path }),
  turn: () => TURN,
  nextTask: () => NEXT_TASK,
};

/** The context of a case whose calls say what they add to it. */
class Context {
  #cached = START_TOKENS;
  added = 0;

  /** A turn reads what is new, and finds the rest in the cache. */
  sendToModel() {
    const [inputTokens, cacheReadTokens] = [this.added, this.#cached];
    [this.added, this.#cached] = [0, inputTokens + cacheReadTokens];
    const costUsd = inputTokens * MODEL.newTokenUsd + cacheReadTokens * MODEL.cachedTokenUsd;
    return { model: MODEL.name, usage: { inputTokens, cacheReadTokens, outputTokens: 0, costUsd } };
  }
}

/**
 * Records the steps one after another, as a session in `/project`, and gives the trace of each task.
 *
 * @param {Types.Case} list
 * @param {Partial<LabRecorderOptions>} options
 */
export function record(list, options) {
  let now = 0;
  const clock = { monotonicNow: () => now, wallNow: () => new Date(now) };
  const settings = { ...options, sessionId: "case", cwd: "/project", clock, session: createSession() };
  const hasTokens = list.some((step) => step instanceof Call && step.call.tokens !== undefined);
  const context = hasTokens ? new Context() : undefined;
  const traces = [];
  let task = createTaskRecorder(settings);

  /** @param {number} ms */
  function takeTurn(ms) {
    task.record({ type: "turn-start" });
    now += ms;
    task.record({ type: "turn-finish", ...context?.sendToModel() });
  }

  for (const step of list) {
    if (step === TURN) {
      takeTurn(1_000);
    } else if (step === NEXT_TASK) {
      traces.push(task.finish());
      task = createTaskRecorder(settings);
    } else if (step instanceof Call) {
      const { toolName, input, ms, result, isError, turnMs, tokens = 0 } = step.call;
      if (turnMs !== undefined) takeTurn(turnMs);
      task.record({ type: "start", callId: "call", toolName, input });
      now += ms;
      task.record({
        type: "finish",
        callId: "call",
        result: result.padEnd(tokens * CHARS_PER_TOKEN),
        isError,
      });
      if (context) context.added += tokens;
    } else {
      throw new TypeError("A case must be a list of steps");
    }
  }
  return [...traces, task.finish()];
}
