// `pi-tooltime/ai-sdk` against the real AI SDK, with a scripted model.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  APICallError,
  generateText,
  hasToolCall,
  isStepCount,
  jsonSchema,
  simulateReadableStream,
  streamText,
  tool,
} from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { recordTo } from "pi-tooltime/ai-sdk";
import { checkBudget, createTaskRecorder } from "pi-tooltime/lab";

const usage = { inputTokens: { total: 1_000, cacheRead: 900 }, outputTokens: { total: 50, reasoning: 20 } };
const call = (toolCallId, toolName, input) => ({ type: "tool-call", toolCallId, toolName, input });
const step = (unified, ...content) => ({ content, finishReason: { unified }, usage, warnings: [] });
const anything = jsonSchema({ type: "object" });
const tools = {
  Bash: tool({
    inputSchema: anything,
    execute: ({ command }) => ({ exitCode: command === "false" ? 1 : 0 }),
  }),
  finalAnswer: tool({ inputSchema: anything, execute: () => ({ exitCode: 0 }) }),
  web_search: {
    type: "provider",
    id: "lab.search",
    args: {},
    isProviderExecuted: true,
    supportsDeferredResults: true,
    inputSchema: anything,
  },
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

const RUNS = {
  generateText: (steps) => (options) =>
    generateText({ ...options, model: new MockLanguageModelV4({ modelId: "lab/m", doGenerate: steps }) }),
  streamText: (steps) => async (options) => {
    const model = new MockLanguageModelV4({ modelId: "lab/m", doStream: steps.map(streamed) });
    const result = streamText({ ...options, model });
    await result.consumeStream();
    return { responseMessages: await result.responseMessages };
  },
};

for (const [name, runOf] of Object.entries(RUNS)) {
  test(`${name} gives turns, usage, failures and calls with invalid arguments`, async () => {
    const trace = await record(runOf(STEPS));
    assert.equal(trace.outcome, "completed");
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

  const listing = (id) => step("tool-calls", call(id, "Bash", '{"command":"ls"}'));
  const withOptions = (steps, more) => record((options) => runOf(steps)({ ...options, ...more }));
  const fates = ({ calls }) => calls.map(({ toolName, turn, failure }) => [toolName, turn, failure]);

  test(`${name} at its step limit is aborted, and one that stops at its final answer is not`, async () => {
    const steps = [listing("1"), step("tool-calls", call("2", "finalAnswer", "{}")), step("stop")];
    const outcomes = [];
    for (const stopWhen of [isStepCount(1), hasToolCall("finalAnswer"), isStepCount(3)])
      outcomes.push((await withOptions(steps, { stopWhen })).outcome);
    assert.deepEqual(outcomes, ["aborted", "completed", "completed"]);
  });

  test(`${name} gives the calls that a policy denies, and those that the provider runs`, async () => {
    const search = (id, isError) => [
      { ...call(id, "web_search", "{}"), providerExecuted: true },
      { type: "tool-result", toolCallId: id, toolName: "web_search", result: "text", isError },
    ];
    const [deferred, itsResult] = search("d", false);
    const steps = [
      step("tool-calls", ...search("a", false), ...search("b", true), deferred, ...listing("c").content),
      step("stop", itsResult),
    ];
    const trace = await withOptions(steps, { toolApproval: { Bash: "denied" } });
    assert.deepEqual(fates(trace), [
      ["web_search", 1, undefined],
      ["web_search", 1, "other"],
      ["web_search", 1, undefined],
      ["bash", 1, "refused"],
    ]);
  });

  test(`${name} gives a call once, whether a person approves or denies it`, async () => {
    const toolApproval = { Bash: "user-approval" };
    assert.equal((await withOptions([listing("1")], { toolApproval })).outcome, "aborted");
    for (const approved of [true, false]) {
      const trace = await record(async ({ prompt, ...options }) => {
        const { responseMessages } = await runOf([listing("1")])({ ...options, prompt, toolApproval });
        const { approvalId } = responseMessages[0].content.find((part) => part.approvalId);
        const answer = { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved }] };
        const messages = [{ role: "user", content: prompt }, ...responseMessages, answer];
        await runOf([step("stop")])({ ...options, messages, toolApproval });
      });
      assert.deepEqual(
        [trace.outcome, fates(trace)],
        ["completed", [["bash", 1, approved ? undefined : "refused"]]],
      );
    }
  });

  test(`${name} counts every call of a long run, so that a budget holds`, async () => {
    const calls = (first) => Array.from({ length: 100 }, (_, at) => call(`${first + at}`, "Bash", "{}"));
    const steps = Array.from({ length: 7 }, (_, at) => step("tool-calls", ...calls(100 * at)));
    const trace = await record(runOf([...steps, step("stop")]));
    assert.deepEqual([trace.calls.length, trace.droppedCallCount], [500, 200]);
    assert.deepEqual(checkBudget(trace, { callCount: 600 }), [
      { name: "callCount", limit: 600, actual: 700 },
    ]);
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

test("a stream that ends in an error is an error, however it ends, and one that recovers is not", async () => {
  const error = { type: "error", error: new Error("overloaded") };
  const finish = (unified) => ({ type: "finish", finishReason: { unified }, usage });
  const [begun, words] = [
    { type: "text-start", id: "t" },
    { type: "text-delta", id: "t", delta: "So" },
  ];
  for (const [chunks, outcome, reason, outputTokens] of [
    [[error], "error", "error", 50],
    [[begun, words, error], "error", "error", 50],
    [[begun, words], "error", "error", 50],
    [[begun, words, error, finish("error")], "error", "error", 100],
    [[begun, words, error, finish("stop")], "error", "error", 100],
    [[begun, error, words, finish("stop")], "completed", "stop", 100],
  ]) {
    const doStream = [streamed(STEPS[2]), { stream: simulateReadableStream({ chunks }) }];
    const model = new MockLanguageModelV4({ doStream });
    const trace = await record((options) => streamText({ ...options, model, onError() {} }).consumeStream());
    assert.deepEqual(
      [trace.outcome, trace.turns.map(({ stopReason }) => stopReason), trace.usage.outputTokens],
      [outcome, ["tool-use", reason], outputTokens],
      chunks.map(({ type }) => type).join(),
    );
  }
});

test("a run that throws is an error, and one that its caller stops between turns is aborted", async () => {
  const broken = new MockLanguageModelV4({ doGenerate: () => assert.fail("down") });
  const failed = await record((options) => assert.rejects(generateText({ ...options, model: broken })));
  assert.equal(failed.outcome, "error");
  for (const runOf of Object.values(RUNS)) {
    const stop = new AbortController();
    const more = { abortSignal: stop.signal, onToolExecutionEnd: () => stop.abort() };
    const trace = await record((options) => runOf(STEPS.slice(2))({ ...options, ...more }).catch(() => {}));
    assert.equal(trace.outcome, "aborted");
  }
});
