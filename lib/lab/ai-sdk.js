// Records the runs of the AI SDK. ai-sdk.d.ts has the contract. Nothing here imports `ai`, but for its types.

/** @import { LanguageModelUsage } from "ai" */
/** @import * as AiSdk from "./ai-sdk.js" */
/** @import { LabEvent, StopReason, TaskOutcome } from "./index.js" */

import { printable } from "../text/printable.js";
import { callsNotExecuted, callsRefusedByUser } from "./ai-sdk-calls.js";

/** @type {Record<string, StopReason | undefined>} The other reasons are left to the recorder. */
const STOP_REASONS = {
  "tool-calls": "tool-use",
  length: "length",
  error: "error",
  "content-filter": "error",
  interrupted: "aborted",
};
/** The AI SDK doesn't say which stop condition was met, so only a tool's name tells an answer from a step limit. */
const FINAL_TOOL =
  /^((final|submit)[_-]?(answer|result|response|output)?|answer|done|finish|(task|attempt)?[_-]?complet(e|ion))$/i;

/** @type {typeof AiSdk.recordTo} */
export function recordTo(recorder, { isFailure, costOf } = {}) {
  /** The model of the turn that is open, if one is. @type {string | undefined} */
  let answering;
  /** Whether that turn's stream has sent an error, and no output since. */
  let hasFailed = false;
  const notExecuted = callsNotExecuted();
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
    // The AI SDK says nothing when it drops a stream to try again.
    finishTurn({ stopReason: hasFailed ? "error" : "aborted" });
    recorder.record({ type: "turn-start" });
    [answering, hasFailed] = [model, false];
  });
  /** @type {(outcome: TaskOutcome) => void} */
  const endRun = loudly((outcome) => recorder.record({ type: "outcome", outcome }));
  /** @param {"error" | "aborted"} outcome */
  function breakOff(outcome) {
    finishTurn({ stopReason: outcome });
    endRun(outcome);
  }
  /** @type {(call: import("./ai-sdk-calls.js").InstantCall) => void} */
  const recordInstant = loudly(({ callId, toolName, input, result, isError, failure }) => {
    recorder.record({ type: "start", callId, toolName, input });
    recorder.record({ type: "finish", callId, result, isError, failure });
  });
  /** No event tells of an error chunk. */
  const watchForErrors = () =>
    new TransformStream({
      transform(chunk, stream) {
        if (chunk?.type === "error") hasFailed = true;
        else if (/-delta$/.test(chunk?.type)) hasFailed = false;
        stream.enqueue(chunk);
      },
    });

  return {
    // Unlike the callbacks, this sees each attempt, so a retried error is a turn of its own.
    async executeLanguageModelCall({ modelId, execute }) {
      startTurn(modelId ?? "");
      try {
        const response = await execute();
        const { stream } = Object(response);
        if (!(stream instanceof ReadableStream)) return response;
        return { ...response, stream: stream.pipeThrough(watchForErrors()) };
      } catch (error) {
        finishTurn({ stopReason: outcomeOf(error) });
        throw error;
      }
    },
    onLanguageModelCallEnd: loudly(({ modelId, finishReason, usage, content }) => {
      const cost = loudly(() => costOf?.(usage, modelId))(undefined);
      finishTurn({
        stopReason: hasFailed ? "error" : STOP_REASONS[finishReason],
        usage: { ...tokensOf(usage), costUsd: Number.isFinite(cost) && Number(cost) >= 0 ? cost : undefined },
      });
      notExecuted.inResponse(content).forEach(recordInstant);
    }),
    onStart: loudly((event) => {
      if ("messages" in event) callsRefusedByUser(event.messages ?? []).forEach(recordInstant);
    }),
    onStepEnd: loudly(({ content }) => {
      // A turn that is still open is one whose stream broke off.
      finishTurn({ stopReason: "error" });
      notExecuted.inStep(content).forEach(recordInstant);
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
    onEnd: loudly((event) => {
      if (!("finalStep" in event)) return;
      const { finishReason, stoppedBy, finalStep } = event;
      const hasAnswered = finalStep.toolCalls.some(({ toolName }) => FINAL_TOOL.test(toolName));
      if (finishReason === "error" || hasFailed) endRun("error");
      else if (stoppedBy === "approval" || (stoppedBy === "stop-condition" && !hasAnswered))
        endRun("aborted");
    }),
    onAbort: () => breakOff("aborted"),
    onError: (event) => breakOff(outcomeOf(Object(event).error)),
  };
}

/** @param {unknown} error */
const outcomeOf = (error) =>
  ["AbortError", "TimeoutError"].includes(Object(error).name) ? "aborted" : "error";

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
