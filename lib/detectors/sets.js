// Hosts detector sets in JavaScript. The engine checks what they declare, and prices what they flag;
// native/core/src/wire/hosted.rs is the other end.

/** @import { DetectorSet } from "./types.js" */
/** @import { HostMessage, TaskFacts } from "../generated.js" */
/** @import { Catalog } from "../native.js" */

import { addon } from "../addon.js";
import { describeThrown } from "./errors.js";

/**
 * @typedef {object} Hosting
 * @property {(code: string, cause: string) => void} onFault Told each time that a detector goes wrong.
 * @property {(code: string, check: () => string) => string} [supervise] Runs a check. If it throws, the
 *   message is the cause of a fault.
 */

let closesAtExit = false;

/**
 * Gives a new catalog that has the set too, or throws a `TypeError` that says what is wrong with the set.
 *
 * @param {Catalog} catalog
 * @param {DetectorSet} set
 * @param {Hosting} hosting
 */
export function addSet(catalog, set, { onFault, supervise = (_code, check) => check() }) {
  if (!Array.isArray(set?.detectors)) {
    throw new TypeError("a set must be an object with a name, a version and a list of detectors");
  }
  const checks = set.detectors.map((detector, index) => {
    if (typeof detector?.check === "function")
      return { code: detector.code, check: detector.check.bind(detector) };
    throw new TypeError(`detectors[${index}].check must be a function`);
  });
  let isChecking = false;

  /** @param {(typeof checks)[number]} detector @param {TaskFacts} task */
  function answerOf({ code, check }, task) {
    if (isChecking) return JSON.stringify("a check of its own set asked for it to be run");
    isChecking = true;
    try {
      return supervise(code, () => run(check, task));
    } catch (error) {
      return JSON.stringify(/** @type {Error} */ (error).message);
    } finally {
      isChecking = false;
    }
  }

  /** @param {string} json */
  function answer(json) {
    /** @type {HostMessage} */
    const message = JSON.parse(json);
    if (message.type === "fault") {
      onFault(message.code, message.cause);
      return "";
    }
    const task = frozen(message.task);
    return JSON.stringify(Object.fromEntries(checks.map((each) => [each.code, answerOf(each, task)])));
  }

  // JSON leaves the functions out.
  const grown = addon.addSet(catalog, JSON.parse(JSON.stringify(set)), answer);
  if (!closesAtExit) process.once("exit", () => addon.closeHosts());
  closesAtExit = true;
  return grown;
}

/** @param {DetectorSet} set */
export const idOf = (set) => `${set.name}@${set.version}`;

/**
 * Gives the JSON text of a check's flags, or of a string that says what went wrong.
 *
 * @param {(task: TaskFacts) => unknown} check
 * @param {TaskFacts} task
 */
function run(check, task) {
  try {
    const flags = check(task);
    if (Array.isArray(flags)) return JSON.stringify(flags);
    if (!(flags instanceof Promise)) return JSON.stringify("it gave no list of flags");
    // Left unhandled, a rejection would end the process.
    flags.catch(() => {});
    return JSON.stringify("it gave a promise, but a check can't be async");
  } catch (error) {
    return JSON.stringify(`it threw ${describeThrown(error)}`);
  }
}

/**
 * The detectors of a set share one copy of the facts, so none may change it. This runs for every task, and
 * is several times faster than a walk over every property.
 *
 * @param {TaskFacts} task
 */
function frozen(task) {
  task.allCalls ??= task.calls;
  for (const turn of task.turns) Object.freeze(turn.usage);
  for (const list of new Set([task.calls, task.allCalls, task.turns, task.compactions])) {
    for (const item of list) Object.freeze(item);
    Object.freeze(list);
  }
  return Object.freeze(task);
}
