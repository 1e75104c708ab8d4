// Finds the tool calls that the AI SDK doesn't execute, and so sends no event for: those that are invalid, denied,
// or run by the provider.

/** @import { ModelMessage, StepResult, ToolSet } from "ai" */
/** @import { FailureCause } from "./index.js" */

/**
 * A call of no length. A provider's own time is in its turn.
 *
 * @typedef {object} InstantCall
 * @property {string} callId
 * @property {string} toolName
 * @property {unknown} input
 * @property {unknown} [result]
 * @property {boolean} isError
 * @property {FailureCause} [failure]
 */
/** @typedef {Readonly<StepResult<ToolSet>["content"]>} Content */
/** @typedef {{toolCallId: string, toolName: string, input: unknown}} Called */

/** @type {(call: Called, failure?: FailureCause) => InstantCall} */
const instant = ({ toolCallId: callId, toolName, input }, failure) => ({
  callId,
  toolName,
  input,
  isError: failure !== undefined,
  failure,
});

/** Follows the responses and steps of a run. */
export function callsNotExecuted() {
  /** The provider's calls that have been counted, but whose results are still to come. */
  const deferred = new Set();
  /** The calls of the last response that have been counted. */
  const counted = new Set();
  return {
    /** @param {Content} content */
    inResponse(content) {
      /** @type {Map<string, InstantCall>} */
      const calls = new Map();
      for (const part of content) {
        if (part.type === "tool-call" && part.invalid) {
          const toolName = Object(part.error).name === "AI_NoSuchToolError" ? "other" : part.toolName;
          calls.set(part.toolCallId, instant({ ...part, toolName }, "invalid-input"));
        } else if (part.type === "tool-call" && part.providerExecuted) {
          calls.set(part.toolCallId, instant(part));
          deferred.add(part.toolCallId);
        } else if (part.type === "tool-approval-request") {
          // It counts once it has been denied, or has given its result.
          if (deferred.delete(part.toolCall.toolCallId)) calls.delete(part.toolCall.toolCallId);
        } else if ((part.type === "tool-result" || part.type === "tool-error") && part.providerExecuted) {
          const call = calls.get(part.toolCallId);
          const isPreliminary = part.type === "tool-result" && part.preliminary;
          if (isPreliminary || (deferred.delete(part.toolCallId) && !call) || call?.isError) continue;
          const [isError, result] = part.type === "tool-error" ? [true, part.error] : [false, part.output];
          calls.set(part.toolCallId, { ...(call ?? instant(part)), isError, result });
        }
      }
      counted.clear();
      for (const callId of calls.keys()) counted.add(callId);
      return [...calls.values()];
    },
    /** The calls that the program's own policy has denied. @param {Content} content */
    inStep: (content) =>
      content.flatMap((part) =>
        part.type === "tool-approval-response" && !part.approved && !counted.has(part.toolCall.toolCallId)
          ? [instant(part.toolCall, "refused")]
          : [],
      ),
  };
}

/**
 * A person's denial ends one run's call, and comes as the last message of the next run.
 *
 * @param {readonly ModelMessage[]} messages
 */
export function callsRefusedByUser(messages) {
  const last = messages.at(-1);
  if (last?.role !== "tool") return [];
  const asked = messages.flatMap(({ role, content }) =>
    role === "assistant" && Array.isArray(content) ? content : [],
  );
  return last.content.flatMap((answer) => {
    if (answer.type !== "tool-approval-response" || answer.approved) return [];
    const requests = asked.filter((part) => part.type === "tool-approval-request");
    const request = requests.findLast(({ approvalId }) => approvalId === answer.approvalId);
    const calls = asked.filter((part) => part.type === "tool-call");
    const call = calls.findLast(({ toolCallId }) => toolCallId === request?.toolCallId);
    // A call that an earlier run's policy denied has its result already.
    const isSettled = last.content.some(
      (part) => part.type === "tool-result" && part.toolCallId === call?.toolCallId,
    );
    return call && !isSettled ? [instant(call, "refused")] : [];
  });
}
