// Turns Pi's events into stamp entries, each appended after the row that it describes.

/** @import { AssistantMessage, AssistantMessageEvent } from "@earendil-works/pi-ai" */
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { MessageStamp } from "./entries.js" */
/** @import { Settings } from "./settings.js" */

import { ENTRY_TYPE, isMessageStamp, timesAreInOrder } from "./entries.js";
import { captureMetadata, presentFields } from "./metadata.js";
import { ToolTimer } from "./tool-timer.js";

/** @typedef {Pick<MessageStamp, "firstContentAt" | "completedAt">} Timing */

/**
 * @param {ExtensionAPI} pi
 * @param {() => Settings} settings
 * @param {() => number} now
 */
export function recordStamps(pi, settings, now = Date.now) {
  /** @type {MessageStamp | undefined} */
  let waitingUserStamp;
  /** @type {Timing} */
  let timing = {};
  let tools = new ToolTimer();

  /** @param {MessageStamp} stamp @param {ExtensionContext} ctx */
  function appendMessageStamp(stamp, ctx) {
    const data = presentFields({ ...stamp, previousTimestamp: lastStampTime(ctx.sessionManager) });
    if (isMessageStamp(data)) pi.appendEntry(ENTRY_TYPE, data);
  }

  /** @param {unknown} _event @param {ExtensionContext} ctx */
  function appendUserStamp(_event, ctx) {
    const stamp = waitingUserStamp;
    waitingUserStamp = undefined;
    if (stamp) appendMessageStamp(stamp, ctx);
  }

  function forgetTurn() {
    timing = {};
    tools = new ToolTimer();
  }

  // Pi stores a message only after message_end, so a user's stamp waits for whatever comes next.
  pi.on("message_end", ({ message }) => {
    if (message.role === "user")
      waitingUserStamp = { version: 2, role: "user", timestamp: message.timestamp };
    if (message.role === "assistant") timing.completedAt = now();
  });
  pi.on("message_start", appendUserStamp);
  pi.on("context", appendUserStamp);
  pi.on("agent_end", appendUserStamp);

  pi.on("message_update", ({ assistantMessageEvent }) => {
    if (hasContent(assistantMessageEvent)) timing.firstContentAt ??= now();
  });
  pi.on("tool_execution_start", (event) => {
    if (settings().toolStamps) tools.start(event, now());
  });
  pi.on("tool_execution_end", (event) => tools.end(event, now()));

  pi.on("turn_end", ({ message, toolResults }, ctx) => {
    if (message.role === "assistant") appendMessageStamp(assistantStamp(message, timing, settings()), ctx);
    if (!settings().toolStamps) return;
    for (const stamp of tools.takeStamps(toolResults)) pi.appendEntry(ENTRY_TYPE, stamp);
  });
  pi.on("turn_start", forgetTurn);
  pi.on("agent_end", forgetTurn);
  pi.on("session_shutdown", forgetTurn);
}

/** @param {AssistantMessageEvent} update */
function hasContent(update) {
  if ("delta" in update) return Boolean(update.delta);
  if ("content" in update) return Boolean(update.content);
  return update.type === "toolcall_end";
}

/**
 * @param {AssistantMessage} message
 * @param {Timing} timing
 * @param {Settings} settings
 * @returns {MessageStamp}
 */
function assistantStamp(message, timing, settings) {
  const { timestamp } = message;
  const timed = timing.completedAt !== undefined && timesAreInOrder({ timestamp, ...timing });
  const metadata = settings.assistantMetadata === "off" ? undefined : captureMetadata(message);
  const versionWithoutMetadata = timed ? 3 : 2;
  const version = metadata ? 4 : versionWithoutMetadata;
  return { version, role: "assistant", timestamp, ...(timed && timing), metadata };
}

/**
 * Read from the branch each time, so that it stays right after /tree, /fork and resume.
 *
 * @param {ExtensionContext["sessionManager"]} session
 */
function lastStampTime(session) {
  let entry = session.getLeafEntry();
  while (entry) {
    if (entry.type === "custom" && entry.customType === ENTRY_TYPE && isMessageStamp(entry.data)) {
      return entry.data.timestamp;
    }
    entry = entry.parentId ? session.getEntry(entry.parentId) : undefined;
  }
  return undefined;
}
