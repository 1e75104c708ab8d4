// What lab's recorder takes beyond Core v1: a harness's own tools, turns and cases.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import * as core from "pi-tooltime";
import * as lab from "pi-tooltime/lab";
import { fakeClock, recordTask, thawed } from "../support/tasks.js";

const thrice = (toolName, input = { command: "npm test" }) => Array(3).fill({ toolName, input, ms: 30_000 });
const recorded = (calls, options) => recordTask(calls, { api: lab, ...options });

test("a shell tool is known under its common names, in any case, but not to the root", () => {
  for (const name of [
    "Bash",
    "shell",
    "exec",
    "exec_command",
    "run_command",
    "runCommand",
    "RunShellCommand",
  ]) {
    assert.equal(recorded(thrice(name)).suspectedWasteMs, 60_000, name);
    assert.equal(recordTask(thrice(name)).suspectedWasteMs, 0, name);
  }
  assert.equal(recorded(thrice("exec_command", { cmd: "npm test" })).calls[0].program, "npm test");
});

test("names are stored in snake case, and file tools are known by theirs", () => {
  const names = ["getWeather", "HTTPRequest", "mcp__db__runSQL", "readFile", "editFile"];
  const { calls } = recorded(names.map((toolName) => ({ toolName, input: { filePath: "src/a.js" } })));
  assert.deepEqual(
    calls.map(({ toolName }) => toolName),
    ["get_weather", "http_request", "mcp__db__run_sql", "read_file", "edit_file"],
  );
  assert.deepEqual(
    calls.slice(3).map(({ operation, scope }) => [operation, scope]),
    [
      ["read", "targeted"],
      ["mutate", "targeted"],
    ],
  );
});

test("tools, testCommands, readOnlyCommands and userTools are the harness's to give", () => {
  const options = {
    tools: { inBox: "bash" },
    testCommands: ["./qa"],
    readOnlyCommands: ["./peek"],
    userTools: ["askBoss"],
  };
  const calls = [
    ...["./qa", "./peek"].map((command) => ({ toolName: "inBox", input: { command } })),
    { toolName: "askBoss", ms: 9_000 },
  ];
  const trace = recorded(calls, options);
  assert.deepEqual(
    trace.calls.slice(0, 2).map(({ toolName, operation }) => [toolName, operation]),
    [
      ["in_box", "test-full"],
      ["in_box", "read"],
    ],
  );
  assert.deepEqual([trace.toolWallMs, trace.userWaitMs], [200, 9_000]);
  for (const wrong of [{ tools: { mine: "hammer" } }, { caseId: "" }, { caseId: "x".repeat(201) }]) {
    assert.throws(() => recorded([], wrong), TypeError, JSON.stringify(wrong));
  }
});

test("an unknown option gives a warning that names it", async () => {
  const warned = once(process, "warning");
  recorded([], { slowCalMs: 5 });
  assert.match((await warned)[0].message, /unknown option slowCalMs\. .*slowCallMs/);
});

test("a harness's own values under the same names are ignored, and null is absent", async () => {
  const warned = once(process, "warning");
  const task = lab.createTaskRecorder({ sessionId: "s", caseId: 7, tools: ["a"], userTools: null });
  assert.match((await warned)[0].message, /ignores its option caseId/);
  task.record({ type: "turn-start" });
  task.record({
    type: "turn-finish",
    model: `${"a".repeat(250)}/12345678/gpt`,
    usage: { outputTokens: 3, costUsd: null },
  });
  for (const failure of [null, new Error("mine"), "mine"]) {
    task.record({ type: "start", callId: "1", toolName: "ls" });
    task.record({ type: "finish", callId: "1", isError: true, failure });
  }
  const { caseId, calls, turns, usage } = task.finish("completed", null);
  assert.deepEqual([caseId, turns[0].model, usage], [undefined, "gpt", { outputTokens: 3 }]);
  assert.deepEqual(
    calls.map(({ failure }) => failure),
    ["other", "other", "other"],
  );
});

test("a command in another folder is another command", () => {
  const failing = (workdir) => ({
    toolName: "exec_command",
    input: { cmd: "npm test", workdir },
    ms: 30_000,
    isError: true,
  });
  const avoidable = (...folders) =>
    recorded(folders.map(failing), { detectorSets: "recommended" }).suspectedWasteMs;
  assert.deepEqual(
    [avoidable("/project/a", "/project/b"), avoidable("/project/a", "/project/a")],
    [0, 30_000],
  );
});

test("a turn that ends after its calls is not billed their time, nor the user's", () => {
  const clock = fakeClock();
  const task = lab.createTaskRecorder({ sessionId: "s", clock, userTools: ["ask"] });
  for (const [model, toolName] of [
    ["a", "bash"],
    ["b", "ls"],
    ["b", "ask"],
  ]) {
    task.record({ type: "turn-start" });
    clock.ms += 2_000;
    task.record({ type: "start", callId: "1", toolName });
    clock.ms += { bash: 120_000, ls: 0, ask: 600_000 }[toolName];
    task.record({ type: "finish", callId: "1", isError: false });
    task.record({ type: "turn-finish", model });
  }
  const { modelWallMs, userWaitMs, models } = lab.analyzeTraces([task.finish()]);
  assert.deepEqual([modelWallMs, userWaitMs], [6_000, 600_000]);
  assert.equal(models.find(({ model }) => model === "a").medianTurnMs, 2_000);
});

