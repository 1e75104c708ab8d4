// A task recorder: reads the caller's values safely, and leaves every rule to the addon.

/** @import { LifecycleErrorCode, TaskOutcome } from "./index.js" */
/** @import { HarnessOptions } from "../generated.js" */
/** @import { Recorder } from "../native.js" */

import { resolve, win32 } from "node:path";
import { addon } from "../addon.js";
import { constants } from "../crossing/constants.js";
import { homeDirectory } from "../crossing/environment.js";
import { excerptIfInDoubt, excerptOf } from "../crossing/excerpt.js";
import { pack } from "../crossing/pack.js";
import { adaptClock } from "./clock.js";
import { readFields } from "./guard.js";

const MAX_NAME_LENGTH = 256;
const MAX_CWD_LENGTH = 4_096;

export class TooltimeLifecycleError extends Error {
  /**
   * @param {LifecycleErrorCode} code
   * @param {string} [message]
   */
  constructor(code, message = code) {
    super(message);
    this.name = "TooltimeLifecycleError";
    this.code = code;
  }
}

/**
 * What the package root's recorder and lab's do differently.
 *
 * @template Trace
 * @typedef {object} Variant
 * @property {HarnessOptions} [harness]
 * @property {unknown} [guidance]
 * @property {(recorder: Recorder, event: unknown, now: () => number) => boolean} [intercept] It sees each event
 *   first, and says whether it has dealt with it.
 * @property {(recorder: Recorder, outcome: string | undefined, now: number, wallNow: number, result: unknown) => Trace} finishTask
 */

/**
 * @template Trace
 * @param {unknown} options
 * @param {Variant<Trace>} variant
 */
export function createRecorder(options, { harness, guidance, intercept, finishTask }) {
  const given = readFields(options, "options", readOptions);
  if (given.prompt !== undefined && typeof given.prompt !== "string") {
    throw new TypeError("prompt must be a string");
  }
  const cwd = given.cwd === undefined ? process.cwd() : boundedText(given.cwd, "cwd", MAX_CWD_LENGTH);
  const clock = adaptClock(given.clock);
  const unchecked = {
    sessionId: asWord(given.sessionId) ?? "",
    taskId: asWord(given.taskId),
    cwd: win32.isAbsolute(cwd) ? cwd : resolve(cwd),
    home: homeDirectory(),
    mode: asWord(given.mode),
    prompt: given.prompt?.slice(0, constants.promptChars),
    intent: asWord(given.intent),
    slowCallMs: asNumber(given.slowCallMs),
    maxCalls: asNumber(given.maxCalls),
    harness,
  };
  const recorder = addon.createRecorder({ options: unchecked, guidance }, clock.now(), clock.wallNow());
  /** @type {Trace | undefined} */
  let trace;

  /** @param {unknown} event */
  function send(event) {
    const { type, callId, toolName, input, result, isError } = readEvent(event);
    const id = boundedText(callId, "callId", MAX_NAME_LENGTH);
    if (type === "start") {
      addon.recordStart(
        recorder,
        id,
        boundedText(toolName, "toolName", MAX_NAME_LENGTH),
        pack(input),
        clock.now(),
      );
    } else if (type === "finish") {
      if (typeof isError !== "boolean") throw new TypeError("isError must be a boolean");
      const now = clock.now();
      const excerpt = harness ? excerptOf(result) : excerptIfInDoubt(result, isError);
      if (excerpt) addon.recordFinish(recorder, id, excerpt.form, excerpt.text, excerpt.length, isError, now);
      else addon.recordNonempty(recorder, id, now);
    } else if (type === "update") {
      const tool = toolName === undefined ? undefined : boundedText(toolName, "toolName", MAX_NAME_LENGTH);
      addon.recordUpdate(recorder, id, tool, input === undefined ? undefined : pack(input));
    } else {
      throw new TypeError("An event's type must be start, update or finish");
    }
  }

  return Object.freeze({
    /** @param {unknown} event */
    record(event) {
      if (trace) throw new TooltimeLifecycleError("task-finished", "The task has finished");
      try {
        if (!intercept?.(recorder, event, clock.now)) send(event);
      } catch (error) {
        throw asLifecycleError(error);
      }
    },
    /**
     * @param {TaskOutcome} [outcome]
     * @param {unknown} [result]
     */
    finish(outcome, result) {
      try {
        trace ??= finishTask(recorder, asWord(outcome), clock.now(), clock.wallNow(), result);
      } catch (error) {
        throw asLifecycleError(error);
      }
      return trace;
    },
  });
}

/** @param {Record<string, unknown>} options */
export function readOptions({ sessionId, taskId, cwd, mode, prompt, intent, slowCallMs, maxCalls, clock }) {
  return { sessionId, taskId, cwd, mode, prompt, intent, slowCallMs, maxCalls, clock };
}

/** Not through `readFields`, so that V8 can inline it and make no object. @param {any} event */
function readEvent(event) {
  try {
    const { type, callId, toolName, input, result, isError } = event;
    return { type, callId, toolName, input, result, isError };
  } catch {
    throw new TypeError("An event must be an object that can be read");
  }
}

/** The addon marks its lifecycle errors with a code. @param {any} error */
function asLifecycleError(error) {
  return error.code ? new TooltimeLifecycleError(error.code, error.message) : error;
}

/**
 * @param {unknown} value
 * @param {string} name
 * @param {number} maxLength
 */
function boundedText(value, name, maxLength) {
  if (typeof value === "string" && value.length > 0 && value.length <= maxLength) return value;
  throw new TypeError(`${name} must be a string of 1 to ${maxLength} characters`);
}

/** A value of the wrong type crosses as one that the addon refuses. @param {unknown} value */
export function asWord(value) {
  if (value === undefined) return undefined;
  return typeof value === "string" ? value.slice(0, MAX_NAME_LENGTH) : "";
}

/** As `asWord`, for a number. @param {unknown} value */
export function asNumber(value) {
  return value === undefined || (typeof value === "number" && Number.isFinite(value)) ? value : -1;
}
