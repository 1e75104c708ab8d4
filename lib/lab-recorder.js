// Lab's recorder: Core v1's, with a harness's own tools and cases, and with the model's turns.

/** @import { HarnessOptions, TurnEvent } from "./generated.js" */
/** @import * as Lab from "./lab.js" */
/** @import { Recorder } from "./native.js" */

import { addon } from "./addon.js";
import { deepFreeze } from "./frozen.js";
import { readFields } from "./guard.js";
import { printable } from "./printable.js";
import { asNumber, asWord, createRecorder, readOptions } from "./recorder.js";

const LISTS = /** @type {const} */ (["testCommands", "readOnlyCommands", "userTools"]);
const OPTIONS = new Set([
  ...Object.keys(readOptions({})),
  ...LISTS,
  "detectorSets",
  "guidance",
  "caseId",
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

/** @type {typeof Lab.createTaskRecorder} */
export function createTaskRecorder(options) {
  const { keys, names, guidance, ...given } = readFields(options, "options", (own) => ({
    keys: Object.keys(own),
    names: own.detectorSets === undefined ? undefined : [own.detectorSets].flat(),
    // In a list, even what JSON has no form for comes back as something to refuse.
    guidance: own.guidance === undefined ? undefined : (JSON.parse(JSON.stringify([own.guidance]))[0] ?? {}),
    caseId: own.caseId,
    tools: isObject(own.tools) ? { ...own.tools } : own.tools,
    lists: LISTS.map((name) => (Array.isArray(own[name]) ? [...own[name]] : own[name])),
  }));
  warnOfUnknown(keys);
  if (names && !isTexts(names)) throw new TypeError("detectorSets must be a string or a list of strings");
  const sets = addon.selectSets({ names });
  const recorder = createRecorder(options, {
    harness: harnessOptions(given),
    guidance,
    intercept,
    finishTask: (recorder, outcome, now, wallNow, result) =>
      deepFreeze(addon.finishTask(recorder, sets, outcome, now, wallNow, { score: scoreOf(result) })),
  });
  return /** @type {Lab.LabRecorder} */ (recorder);
}

/** @type {(value: unknown) => value is object} */
const isObject = (value) => typeof value === "object" && value !== null;

/** @type {(list: unknown) => list is string[]} */
const isTexts = (list) => Array.isArray(list) && list.every((item) => typeof item === "string");

/** @type {(given: {caseId: unknown, tools: any, lists: unknown[]}) => HarnessOptions} */
function harnessOptions({ caseId, tools, lists }) {
  if (caseId !== undefined && typeof caseId !== "string") throw new TypeError("caseId must be a string");
  if (tools !== undefined && !(isObject(tools) && isTexts(Object.values(tools)))) {
    throw new TypeError('tools must map names to names, as in {mine: "bash"}');
  }
  const checked = LISTS.map((name, place) => {
    if (lists[place] === undefined || isTexts(lists[place])) return [name, lists[place]];
    throw new TypeError(`${name} must be a list of strings`);
  });
  return { caseId: caseId?.slice(0, 1_000).toWellFormed(), tools, ...Object.fromEntries(checked) };
}

/** @param {string[]} keys */
function warnOfUnknown(keys) {
  for (const key of keys.filter((key) => !OPTIONS.has(key) && !warned.has(key))) {
    warned.add(key);
    const message = `The recorder ignores the unknown option ${key.slice(0, 80)}. It takes ${[...OPTIONS].join(", ")}.`;
    process.emitWarning(printable(message), "TooltimeWarning");
  }
}

/** @type {(recorder: Recorder, event: unknown, now: () => number) => boolean} */
function intercept(recorder, event, now) {
  const { type, callId, failure, model, stopReason, thinkingLevel, usage } = readFields(
    event,
    "An event",
    (own) => {
      const { type, callId, failure, model, stopReason, thinkingLevel, usage } = own;
      return { type, callId, failure, model, stopReason, thinkingLevel, usage };
    },
  );
  if (type === "finish" && failure !== undefined && typeof callId === "string") {
    addon.stateFailure(recorder, callId, asWord(failure) ?? "");
  }
  if (type !== "turn-start" && type !== "turn-finish") return false;

  const words = {
    model: asWord(model),
    stopReason: asWord(stopReason),
    thinkingLevel: asWord(thinkingLevel),
  };
  const turn = type === "turn-start" ? { type } : { type, ...words, usage: usageOf(usage) };
  addon.recordTurn(recorder, /** @type {TurnEvent} */ (turn), now());
  return true;
}

/** @param {unknown} usage */
function usageOf(usage) {
  if (usage === undefined) return undefined;
  const given = readFields(usage, "usage", (own) => ({ ...own }));
  return Object.fromEntries(USAGE.map((key) => [key, asNumber(given[key])]));
}

/** @param {unknown} result */
function scoreOf(result) {
  const score = result === undefined ? undefined : readFields(result, "The result", (own) => own.score);
  if (score === undefined || Number.isFinite(score)) return score;
  throw new TypeError("score must be a finite number");
}
