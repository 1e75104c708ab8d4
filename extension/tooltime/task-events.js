// Which of Pi's events the running task is told of. None of them fires for a streamed token.

/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Task } from "./task.js" */

/**
 * Makes a handler for Pi that acts on the running task, if there is one, and can't fail.
 *
 * @typedef {<Event>(handler: (task: Task, event: Event, ctx: ExtensionContext) => void) =>
 *   (event: Event, ctx: ExtensionContext) => Promise<any>} OnTask
 */

/**
 * @param {ExtensionAPI} pi
 * @param {OnTask} onTask
 */
// biome-ignore format: one line for each event
export function forwardTaskEvents(pi, onTask) {
  pi.on("tool_execution_start", onTask((task, event) => task.callStarted(event, pi.getAllTools())));
  pi.on("tool_result", onTask((task, event) => task.callReturned(event)));
  pi.on("tool_execution_end", onTask((task, event) => task.callEnded(event)));
  pi.on("ui_prompt_start", onTask((task) => task.dialogOpened()));
  pi.on("ui_prompt_end", onTask((task) => task.dialogClosed()));
  pi.on("turn_start", onTask((task) => task.turnStarted()));
  pi.on("message_end", onTask((task, { message }) => task.messageEnded(message)));
  pi.on("session_before_compact", onTask((task) => task.compactionStarted()));
  pi.on("session_compact", onTask((task) => task.compactionEnded()));
  pi.on("session_compact_failed", onTask((task) => task.compactionEnded()));
  pi.on("agent_end", onTask((task, event) => task.runEnded(event)));
}
