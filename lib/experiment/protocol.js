// What the experiment and its extension inside Pi say to each other.

/** @import { RunLogs } from "../generated.js" */

/** It holds the JSON of `RunOrders`, and so reaches the Pi of a subagent too. */
export const ORDERS_VARIABLE = "PI_TOOLTIME_RUN";

/** The extension answers with a status under this key, which Pi's RPC mode passes on. */
export const STATUS_KEY = "pi-tooltime-experiment";

/**
 * What the extension must know of its run.
 *
 * @typedef {object} RunOrders
 * @property {RunLogs} logs
 * @property {string} guidance Empty unless the arm is coached.
 * @property {number} usdLeft What the run may spend.
 */

/** What the extension reports. @typedef {"ready" | "out of money" | "context overflow" | "summary outage"} RunSignal */
