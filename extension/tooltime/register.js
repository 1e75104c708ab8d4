// Connects Pi's events to the session and its running task.

/** @import { BeforeAgentStartEvent, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */

import { registerRenderer } from "./documents.js";
import { setGuidance } from "./guidance.js";
import { MODE_ENTRY, savedModes } from "./mode.js";
import { notify } from "./notify.js";
import { Session } from "./session.js";
import { forwardTaskEvents } from "./task-events.js";

const OLD_PI = "Tooltime is not recording, as it needs Pi 1.3 or later to time calls. Run pi update.";

/** @param {ExtensionAPI} pi */
export function register(pi) {
  if (!pi.registerEntryRenderer) throw new Error("It needs Pi 1.3 or later. Run pi update.");
  /** @type {Session | undefined} */
  let current;
  let whyNotRunning = "Tooltime did not start. Try /reload.";

  /**
   * Keeps a fault of ours for `status`, and away from the agent.
   *
   * @template Event, Result
   * @param {(session: Session, event: Event, ctx: ExtensionContext) => Result | Promise<Result>} handler
   * @returns {(event: Event, ctx: ExtensionContext) => Promise<Result | undefined>}
   */
  const safely = (handler) => async (event, ctx) => {
    const session = current;
    try {
      return session && (await handler(session, event, ctx));
    } catch (error) {
      if (session) session.internalError = /** @type {Error} */ (error).message;
      return undefined;
    }
  };

  /** @type {import("./task-events.js").OnTask} */
  const onTask = (handler) => safely(({ task }, event, ctx) => task && handler(task, event, ctx));

  /**
   * Pi doesn't tell extensions its version, so an old one shows only by what its events lack.
   *
   * @param {Session} session
   * @param {ExtensionContext} ctx
   */
  function standDown(session, ctx) {
    current = undefined;
    whyNotRunning = OLD_PI;
    session.abandon(ctx);
    notify(ctx, [OLD_PI], "warning");
    return undefined;
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    try {
      await current?.close(false);
      current = await Session.open(ctx);
      if (reason === "reload") current.restart(ctx);
    } catch (error) {
      notify(ctx, [`Tooltime is not recording: ${/** @type {Error} */ (error).message}`], "warning");
    }
  });
  pi.on(
    "session_tree",
    safely((session, _event, ctx) => session.moveInTree(ctx)),
  );
  pi.on(
    "session_compact",
    safely((session, _event, ctx) => session.compacted(ctx)),
  );
  pi.on(
    "model_select",
    safely((session, _event, ctx) => void session.refresh(ctx)),
  );
  pi.on(
    "session_shutdown",
    safely((session, { reason }) => session.close(reason === "quit")),
  );

  pi.on(
    "before_agent_start",
    safely(async (session, event, ctx) => {
      if (!("messageType" in event)) return standDown(session, ctx);
      session.isPromptReplaced = event.systemPromptOptions.forceSystemPrompt !== undefined;
      const guidance = await session.beginTask("prompt" in event ? event.prompt : undefined, ctx);

      if (session.isChild) noteInheritedOff(pi, ctx, session.mode.name);
      if (!guidance && !session.isChild) return undefined;
      return setGuidance(event, guidance);
    }),
  );
  // In an old Pi a call that has run ends without a duration, as nowadays only one that never ran does.
  /** @type {Set<string>} */
  const returned = new Set();
  pi.on("tool_result", ({ toolCallId }) => void returned.add(toolCallId));
  pi.on(
    "tool_execution_end",
    safely((session, { toolCallId, durationMs }, ctx) => {
      if (returned.delete(toolCallId) && durationMs === undefined) standDown(session, ctx);
    }),
  );
  pi.on(
    "agent_settled",
    safely((session, { aborted }, ctx) => session.settle(aborted, ctx)),
  );

  forwardTaskEvents(pi, onTask);
  registerRenderer(pi);
  pi.registerCommand("tooltime", {
    description: "See where time and money go, and what would save them",
    getArgumentCompletions: async (typed) => (await import("./completion.js")).complete(typed),
    async handler(args, ctx) {
      const { runCommand } = await import("./command.js");
      if (current) await runCommand(args, { pi, ctx, session: current });
      else notify(ctx, [whyNotRunning], "error");
    },
  });
}

/**
 * Saves in a child's session that its tasks run under `off`, or no longer do, so that `import` can tell.
 *
 * @param {ExtensionAPI} pi
 * @param {ExtensionContext} ctx
 * @param {import("../../lib/generated.js").Mode} mode
 */
function noteInheritedOff(pi, ctx, mode) {
  const wasOff = savedModes(ctx)[0]?.mode === "off";
  if (wasOff !== (mode === "off")) pi.appendEntry(MODE_ENTRY, { mode, inherited: true });
}
