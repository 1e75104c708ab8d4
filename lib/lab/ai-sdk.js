// Records the runs of the AI SDK. ai-sdk.d.ts has the contract. Nothing here imports `ai`, but for its types.

/** @import { LanguageModelUsage } from "ai" */
/** @import * as AiSdk from "./ai-sdk.js" */
/** @import { LabEvent, StopReason } from "./index.js" */

import { printable } from "../text/printable.js";

/** @type {Record<string, StopReason | undefined>} The other reasons are left to the recorder. */
const STOP_REASONS = { "tool-calls": "tool-use", length: "length", error: "error", interrupted: "aborted" };

/** @type {typeof AiSdk.recordTo} */
export function recordTo(recorder, { isFailure, costOf } = {}) {
  /** The model of the turn that is open, if one is. @type {string | undefined} */
  let answering;
  let hasWarned = false;

  /**
   * The AI SDK swallows what an integration throws, and a gate that recorded nothing would pass.
   *
   * @template Event, Result
   * @param {(event: Event) => Result} handle
   * @returns {(event: Event) => Result | undefined}
   */
  const loudly = (handle) => (event) => {
    try {
      return handle(event);
    } catch (error) {
      const message = `Part of this run is not recorded: ${/** @type {Error} */ (error).message}`;
      if (!hasWarned) process.emitWarning(printable(message), "TooltimeWarning");
      hasWarned = true;
      return undefined;
    }
  };
  /** @type {(details: Omit<Extract<LabEvent, {type: "turn-finish"}>, "type">) => void} */
  const finishTurn = loudly((details) => {
    const model = answering;
    answering = undefined;
    if (model !== undefined) recorder.record({ type: "turn-finish", model, ...details });
  });
  /** @type {(model: string) => void} */
  const startTurn = loudly((model) => {
    recorder.record({ type: "turn-start" });
    answering = model;
  });

  return {
    // Unlike the callbacks, this sees each attempt, so a retried error is a turn of its own.
    async executeLanguageModelCall({ modelId, execute }) {
      startTurn(modelId ?? "");
      try {
        return await execute();
      } catch (error) {
        finishTurn({ stopReason: Object(error).name === "AbortError" ? "aborted" : "error" });
        throw error;
      }
    },
    onLanguageModelCallEnd: loudly(({ modelId, finishReason, usage, content }) => {
      const cost = loudly(() => costOf?.(usage, modelId))(undefined);
      finishTurn({
        stopReason: STOP_REASONS[finishReason],
        usage: { ...tokensOf(usage), costUsd: Number.isFinite(cost) && Number(cost) >= 0 ? cost : undefined },
      });
      // A call with invalid arguments is never executed, so no other event tells of it.
      for (const part of content) {
        if (part.type !== "tool-call" || !part.invalid) continue;
        const isMadeUp = Object(part.error).name === "AI_NoSuchToolError";
        const call = { callId: part.toolCallId, toolName: isMadeUp ? "other" : part.toolName };
        recorder.record({ type: "start", ...call, input: part.input });
        recorder.record({ type: "finish", callId: call.callId, isError: true, failure: "invalid-input" });
      }
    }),
    onToolExecutionStart: loudly(({ toolCall: { toolCallId, toolName, input } }) => {
      recorder.record({ type: "start", callId: toolCallId, toolName, input });
    }),
    onToolExecutionEnd: loudly(({ toolCall: { toolCallId: callId, toolName, input }, toolOutput }) => {
      if (toolOutput.type === "tool-error") {
        const result = Object(toolOutput.error).message ?? toolOutput.error;
        return recorder.record({ type: "finish", callId, result, isError: true });
      }
      const verdict = loudly(() => isFailure?.(toolOutput.output, { toolName, input }))(undefined);
      const failure = typeof verdict === "string" ? verdict : undefined;
      recorder.record({
        type: "finish",
        callId,
        result: toolOutput.output,
        isError: Boolean(verdict),
        failure,
      });
    }),
    onAbort: () => finishTurn({ stopReason: "aborted" }),
    onError: () => finishTurn({ stopReason: "error" }),
  };
}

/** @param {LanguageModelUsage} usage */
function tokensOf({ inputTokens, inputTokenDetails, outputTokens, outputTokenDetails }) {
  const { noCacheTokens, cacheReadTokens, cacheWriteTokens } = inputTokenDetails;
  const cached = (cacheReadTokens ?? 0) + (cacheWriteTokens ?? 0);
  return {
    // The AI SDK's input includes the cached tokens, and ours doesn't.
    inputTokens: noCacheTokens ?? (inputTokens === undefined ? undefined : Math.max(0, inputTokens - cached)),
    outputTokens,
    reasoningTokens: outputTokenDetails.reasoningTokens,
    cacheReadTokens,
    cacheWriteTokens,
  };
}
