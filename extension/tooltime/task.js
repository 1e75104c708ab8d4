// One running task: passes Pi's events to the addon, each with the time since the task began.

/** @import * as Pi from "@earendil-works/pi-coding-agent" */
/** @import { Tracker } from "../../lib/native.js" */

import { addon } from "../../lib/addon.js";
import { excerptOf } from "../../lib/excerpt.js";
import { pack } from "../../lib/pack.js";

export class Task {
  #tracker;
  #origin;
  #outcome = "completed";

  /**
   * @param {Tracker} tracker
   * @param {number} origin The monotonic time at which it began.
   */
  constructor(tracker, origin) {
    this.#tracker = tracker;
    this.#origin = origin;
  }

  #now() {
    return performance.now() - this.#origin;
  }

  /**
   * @param {Pi.ToolExecutionStartEvent} event
   * @param {Pi.ToolInfo[]} tools
   */
  callStarted({ toolCallId, parentToolCallId, toolName, args }, tools) {
    const info = tools.find(({ name }) => name === toolName);
    const hint = info?.annotations?.readOnlyHint;
    const tool = JSON.stringify({
      isRegistered: info !== undefined,
      isBuiltIn: info?.sourceInfo.source === "builtin",
      readOnlyHint: typeof hint === "boolean" ? hint : undefined,
    });
    addon.callStarted(this.#tracker, toolCallId, parentToolCallId, toolName, tool, pack(args), this.#now());
  }

  /** @param {Pi.ToolResultEvent} event */
  callReturned({ toolCallId, input }) {
    const now = this.#now();
    addon.callReturned(this.#tracker, toolCallId, pack(input), now);
  }

  /** @param {Pi.ToolExecutionEndEvent} event */
  callEnded({ toolCallId, result, isError, durationMs }) {
    const { text, extent } = excerptOf(result);
    addon.callEnded(this.#tracker, toolCallId, text, extent, Boolean(isError), durationMs, this.#now());
  }

  dialogOpened() {
    addon.dialogOpened(this.#tracker, this.#now());
  }

  dialogClosed() {
    addon.dialogClosed(this.#tracker, this.#now());
  }

  /** A retry or a continuation may follow, so the latest run decides. @param {Pi.AgentEndEvent} event */
  runEnded({ messages }) {
    const reason = messages.findLast((message) => message.role === "assistant")?.stopReason;
    this.#outcome = reason === "error" || reason === "aborted" ? reason : "completed";
  }

  /** @param {boolean} wasAborted */
  end(wasAborted) {
    return addon.endTask(this.#tracker, wasAborted ? "aborted" : this.#outcome, this.#now(), Date.now());
  }
}
