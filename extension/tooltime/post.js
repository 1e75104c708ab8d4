// One delivery to the receiver. Of a failure, only the status code is kept.

/** @import { Trace } from "../../lib/native.js" */

import { addon } from "../../lib/addon.js";
import { coreSets } from "../../lib/core-sets.js";
import { version } from "../../lib/version.js";

/** @typedef {{url: URL, token: string | undefined, timeoutMs: number}} Receiver */

/**
 * @param {Trace} trace
 * @param {Receiver} receiver
 * @returns {Promise<string | undefined>} What went wrong.
 */
export async function post(trace, { url, token, timeoutMs }) {
  const headers = {
    "Content-Type": "application/json",
    "User-Agent": `pi-tooltime/${version}`,
    ...(token && { Authorization: `Bearer ${token}` }),
  };
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const body = await addon.exportBody(trace, coreSets);
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
    await response.body?.cancel();
    if (response.ok) return undefined;
    return `HTTP ${response.status}${response.status < 400 ? ", a redirect, which is never followed" : ""}`;
  } catch {
    return signal.aborted ? `timed out after ${timeoutMs} ms` : "the receiver could not be reached";
  }
}
