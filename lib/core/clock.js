// A caller's clock, as readings that the addon can judge. A bad reading is NaN.

import { performance } from "node:perf_hooks";
import { readFields } from "./guard.js";

/** @typedef {{now: () => number, wallNow: () => number}} Clock */

/** @type {Clock} */
const processClock = { now: () => performance.now(), wallNow: () => Date.now() };

/**
 * @param {unknown} clock
 * @returns {Clock}
 */
export function adaptClock(clock) {
  if (clock === undefined) return processClock;
  const [monotonicNow, wallNow] = readFields(clock, "clock", (own) => [own.monotonicNow, own.wallNow]);
  if (typeof monotonicNow !== "function" || typeof wallNow !== "function") {
    throw new TypeError("clock must have the functions monotonicNow and wallNow");
  }
  return {
    now: () => reading(() => monotonicNow.call(clock)),
    wallNow: () => reading(() => Date.prototype.getTime.call(wallNow.call(clock))),
  };
}

/** @param {() => unknown} read */
function reading(read) {
  try {
    const value = read();
    return typeof value === "number" ? value : Number.NaN;
  } catch {
    return Number.NaN;
  }
}
