// Reports the calls of AI SDK tools to a Core v1 recorder. The tools behave as before.

/** @import { ToolExecuteFunction, ToolSet } from "ai" */
/** @import { TaskRecorder } from "pi-tooltime" */

/** @typedef {(result: unknown, isError: boolean) => void} Finish */

/**
 * @template {ToolSet} Tools
 * @param {Tools} tools
 * @param {TaskRecorder} recorder
 * @returns {Tools}
 */
export function recordTools(tools, recorder) {
  const entries = Object.entries(tools).map(([toolName, tool]) => {
    /** @type {ToolExecuteFunction<unknown, unknown, any>} */
    const execute = (input, options) => {
      const callId = options.toolCallId;
      /** @type {Finish} */
      const finish = (result, isError) => recorder.record({ type: "finish", callId, result, isError });
      recorder.record({ type: "start", callId, toolName, input });
      let output;
      try {
        output = tool.execute?.(input, options);
      } catch (error) {
        output = Promise.reject(error);
      }
      return Symbol.asyncIterator in Object(output) ? stream(output, finish) : settle(output, finish);
    };
    return [toolName, tool.execute ? { ...tool, execute } : tool];
  });
  return Object.fromEntries(entries);
}

/** @param {unknown} output @param {Finish} finish */
async function settle(output, finish) {
  const result = await Promise.resolve(output).catch((error) => {
    finish(String(error), true);
    throw error;
  });
  finish(result, false);
  return result;
}

/**
 * A streaming tool's result is its last value.
 *
 * @param {AsyncIterable<unknown>} output
 * @param {Finish} finish
 */
async function* stream(output, finish) {
  let [result, isError] = /** @type {[unknown, boolean]} */ ([undefined, true]);
  try {
    for await (result of output) yield result;
    isError = false;
  } finally {
    finish(result, isError);
  }
}
