// The trace store's operations, one after another and off Pi's thread.

/** @import { NativeSession, Trace } from "../../lib/native.js" */

import { addon } from "../../lib/addon.js";

export class Store {
  /** @type {string | undefined} */
  latestError;
  /** What the latest load had to pass over. @type {string[]} */
  problems = [];
  pendingWrites = 0;
  failedWrites = 0;
  /** Settles, and never rejects, when all that is queued is done. @type {Promise<unknown>} */
  idle = Promise.resolve();
  /** @type {Promise<unknown> | undefined} */
  #loaded;
  #session;
  #onFailedWrite;

  /**
   * @param {NativeSession} session
   * @param {(cause: string) => void} onFailedWrite
   */
  constructor(session, onFailedWrite) {
    this.#session = session;
    this.#onFailedWrite = onFailedWrite;
  }

  /**
   * @template T
   * @param {() => Promise<T>} operation
   */
  #queue(operation) {
    const outcome = this.idle.then(operation);
    this.idle = outcome.catch((error) => {
      this.latestError = error.message;
    });
    return outcome;
  }

  /** @param {Promise<Trace[]>} traces They are saved in their turn, though they may still be in the making. */
  save(traces) {
    this.pendingWrites++;
    this.#queue(async () => {
      try {
        for (const trace of await traces) await addon.saveTrace(this.#session, trace);
      } catch (error) {
        this.failedWrites++;
        this.#onFailedWrite(/** @type {Error} */ (error).message);
        throw error;
      } finally {
        this.pendingWrites--;
      }
    });
  }

  /** Tells other sessions whether this one has a task that it is yet to store. @param {boolean} isRunning */
  setClaim(isRunning) {
    this.#queue(() => addon.setClaim(this.#session, isRunning));
  }

  /** Deletes what has expired, and gives what to tell of a crash. */
  tidy() {
    return this.#queue(() => addon.tidyStore(this.#session));
  }

  /** Brings in what other sessions have stored. */
  load() {
    const keepProblems = (/** @type {string[]} */ problems) => {
      this.problems = problems;
    };
    this.#loaded = this.#queue(() => addon.loadStore(this.#session)).then(keepProblems, () => {});
    return this.#loaded;
  }

  loadOnce() {
    return this.#loaded ?? this.load();
  }

  /**
   * @param {string} sessionDir
   */
  import(sessionDir) {
    return this.#queue(() => addon.importSessions(this.#session, { sessionDir }));
  }

  /** @returns {Promise<string[]>} What stood in the way. */
  erase() {
    return this.#queue(() => addon.eraseStore(this.#session));
  }
}
