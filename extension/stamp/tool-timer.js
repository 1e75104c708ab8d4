// Pairs the starts, ends and results of one turn's tool calls by call id.

/** @import { ToolResultMessage } from "@earendil-works/pi-ai" */
/** @import { ToolExecutionEndEvent, ToolExecutionStartEvent } from "@earendil-works/pi-coding-agent" */

import { isToolStamp, storedText } from "./entries.js";

const MAX_CALLS = 256;

export class ToolTimer {
  /** @type {Map<string, {seenAt: number, span?: {startedAt: number, completedAt: number}}>} */
  #calls = new Map();

  /** @param {ToolExecutionStartEvent} event @param {number} now */
  start({ toolCallId, parentToolCallId }, now) {
    // A nested call has no result row to stamp, and must not use up the room of those that do.
    if (parentToolCallId || this.#calls.has(toolCallId) || this.#calls.size >= MAX_CALLS) return;
    this.#calls.set(toolCallId, { seenAt: now });
  }

  /** @param {ToolExecutionEndEvent} event @param {number} now */
  end({ toolCallId, durationMs = 0 }, now) {
    const call = this.#calls.get(toolCallId);
    if (!call || now < call.seenAt) return;
    // Start to end would include permission dialogs; Pi's duration is the execution alone.
    call.span ??= { startedAt: now - Math.round(durationMs), completedAt: now };
  }

  /** The stamps of the results that were timed, in the results' order. @param {ToolResultMessage[]} results */
  takeStamps(results) {
    return results.flatMap(({ toolCallId, toolName, isError }) => {
      const stamp = {
        version: 1,
        kind: "tool",
        toolCallId: storedText(toolCallId),
        toolName: storedText(toolName),
        ...this.#calls.get(toolCallId)?.span,
        outcome: isError ? "error" : "success",
      };
      this.#calls.delete(toolCallId);
      return isToolStamp(stamp) ? [stamp] : [];
    });
  }
}
