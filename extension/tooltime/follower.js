// Passes Pi's entries on to the engine's session, in order and off Pi's thread.

/** @import { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent" */
/** @import { Mode, PiLog } from "../../lib/generated.js" */
/** @import { NativeSession, Timeline, Trace } from "../../lib/native.js" */

import { addon } from "../../lib/addon.js";

export class Follower {
  /** Settles, and never rejects, when the engine has all that it was given. @type {Promise<unknown>} */
  idle = Promise.resolve();
  #native;
  #manager;
  /** How many of Pi's entries are behind us. */
  #count = 0;
  /** Where the engine has yet to be brought by reading the log. @type {{leafId: string | null} | undefined} */
  #unread;

  /**
   * @param {NativeSession} native
   * @param {ExtensionContext["sessionManager"]} manager
   */
  constructor(native, manager) {
    this.#native = native;
    this.#manager = manager;
    this.skip();
  }

  /** Passes over the entries so far. What they have left in the context is read from the log once it is needed. */
  skip() {
    const entries = this.#manager.getEntries();
    const hasMessages = entries.some(({ type }) => type === "message");
    this.#count = entries.length;
    this.#unread = hasMessages ? { leafId: this.#manager.getLeafId() } : undefined;
  }

  /** Begins to read the log, if entries were passed over. */
  catchUp() {
    if (!this.#unread) return;
    const [log, { leafId }] = [logOf(this.#manager), this.#unread];
    this.#unread = undefined;
    this.#queue(() => addon.rebuildSession(this.#native, log, leafId));
  }

  /**
   * @param {Mode} mode
   * @param {[Timeline] | []} task The task that the new entries belong to, if one has just ended.
   * @returns {Promise<Trace[]> | undefined} Its trace, and those of what was spent outside it.
   */
  follow(mode, ...task) {
    const entries = this.#manager.getEntries().slice(this.#count);
    if (entries.length === 0 && task.length === 0) return undefined;
    this.#count += entries.length;
    this.catchUp();
    const lines = entries.map(withoutOutput).flatMap(asLine);
    return this.#queue(() => addon.followSession(this.#native, { lines, mode }, ...task));
  }

  /**
   * @template T
   * @param {() => Promise<T>} operation
   */
  #queue(operation) {
    const outcome = this.idle.then(operation);
    this.idle = outcome.catch(() => {});
    return outcome;
  }
}

/** @type {(manager: ExtensionContext["sessionManager"]) => PiLog} */
export function logOf(manager) {
  const file = manager.getSessionFile();
  return file ? { file } : { lines: [manager.getHeader(), ...manager.getEntries()].flatMap(asLine) };
}

/** Responses and results are most of a session, and events have told of them. @param {SessionEntry} entry */
function withoutOutput(entry) {
  if (entry.type !== "message") return entry;
  const { message } = entry;
  if (message.role === "assistant") return { ...entry, message: { ...message, content: [] } };
  if (message.role !== "toolResult") return entry;
  // Pi's tools keep a second copy of a long output in `truncation`. Another tool's details can be any value.
  const own = Object(message.details);
  const details = own.truncation ? { ...own, truncation: undefined } : message.details;
  return { ...entry, message: { ...message, content: [], details } };
}

/** @param {unknown} entry */
function asLine(entry) {
  try {
    return [JSON.stringify(entry)];
  } catch {
    // A session that is never written to a file can hold what JSON has no form for.
    return [];
  }
}
