// Lab's recorder: Core v1's, with a harness's own tools and cases, and with the model's turns.

/** @import { HarnessOptions, TurnEvent } from "../generated.js" */
/** @import * as Lab from "./index.js" */
/** @import { LabSession, Recorder } from "../native.js" */

import { addon } from "../addon.js";
import { readFields } from "../core/guard.js";
import { asNumber, asWord, createRecorder, readOptions } from "../core/recorder.js";
import { deepFreeze } from "../crossing/frozen.js";
import { printable } from "../text/printable.js";

const MAX_MODEL_CHARS = 256;
const LISTS = /** @type {const} */ (["testCommands", "readOnlyCommands", "userTools"]);
const OPTIONS = new Set([
  ...Object.keys(readOptions({})),
  ...LISTS,
  "detectorSets",
  "guidance",
  "caseId",
  "session",
  "tools",
]);
const USAGE = [
  "inputTokens",
  "outputTokens",
  "reasoningTokens",
  "cacheReadTokens",
  "cacheWriteTokens",
  "costUsd",
];

/** A suite makes a recorder for each case, and should hear of each mistake once. @type {Set<string>} */
const warned = new Set();

/** @type {WeakMap<object, LabSession>} */
const sessions = new WeakMap();

/** @type {typeof Lab.createSession} */
export function createSession() {
  const session = /** @type {Lab.Session} */ (Object.freeze({}));
  sessions.set(session, addon.createLabSession());
  return session;
}

/** @type {typeof Lab.createTaskRecorder} */
export function createTaskRecorder(options) {
  const { keys, names, guidance, session, ...given } = readFields(options, "options", (own) => ({
    keys: Object.keys(own),
    names: own.detectorSets === undefined ? undefined : [own.detectorSets].flat(),
    // In a list, even what JSON has no form for comes back as something to refuse.
    guidance: own.guidance === undefined ? undefined : (JSON.parse(JSON.stringify([own.guidance]))[0] ?? {}),
    session: own.session,
    caseId: own.caseId,
    tools: isObject(own.tools) && !Array.isArray(own.tools) ? { ...own.tools } : own.tools,
    lists: LISTS.map((name) => (Array.isArray(own[name]) ? [...own[name]] : own[name])),
  }));
  for (const key of keys.filter((key) => !OPTIONS.has(key))) {
    warn(`The recorder ignores the unknown option ${key.slice(0, 80)}. It takes ${[...OPTIONS].join(", ")}.`);
  }
  if (names && !isTexts(names)) throw new TypeError("detectorSets must be a string or a list of strings");
  const sets = addon.selectSets({ names });
  const native = sessions.get(session);
  if (!native && session !== undefined)
    warn("The recorder ignores its option session, which is not from createSession.");
  const inSession = /** @type {[LabSession] | []} */ (native ? [native] : []);
  const recorder = createRecorder(options, {
    harness: harnessOptions(given),
    guidance,
    intercept,
    finishTask: (recorder, outcome, now, wallNow, result) =>
      deepFreeze(
        addon.finishTask(recorder, sets, outcome, now, wallNow, { score: scoreOf(result) }, ...inSession),
      ),
  });
  return /** @type {Lab.LabRecorder} */ (recorder);
}

/** @type {(value: unknown) => value is object} */
const isObject = (value) => typeof value === "object" && value !== null;

/** @type {(list: unknown) => list is string[]} */
const isTexts = (list) => Array.isArray(list) && list.every((item) => typeof item === "string");

/**
 * A harness may spread its own case into the options, so a value of another type is ignored, with a warning.
 *
 * @type {(given: {caseId: any, tools: any, lists: unknown[]}) => HarnessOptions}
 */
function harnessOptions({ caseId, tools, lists }) {
  /** @type {(name: string, value: any, isRight: boolean, expected: string) => any} */
  const checked = (name, value, isRight, expected) => {
    if (isRight) return value;
    if (value !== undefined && value !== null)
      warn(`The recorder ignores its option ${name}, which is not ${expected}.`);
  };
  const isMap = isObject(tools) && !Array.isArray(tools) && isTexts(Object.values(tools));
  return {
    caseId: checked("caseId", caseId, typeof caseId === "string", "a string")
      ?.slice(0, 1_000)
      .toWellFormed(),
    tools: checked("tools", tools, isMap, 'a map of names, such as {mine: "bash"}'),
    ...Object.fromEntries(
      LISTS.map((name, at) => [name, checked(name, lists[at], isTexts(lists[at]), "a list of strings")]),
    ),
  };
}

/** @param {string} message */
function warn(message) {
  if (!warned.has(message)) process.emitWarning(printable(message), "TooltimeWarning");
  warned.add(message);
}

/** @type {(recorder: Recorder, event: unknown, now: () => number) => boolean} */
function intercept(recorder, event, now) {
  const { type, callId, isError, failure, model, stopReason, thinkingLevel, usage, outcome } = readFields(
    event,
    "An event",
    (own) => {
      const { type, callId, isError, failure, model, stopReason, thinkingLevel, usage, outcome } = own;
      return { type, callId, isError, failure, model, stopReason, thinkingLevel, usage, outcome };
    },
  );
  if (type === "finish" && isError === true && typeof failure === "string" && typeof callId === "string") {
    const isKnown = addon.stateFailure(recorder, callId, asWord(failure) ?? "");
    if (!isKnown)
      warn("The recorder ignores a failure that is not a known cause, such as timeout or invalid-input.");
  }
  if (type === "outcome") {
    addon.recordTurn(recorder, { type, outcome: asWord(outcome) ?? "" }, now());
    return true;
  }
  if (type !== "turn-start" && type !== "turn-finish") return false;

  const words = {
    // Only the end of a model's name is kept.
    model: typeof model === "string" ? model.slice(-MAX_MODEL_CHARS) : undefined,
    stopReason: asWord(stopReason ?? undefined),
    thinkingLevel: asWord(thinkingLevel ?? undefined),
  };
  const turn = type === "turn-start" ? { type } : { type, ...words, usage: usageOf(usage) };
  addon.recordTurn(recorder, /** @type {TurnEvent} */ (turn), now());
  return true;
}

/** @param {unknown} usage */
function usageOf(usage) {
  if (usage === undefined || usage === null) return undefined;
  const given = readFields(usage, "usage", (own) => ({ ...own }));
  return Object.fromEntries(USAGE.map((key) => [key, asNumber(given[key] ?? undefined)]));
}

/** @param {unknown} result */
function scoreOf(result) {
  const score = isObject(result)
    ? readFields(result, "The result", (own) => own.score ?? undefined)
    : undefined;
  if (score === undefined || Number.isFinite(score)) return score;
  throw new TypeError("score must be a finite number");
}
