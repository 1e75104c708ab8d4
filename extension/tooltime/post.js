// One delivery to the receiver. Of a failure, only the status code is kept.

/** @import { Trace } from "../../lib/native.js" */

import { addon } from "../../lib/addon.js";
import { coreSets } from "../../lib/core/sets.js";
import { version } from "../../lib/version.js";

/** @typedef {{url: URL, isLoopback: boolean, token: string | undefined, timeoutMs: number}} Receiver */

/**
 * @param {Trace} trace
 * @param {Receiver} receiver
 * @returns {Promise<string | undefined>} What went wrong.
 */
export async function post(trace, { url, isLoopback, token, timeoutMs }) {
  const headers = {
    "Content-Type": "application/json",
    "User-Agent": `pi-tooltime/${version}`,
    ...(token && { Authorization: `Bearer ${token}` }),
  };
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const body = await addon.exportBody(trace, coreSets);
    const status = await (isLoopback ? postDirectly : postByFetch)(url, { headers, body, signal });
    if (status >= 200 && status < 300) return undefined;
    return `HTTP ${status}${status < 400 ? ", a redirect, which is never followed" : ""}`;
  } catch {
    return signal.aborted ? `timed out after ${timeoutMs} ms` : "the receiver could not be reached";
  }
}

/** @typedef {(url: URL, post: {headers: Record<string, string>, body: string, signal: AbortSignal}) => Promise<number>} Send */

/** By way of the user's proxy, if Pi has one. @type {Send} */
async function postByFetch(url, request) {
  const response = await fetch(url, { ...request, method: "POST", redirect: "manual" });
  await response.body?.cancel();
  return response.status;
}

/**
 * Pi sends even a `fetch` of loopback to its proxy, which would see a plain-HTTP post and its token. An agent
 * of the request's own knows no proxy.
 *
 * @type {Send}
 */
async function postDirectly(url, { headers, body, signal }) {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  return new Promise((resolve, reject) => {
    const posting = request(url, { method: "POST", headers, signal, agent: false }, (response) => {
      resolve(response.statusCode ?? 0);
      response.destroy();
    });
    posting.on("error", reject).end(body);
  });
}
