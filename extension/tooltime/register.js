// Connects Pi's events to the session and its running task.

/** @import { BeforeAgentStartEvent, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */

import { registerRenderer } from "./documents.js";
import { notify } from "./notify.js";
import { Session } from "./session.js";
import { forwardTaskEvents } from "./task-events.js";

const SECTION = "tool_economy";

/** @param {ExtensionAPI} pi */
export function register(pi) {
  /** @type {Session | undefined} */
  let current;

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
    safely((session, _event, ctx) => session.followBranch(ctx)),
  );
  pi.on(
    "session_shutdown",
    safely((session, { reason }) => session.close(reason === "quit")),
  );

  pi.on(
    "before_agent_start",
    safely(async (session, event) => {
      const guidance = await session.beginTask("prompt" in event ? event.prompt : undefined);
      return guidance ? addGuidance(event, guidance) : undefined;
    }),
  );
  forwardTaskEvents(pi, (handler) => safely(({ task }, event, ctx) => task && handler(task, event, ctx)));
  pi.on(
    "agent_settled",
    safely((session, { aborted }, ctx) => {
      session.endTask(aborted);
      session.showFooter(ctx);
    }),
  );

  registerRenderer(pi);
  pi.registerCommand("tooltime", {
    description: "See where tool time goes, and coach the agent",
    getArgumentCompletions: async (typed) => (await import("./completion.js")).complete(typed),
    async handler(args, ctx) {
      const { runCommand } = await import("./command.js");
      if (current) await runCommand(args, { pi, ctx, session: current });
      else notify(ctx, ["Tooltime did not start. Try /reload."], "error");
    },
  });
}

/**
 * A section reaches the model as a patch, which keeps the provider's cache. But Pi ignores sections once an
 * earlier extension has replaced the whole prompt.
 *
 * @param {BeforeAgentStartEvent} event
 * @param {string} guidance
 */
function addGuidance({ systemPromptOptions: options }, guidance) {
  options.sections[SECTION] = guidance;
  const forced = options.forceSystemPrompt;
  return forced === undefined ? undefined : { systemPrompt: `${forced}\n\n${guidance}` };
}
