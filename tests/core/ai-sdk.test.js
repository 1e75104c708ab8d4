// `pi-tooltime/ai-sdk` against the real AI SDK, with a scripted model.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  APICallError,
  generateText,
  isStepCount,
  jsonSchema,
  simulateReadableStream,
  streamText,
  tool,
} from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { recordTo } from "pi-tooltime/ai-sdk";
import { createTaskRecorder } from "pi-tooltime/lab";

const usage = { inputTokens: { total: 1_000, cacheRead: 900 }, outputTokens: { total: 50, reasoning: 20 } };
const call = (toolCallId, toolName, input) => ({ type: "tool-call", toolCallId, toolName, input });
const step = (unified, ...content) => ({ content, finishReason: { unified }, usage, warnings: [] });
const anything = jsonSchema({ type: "object" });
const tools = {
  Bash: tool({
    inputSchema: anything,
    execute: ({ command }) => ({ exitCode: command === "false" ? 1 : 0 }),
  }),
  getWeather: tool({ inputSchema: anything, execute: () => assert.fail("no sky") }),
};
const STEPS = [
  step("tool-calls", call("1", "Bash", '{"command":"false"}'), call("2", "getWeather", "{}")),
  step("tool-calls", call("3", "Bash", '{"command": oops'), call("4", "secretFromThePrompt", "{}")),
  step("tool-calls", call("5", "Bash", '{"command":"npm test"}')),
  step("stop"),
];

async function record(run) {
  const recorder = createTaskRecorder({ sessionId: "s" });
  const integrations = recordTo(recorder, {
    isFailure: ({ exitCode }) => exitCode !== 0 && "exit",
    costOf: ({ outputTokens }) => outputTokens / 1_000,
  });
  await run({ prompt: "Go", tools, stopWhen: isStepCount(9), telemetry: { integrations } });
  return recorder.finish();
}

const streamed = ({ content, finishReason }) => ({
  stream: simulateReadableStream({ chunks: [...content, { type: "finish", finishReason, usage }] }),
});

for (const [name, run] of Object.entries({
  generateText: (options) =>
    generateText({ ...options, model: new MockLanguageModelV4({ modelId: "lab/m", doGenerate: STEPS }) }),
  streamText: (options) =>
    streamText({
      ...options,
      model: new MockLanguageModelV4({ modelId: "lab/m", doStream: STEPS.map(streamed) }),
    }).consumeStream(),
})) {
  test(`${name} gives turns, usage, failures and calls with invalid arguments`, async () => {
    const trace = await record(run);
    assert.deepEqual(
      trace.turns.map(({ model, stopReason }) => `${model} ${stopReason}`),
      ["m tool-use", "m tool-use", "m tool-use", "m stop"],
    );
    assert.deepEqual(trace.usage, {
      inputTokens: 400,
      outputTokens: 200,
      reasoningTokens: 80,
      cacheReadTokens: 3_600,
      costUsd: 0.2,
    });
    assert.deepEqual(
      trace.calls.map(({ toolName, turn, failure }) => [toolName, turn, failure]),
      [
        ["bash", 1, "exit"],
        ["get_weather", 1, "other"],
        ["bash", 2, "invalid-input"],
        ["other", 2, "invalid-input"],
        ["bash", 3, undefined],
      ],
    );
    assert.equal(trace.calls[4].program, "npm test");
  });
}

test("an attempt that the AI SDK retries is a failed turn", async () => {
  const busy = new APICallError({
    message: "busy",
    url: "",
    requestBodyValues: {},
    statusCode: 429,
    responseHeaders: { "retry-after-ms": "1" },
  });
  const answers = [() => Promise.reject(busy), () => step("stop")];
  const model = new MockLanguageModelV4({ doGenerate: () => answers.shift()() });
  const { turns } = await record((options) => generateText({ ...options, model }));
  assert.deepEqual(
    turns.map(({ stopReason }) => stopReason),
    ["error", "stop"],
  );
});

test("a callback that goes wrong costs only its own answer", async () => {
  const recorder = createTaskRecorder({ sessionId: "s" });
  const integrations = recordTo(recorder, { isFailure: () => assert.fail("mine"), costOf: () => Number.NaN });
  const model = new MockLanguageModelV4({ doGenerate: STEPS.slice(2) });
  await generateText({ model, prompt: "Go", tools, stopWhen: isStepCount(9), telemetry: { integrations } });
  const { calls, usage } = recorder.finish();
  assert.deepEqual([calls[0].isError, usage.outputTokens, usage.costUsd], [false, 100, undefined]);
});
