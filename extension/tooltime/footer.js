// Tooltime's line in Pi's footer, and the notices that its hints call for.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { NativeSession } from "../../lib/native.js" */

import { addon } from "../../lib/addon.js";
import { notify } from "./notify.js";

const KEY = "pi-tooltime";
const REDRAW_EVERY_MS = 1_000;

/** @typedef {{state: string[], isOff: boolean, taskMs?: number}} Status */

/**
 * Whether the user has chosen another model since the latest response.
 *
 * @param {ExtensionContext} ctx
 */
function hasNewModel({ model, sessionManager }) {
  let hasChosen = false;
  let entry = sessionManager.getLeafEntry();
  while (entry) {
    if (entry.type === "message" && entry.message.role === "assistant") {
      return hasChosen && (entry.message.provider !== model?.provider || entry.message.model !== model.id);
    }
    hasChosen ||= entry.type === "model_change";
    entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
  }
  return false;
}

export class Footer {
  /** The figures of the last task. @type {string | undefined} */
  lastTask;
  /** The kinds of hint that have had their notice since the last compaction. */
  told = new Set();
  /** @type {string | undefined} */
  #shown;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #session;
  #onTimer;

  /**
   * @param {NativeSession} session
   * @param {(ctx: ExtensionContext) => void} onTimer Called when it is time to draw again. It must not throw.
   */
  constructor(session, onTimer) {
    this.#session = session;
    this.#onTimer = onTimer;
  }

  /**
   * @param {ExtensionContext} ctx
   * @param {Status} status
   */
  draw(ctx, { state, isOff, taskMs }) {
    this.stop();
    if (!ctx.hasUI) return;
    const seconds = ctx.model?.promptCache?.short;
    const request = {
      offsetMs: taskMs,
      price: ctx.model?.cost,
      cacheLifeMs: seconds && seconds * 1_000,
      isNewModel: taskMs === undefined && hasNewModel(ctx),
    };
    const facts = isOff ? undefined : addon.footer(this.#session, request);
    const { hint, longCall, context, progress, notices = [], coldInMs } = facts ?? {};
    // A narrow terminal cuts the end off, so what is news comes first.
    const parts =
      hint || progress
        ? [longCall, hint, context, progress, ...state, !progress && this.lastTask]
        : [...state, context, this.lastTask];
    const line = `tooltime: ${parts.filter(Boolean).join(" · ")}`;
    if (line !== this.#shown) ctx.ui.setStatus(KEY, line);
    this.#shown = line;

    for (const { kind, text } of notices.filter(({ kind }) => !this.told.has(kind))) {
      this.told.add(kind);
      notify(ctx, [`Tooltime: ${text}`], "warning");
    }
    const waitMs = progress ? REDRAW_EVERY_MS : coldInMs;
    if (waitMs) this.#timer = setTimeout(this.#onTimer, waitMs, ctx).unref();
  }

  stop() {
    clearTimeout(this.#timer);
  }

  /** @param {ExtensionContext} ctx */
  remove(ctx) {
    this.stop();
    ctx.ui.setStatus(KEY, undefined);
  }
}
