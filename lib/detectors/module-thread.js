// Starts a detector module's worker, passes the engine's messages on to it, and stops it if it hangs.

/** @import { DetectorSet } from "./types.js" */
/** @import { WorkerMessage } from "./worker.js" */
/** @import { Asker } from "../native.js" */

import { Worker } from "node:worker_threads";
import { addon } from "../addon.js";
import { answerFor } from "./checks.js";
import { describeThrown } from "./errors.js";

/**
 * @typedef {object} ModuleHosting
 * @property {number} loadLimitMs
 * @property {number} [checkLimitMs]
 * @property {(code: string, cause: string) => void} onFault Told each time that a detector goes wrong.
 * @property {(warning: string) => void} onWarning Told of a module's first error outside a check.
 * @property {(text: string) => void} [onOutput] Gets what a module prints.
 */

/** A worker that is given a file would refuse the `--input-type` of a host that was run with `node -e`. */
const START = `import(${JSON.stringify(new URL("worker.js", import.meta.url).href)})`;

export class ModuleThread {
  /** The module's set, without its functions. @type {Promise<DetectorSet>} */
  loaded;
  #worker;
  #hosting;
  /** @type {DetectorSet["detectors"]} */
  #detectors = [];
  /** The messages that await an answer, oldest first. @type {{message: string, asker: Asker}[]} */
  #pending = [];
  /** Answers in the worker's place, once that has stopped. @type {((message: string) => string) | undefined} */
  #standIn;
  /** @type {NodeJS.Timeout | undefined} */
  #deadline;
  /** @type {(error: Error) => void} */
  #refuse = () => {};

  /**
   * @param {string} file
   * @param {ModuleHosting} hosting
   */
  constructor(file, hosting) {
    const { loadLimitMs, checkLimitMs, onFault, onWarning, onOutput } = hosting;
    this.#hosting = hosting;
    this.#worker = new Worker(START, { eval: true, workerData: { file, checkLimitMs } });
    let hasWarned = false;
    this.loaded = new Promise((resolve, reject) => {
      this.#refuse = reject;
      this.#worker.on("message", (/** @type {WorkerMessage} */ message) => {
        if (this.#standIn) return;
        switch (message.type) {
          case "loaded": {
            const set = JSON.parse(message.set);
            this.#detectors = set.detectors;
            this.#setDeadline();
            return resolve(set);
          }
          case "refused":
            return this.stop(message.text);
          case "answer":
            return this.#reply(message.text);
          case "fault":
            return onFault(message.code, message.cause);
          case "output":
            return onOutput?.(message.text);
          case "unhandled":
            if (!hasWarned) onWarning(`The detector module ${file} left an error unhandled: ${message.text}`);
            hasWarned = true;
        }
      });
    });
    this.#worker.on("error", (error) => this.stop(`its thread ended with ${describeThrown(error)}`));
    this.#worker.on("exit", () => this.stop("its thread has ended"));
    // A set that is merely loaded must not keep the process alive. A deadline or a running query does that.
    this.#worker.unref();
    this.#setDeadline(loadLimitMs, `it took more than ${loadLimitMs / 1_000} s`);
  }

  /** @type {(message: string, asker?: Asker) => string | undefined} */
  answer = (message, asker) => {
    if (this.#standIn || !asker) return this.#standIn?.(message);
    this.#worker.postMessage(message);
    if (this.#pending.push({ message, asker }) === 1) this.#awaitAnswer();
    return undefined;
  };

  /** From now on each of the set's detectors fails, for this reason. @param {string} cause */
  stop(cause) {
    if (this.#standIn) return;
    const supervise = () => {
      throw new Error(cause);
    };
    const detectors = this.#detectors.map(({ code }) => ({ code, check: () => [] }));
    this.#standIn = answerFor({ detectors }, { onFault: this.#hosting.onFault, supervise });
    this.#worker.terminate();
    this.#refuse(new Error(cause));
    this.#setDeadline();
    for (const { message, asker } of this.#pending.splice(0)) addon.reply(asker, this.#standIn(message));
  }

  /** @param {string} answer */
  #reply(answer) {
    const oldest = this.#pending.shift();
    if (oldest) addon.reply(oldest.asker, answer);
    this.#awaitAnswer();
  }

  /** The worker limits each check itself. This is for a loop elsewhere, as in one of the module's timers. */
  #awaitAnswer() {
    const limitMs = this.#pending.length > 0 ? (this.#hosting.checkLimitMs ?? 0) : 0;
    const cause = "its module stopped answering, so it is off until /tooltime reload";
    this.#setDeadline(limitMs * (this.#detectors.length + 1), cause);
  }

  /** Replaces the deadline, or with no limit lifts it. */
  #setDeadline(limitMs = 0, cause = "") {
    clearTimeout(this.#deadline);
    // If it was this thread that was busy, the worker's message is waiting, and is read before an immediate.
    const expire = () => setImmediate(() => this.#deadline === deadline && this.stop(cause));
    /** @type {NodeJS.Timeout | undefined} */
    const deadline = limitMs > 0 ? setTimeout(expire, limitMs) : undefined;
    this.#deadline = deadline;
  }
}
