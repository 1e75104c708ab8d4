// One running task: passes Pi's events to the addon, each with the time since the task began.

/** @import * as Pi from "@earendil-works/pi-coding-agent" */
/** @import { LiveEvent, Outcome } from "../../lib/generated.js" */
/** @import { NativeSession } from "../../lib/native.js" */

import { addon } from "../../lib/addon.js";
import { excerptOf } from "../../lib/crossing/excerpt.js";
import { pack } from "../../lib/crossing/pack.js";

export class Task {
  #session;
  #origin;
  /** @type {Outcome} */
  #outcome = "completed";

  /**
   * @param {NativeSession} session
   * @param {number} origin The monotonic time at which it began.
   */
  constructor(session, origin) {
    this.#session = session;
    this.#origin = origin;
  }

  now() {
    return performance.now() - this.#origin;
  }

  /** @param {LiveEvent} event */
  #record(event, offsetMs = this.now()) {
    addon.recordEvent(this.#session, { event, offsetMs });
  }

  /**
   * @param {Pi.ToolExecutionStartEvent} event
   * @param {Pi.ToolInfo[]} tools
   */
  callStarted({ toolCallId, parentToolCallId, toolName, args }, tools) {
    const info = tools.find(({ name }) => name === toolName);
    const hint = info?.annotations?.readOnlyHint;
    const tool = {
      isRegistered: info !== undefined,
      isBuiltIn: info?.sourceInfo.source === "builtin",
      readOnlyHint: typeof hint === "boolean" ? hint : undefined,
    };
    this.#record({
      type: "call-started",
      id: toolCallId,
      parentId: parentToolCallId,
      name: toolName,
      tool,
      input: pack(args),
    });
  }

  /** @param {Pi.ToolResultEvent} event */
  callReturned({ toolCallId, input }) {
    const now = this.now();
    this.#record({ type: "call-returned", id: toolCallId, input: pack(input) }, now);
  }

  /** @param {Pi.ToolExecutionEndEvent} event */
  callEnded({ toolCallId, result, isError, durationMs }) {
    this.#record({
      type: "call-ended",
      id: toolCallId,
      result: excerptOf(result),
      isError: Boolean(isError),
      hasDiff: Boolean(result?.details?.diff),
      durationMs,
    });
  }

  dialogOpened() {
    this.#record({ type: "dialog-opened" });
  }

  dialogClosed() {
    this.#record({ type: "dialog-closed" });
  }

  turnStarted() {
    this.#record({ type: "turn-started" });
  }

  /** @param {Pi.MessageEndEvent["message"]} message */
  messageEnded(message) {
    if (message.role !== "assistant") return;
    const { stopReason, errorMessage, model, thinkingLevel, usage, durationMs, content } = message;
    const response = { stopReason, model, thinkingLevel, usage, durationMs, thinkingChars: 0, proseChars: 0 };
    for (const block of content) {
      if (block.type === "thinking") response.thinkingChars += block.thinking.length;
      if (block.type === "text") response.proseChars += block.text.length;
    }
    this.#record({
      type: "turn-ended",
      response: {
        ...response,
        responseModel: message.responseModel,
        errorMessage: errorMessage?.slice(0, 100),
      },
    });
  }

  compactionStarted() {
    this.#record({ type: "compaction-started" });
  }

  compactionEnded() {
    this.#record({ type: "compaction-ended" });
  }

  /** A retry or a continuation may follow, so the latest run decides. @param {Pi.AgentEndEvent} event */
  runEnded({ messages }) {
    const reason = messages.findLast((message) => message.role === "assistant")?.stopReason;
    this.#outcome = reason === "error" || reason === "aborted" ? reason : "completed";
  }

  /** @param {boolean} wasAborted */
  end(wasAborted) {
    return addon.endTask(this.#session, {
      outcome: wasAborted ? "aborted" : this.#outcome,
      wallMs: this.now(),
      completedAt: Date.now(),
    });
  }
}
