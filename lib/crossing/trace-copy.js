// Copies an untrusted trace into plain, bounded data that JSON.stringify can't fail on. It judges nothing,
// and reads each property once.

import { constants } from "./constants.js";
import { isPlain, isProxy } from "./own-properties.js";

const { traceKeys, caps } = constants;
const KNOWN = new Set(traceKeys);
/** One more than any list may hold, so that the decoder sees that it was too long. */
const MAX_ITEMS = caps.calls + 1;
/** Longer than any text that the decoder would keep whole. */
const MAX_TEXT = 2_048;
/** A trace, its ledger, a row of that, its sources, one of those, and its values. */
const MAX_DEPTH = 5;
/** No sound trace has this many values, though a cycle or a shared list can seem to. */
const MAX_VALUES = 6_000_000;
/** Stands for all the keys that no trace has. */
const UNKNOWN_KEY = "";

/**
 * @param {unknown} trace
 * @returns {object | null} Null if it is no object, or can't be read.
 */
export function copyOf(trace) {
  try {
    const isObject = typeof trace === "object" && trace !== null && !Array.isArray(trace);
    return isObject ? copyObject(trace, 0, { values: MAX_VALUES }) : null;
  } catch {
    // A getter or a proxy threw, or there was no end to it.
    return null;
  }
}

/** @typedef {{values: number}} Budget */

/** @type {(value: unknown, depth: number, budget: Budget) => unknown} */
function copyValue(value, depth, budget) {
  if (typeof value === "string")
    return (value.length > MAX_TEXT ? value.slice(0, MAX_TEXT) : value).toWellFormed();
  if (typeof value === "number" || typeof value === "boolean") return value;
  if (typeof value !== "object" || value === null || depth === MAX_DEPTH) return null;
  if (!Array.isArray(value)) return copyObject(value, depth, budget);

  // A proxy can claim any length.
  const length = Math.min(value.length >>> 0, MAX_ITEMS);
  spend(budget, length);
  const items = [];
  for (let index = 0; index < length; index++) items.push(copyValue(value[index], depth + 1, budget));
  return items;
}

/** @type {(object: any, depth: number, budget: Budget) => object | null} */
function copyObject(object, depth, budget) {
  // Listing a buffer's keys would take seconds.
  if (ArrayBuffer.isView(object)) return null;
  const ownKeys = Object.keys(object);
  // A class may keep its fields behind getters on its prototype.
  const isBare = !isProxy(object) && isPlain(object);
  const keys = isBare ? ownKeys : new Set([...ownKeys, ...traceKeys.filter((key) => key in object)]);
  spend(budget, ownKeys.length);

  /** @type {Record<string, unknown>} */
  const copy = {};
  for (const key of keys) {
    const value = KNOWN.has(key) ? object[key] : undefined;
    if (value === undefined) copy[UNKNOWN_KEY] = null;
    else copy[key] = copyValue(value, depth + 1, budget);
  }
  return copy;
}

/** @type {(budget: Budget, values: number) => void} */
function spend(budget, values) {
  budget.values -= values;
  if (budget.values < 0) throw new RangeError("The value is too large to be a trace");
}
