// What `pi-tooltime experiment` loads into each Pi of a run, subagents included. It gives the arm's guidance,
// sees that every session leaves a log, and stops before a request once the money is spent.

/** @import { AssistantMessage } from "@earendil-works/pi-ai" */
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { RunOrders, RunSignal } from "../../lib/experiment/protocol.js" */

import { appendFileSync } from "node:fs";
import { join, sep } from "node:path";
import { isContextOverflow } from "@earendil-works/pi-ai";
import { addon } from "../../lib/addon.js";
import { environment } from "../../lib/crossing/environment.js";
import { ORDERS_VARIABLE, STATUS_KEY } from "../../lib/experiment/protocol.js";
import { setGuidance } from "../tooltime/guidance.js";

/** Pi gives the cause of a failed compaction only in words. After these comes the provider's own error. */
const SUMMARY_ERROR = /summarization failed: (?!generation hit the token cap)(.*)/is;

/** @param {ExtensionAPI} pi */
export default function experiment(pi) {
  /** @type {RunOrders} */
  const { logs, guidance, usdLeft } = JSON.parse(process.env[ORDERS_VARIABLE] ?? "");
  /** How many lines of each session have been copied. @type {Map<string, number>} */
  const copied = new Map();

  /** @type {(ctx: ExtensionContext, signal: RunSignal) => void} */
  const tell = (ctx, signal) => ctx.ui.setStatus(STATUS_KEY, signal);

  /** A subagent may keep its session in memory, or somewhere else. @param {ExtensionContext} ctx */
  function copyLog({ sessionManager: session }) {
    if (session.getSessionFile()?.startsWith(logs.folder + sep)) return;
    const [id, lines] = [session.getSessionId(), [session.getHeader(), ...session.getEntries()]];
    if (!lines.some((line) => line?.type === "message")) return;
    const text = lines.slice(copied.get(id) ?? 0).map((line) => `${JSON.stringify(line)}\n`);
    appendFileSync(join(logs.folder, `subagent-${id}.jsonl`), text.join(""));
    copied.set(id, lines.length);
  }

  /** Pi waits for this, so no request slips past it. @param {ExtensionContext} ctx */
  async function isOutOfMoney(ctx) {
    copyLog(ctx);
    const { costUsd } = await addon.spendingOfRuns({
      setup: { environment: environment(ctx.cwd) },
      runs: [logs],
    });
    if (costUsd >= usdLeft) tell(ctx, "out of money");
    return costUsd >= usdLeft;
  }

  pi.on("session_start", (_event, ctx) => tell(ctx, "ready"));
  pi.on("before_agent_start", (event) => (guidance ? setGuidance(event, guidance) : undefined));
  pi.on("turn_start", async (_event, ctx) => {
    if (await isOutOfMoney(ctx)) ctx.abort();
  });
  pi.on("session_before_compact", async (_event, ctx) =>
    (await isOutOfMoney(ctx)) ? { cancel: true } : undefined,
  );
  pi.on("session_compact_failed", (event, ctx) => {
    const errorMessage = SUMMARY_ERROR.exec(event.errorMessage ?? "")?.[1];
    const response = /** @type {AssistantMessage} */ ({ stopReason: "error", errorMessage });
    if (errorMessage && !isContextOverflow(response)) tell(ctx, "summary outage");
  });
  pi.on("tool_execution_start", (_event, ctx) => copyLog(ctx));
  pi.on("turn_end", ({ message }, ctx) => {
    copyLog(ctx);
    if (message.role === "assistant" && isContextOverflow(message)) tell(ctx, "context overflow");
  });
  pi.on("agent_settled", (_event, ctx) => copyLog(ctx));
  pi.on("session_shutdown", (_event, ctx) => copyLog(ctx));
}