function withTurns() {
  const clock = fakeClock();
  const task = lab.createTaskRecorder({ sessionId: "s", caseId: "HumanEval/12", clock });
  const after = (ms, event) => {
    clock.ms += ms;
    task.record(event);
  };
  const usage = { inputTokens: 100, outputTokens: 10, costUsd: 0.25 };
  after(0, { type: "turn-start" });
  after(3_000, { type: "turn-finish", model: "accounts/1234/models/big", usage });
  after(0, { type: "start", callId: "1", toolName: "bash", input: { command: "make" } });
  after(1_000, { type: "turn-start" });
  after(1_000, { type: "finish", callId: "1", isError: true, failure: "timeout" });
  after(4_000, { type: "turn-finish", usage });
  return { task, after };
}

test("turns and calls divide the task, and a call belongs to the latest turn", () => {
  const trace = withTurns().task.finish("completed", { score: 0.5 });
  const usage = { inputTokens: 100, outputTokens: 10, costUsd: 0.25 };
  assert.deepEqual(
    trace.turns.map(({ otherCallChars, context, ledgerRow, ...turn }) => turn),
    [
      { sequence: 1, startOffsetMs: 0, durationMs: 3_000, stopReason: "tool-use", model: "big", usage },
      { sequence: 2, startOffsetMs: 4_000, durationMs: 5_000, stopReason: "stop", usage },
    ],
  );
  assert.deepEqual([trace.calls[0].turn, trace.calls[0].failure], [1, "timeout"]);
  assert.deepEqual([trace.modelWallMs, trace.toolWallMs, trace.taskWallMs], [7_000, 2_000, 9_000]);
  assert.deepEqual(lab.decodeTaskTrace(thawed(trace)), { ok: true, value: trace, warnings: [] });
  const { case_id, score, outcome, turns, cost_usd, reasoning_tokens } = lab.summarizeTrace(trace);
  assert.deepEqual(
    [case_id, score, outcome, turns, cost_usd, reasoning_tokens],
    ["HumanEval/12", 0.5, "completed", 2, 0.5, null],
  );
  assert.doesNotMatch(JSON.stringify(core.decodeTaskTrace(trace).value), /HumanEval|score|turn|usage/);
  assert.doesNotMatch(lab.formatAnalysis(lab.analyzeTraces([trace]), { audience: "model" }), /HumanEval|big/);
});

test("a wrong turn event or score is refused, and changes nothing", () => {
  const { task, after } = withTurns();
  assert.throws(() => after(0, { type: "turn-finish" }), /must follow a turn-start/);
  after(0, { type: "turn-start" });
  assert.throws(() => after(0, { type: "turn-finish", stopReason: "tired" }), TypeError);
  assert.throws(() => after(0, { type: "turn-finish", usage: { outputTokens: "9" } }), RangeError);
  assert.throws(() => task.finish("completed", { score: Number.NaN }), TypeError);
  assert.throws(() => core.createTaskRecorder({ sessionId: "s" }).record({ type: "turn-start" }), TypeError);
  assert.deepEqual(
    task.finish().turns.map(({ stopReason }) => stopReason),
    ["tool-use", "stop", "aborted"],
  );
});

test("checkBudget names each breach", () => {
  const trace = withTurns().task.finish();
  assert.deepEqual(lab.checkBudget(trace, { costUsd: 0.5, turnCount: 2, modelWallMs: undefined }), []);
  assert.deepEqual(lab.checkBudget(trace, { costUsd: 0.4 }), [{ name: "costUsd", limit: 0.4, actual: 0.5 }]);
  assert.throws(() => lab.checkBudget(trace, { avoidableMS: 1 }), /avoidableMS/);
  assert.throws(() => lab.checkBudget(trace, { turnCount: Number.NaN }), /turnCount/);
  assert.throws(() => lab.checkBudget({}, { turnCount: 1 }), /refused/);
});

test("a comparison pairs by case, and compares scores", () => {
  const cohort = (ms, score) =>
    Array.from({ length: 8 }, (_, number) => ({
      ...recorded([{ toolName: "ls", ms: ms + number }], { caseId: `HumanEval/${number}` }),
      score: score - number / 100,
    }));
  const comparison = lab.compareTraces(cohort(1_000, 1), cohort(3_000, -0.5).slice(1));
  assert.deepEqual([comparison.design, comparison.units.baseline], ["paired", 7]);
  assert.deepEqual(
    [comparison.metrics.score.difference.toFixed(6), comparison.metrics.score.verdict],
    ["-1.500000", "lower"],
  );
  assert.deepEqual(comparison.leftOut.caseIds, ["HumanEval/0"]);
  const [{ caseId, baseline, candidate }] = comparison.cases;
  assert.deepEqual(
    [caseId, baseline.taskWallMs, candidate.taskWallMs, candidate.score],
    ["HumanEval/1", 1_001, 3_001, -0.51],
  );
});
