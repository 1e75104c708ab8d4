// Runs the checks of a detector set in JavaScript. It needs no addon, so that a module's worker loads none.

/** @import { DetectorSet } from "./types.js" */
/** @import { HostMessage, TaskFacts } from "../generated.js" */

import { describeThrown } from "./errors.js";

/**
 * @typedef {object} Hosting
 * @property {(code: string, cause: string) => void} onFault Told each time that a detector goes wrong.
 * @property {(code: string, check: () => string) => string} [supervise] Runs a check. If it throws, the
 *   message is the cause of a fault.
 */

const READ_EARLIER_CALLS = Symbol("readEarlierCalls");
/** All tasks share one getter. With one of its own, V8 would keep each task until a full collection. */
const EARLIER_CALLS = {
  enumerable: true,
  /** @this {{[READ_EARLIER_CALLS]: () => readonly object[]}} */
  get() {
    return this[READ_EARLIER_CALLS]();
  },
};

/**
 * Gives the function that answers the engine's messages, or throws a `TypeError` that says what the set lacks.
 *
 * @param {{detectors: readonly Pick<DetectorSet["detectors"][number], "code" | "check">[]}} set
 * @param {Hosting} hosting
 * @returns {(message: string) => string}
 */
export function answerFor(set, { onFault, supervise = (_code, check) => check() }) {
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

  return (lines) => {
    const [json = "", earlierCalls = ""] = lines.split("\n");
    /** @type {HostMessage} */
    const message = JSON.parse(json);
    if (message.type === "fault") {
      onFault(message.code, message.cause);
      return "";
    }
    const task = frozen(message.task, earlierCalls);
    return JSON.stringify(Object.fromEntries(checks.map((each) => [each.code, answerOf(each, task)])));
  };
}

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
 * @param {string} earlierCalls The JSON of their table. There are many, and most detectors never ask for them.
 */
function frozen(task, earlierCalls) {
  /** @type {readonly object[] | undefined} */
  let parsed;
  const read = () => (parsed ??= Object.freeze(objectsOf(JSON.parse(earlierCalls))));
  Object.defineProperty(task, READ_EARLIER_CALLS, { value: read });
  Object.defineProperty(task, "earlierCalls", EARLIER_CALLS);
  task.allCalls ??= task.calls;
  for (const turn of task.turns) Object.freeze(turn.usage);
  for (const list of new Set([task.calls, task.allCalls, task.turns, task.compactions])) {
    for (const item of list) Object.freeze(item);
    Object.freeze(list);
  }
  return Object.freeze(task);
}

/**
 * Reads what native/core/src/wire/earlier_calls.rs writes.
 *
 * @param {[string[], unknown[][]]} table
 */
function objectsOf([columns, rows]) {
  const keys = columns.map((column) => column.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
  return rows.map((row) => {
    /** @type {Record<string, unknown>} */
    const object = {};
    keys.forEach((key, at) => {
      if (row[at] !== null) object[key] = row[at];
    });
    return Object.freeze(object);
  });
}
