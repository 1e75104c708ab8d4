// Remote Export: one POST a task, never retried. No message here quotes the endpoint or the token.

/** @import { Remote } from "../../lib/generated.js" */
/** @import { Trace } from "../../lib/native.js" */

import { post } from "./post.js";

const MAX_PENDING = 8;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const BEARER_TOKEN = /^[A-Za-z0-9\-._~+/]+=*$/;

// Deliveries outlive their session, so that `/new` needn't wait for them. So do their limit and their errors.
/** @type {Set<Promise<void>>} */
const deliveries = new Set();
let droppedCount = 0;
let failedCount = 0;
/** @type {string | undefined} */
let latestError;

export const exportCounts = () => ({ pendingCount: deliveries.size, droppedCount, failedCount, latestError });
export const flushExports = () => Promise.all(deliveries);

export class Exporter {
  /** Why export is off although it was asked for. @type {string | undefined} */
  refusal;
  /** @type {import("./post.js").Receiver | undefined} */
  #receiver;

  /** The receiver's origin, while export is on. */
  get origin() {
    return this.#receiver?.url.origin;
  }

  /** @param {Remote} settings */
  configure({ enabled, endpoint, timeoutMs }) {
    const token = process.env.PI_TOOLTIME_REMOTE_TOKEN?.trim();
    this.refusal = enabled ? refusalOf(endpoint, token) : undefined;
    this.#receiver =
      enabled && endpoint && !this.refusal ? receiverAt(new URL(endpoint), token, timeoutMs) : undefined;
  }

  /**
   * @param {Trace} trace
   * @param {(cause: string) => void} onFailure
   */
  send(trace, onFailure) {
    const receiver = this.#receiver;
    if (!receiver) return;
    if (deliveries.size === MAX_PENDING) {
      droppedCount++;
      onFailure(`${MAX_PENDING} earlier posts are still waiting for the receiver`);
      return;
    }
    const delivery = post(trace, receiver).then((error) => {
      deliveries.delete(delivery);
      if (!error) return;
      latestError = error;
      failedCount++;
      onFailure(error);
    });
    deliveries.add(delivery);
  }
}

/** @type {(url: URL, token: string | undefined, timeoutMs: number) => import("./post.js").Receiver} */
const receiverAt = (url, token, timeoutMs) => ({
  url,
  isLoopback: LOOPBACK.includes(url.hostname),
  token,
  timeoutMs,
});

/**
 * @param {string | null} endpoint
 * @param {string | undefined} token
 */
function refusalOf(endpoint, token) {
  if (!endpoint) return "no endpoint is set";
  const url = URL.parse(endpoint);
  if (!url) return "the endpoint is not a URL";
  if (url.username || url.password) return "the endpoint holds credentials";
  if (/[?#]/.test(endpoint)) return "the endpoint has a query or a fragment";
  if (url.protocol !== "https:" && !(url.protocol === "http:" && LOOPBACK.includes(url.hostname))) {
    return "the endpoint must use HTTPS, unless it is on localhost, 127.0.0.1 or [::1]";
  }
  if (token && !BEARER_TOKEN.test(token))
    return "PI_TOOLTIME_REMOTE_TOKEN holds characters that a bearer token can't";
  return undefined;
}
