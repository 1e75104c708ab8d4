// What a live trace says of each thing that Pi can do to a call or a run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { decodeTaskTrace } from "pi-tooltime/lab";
import { bash } from "../support/scripted-model.js";
import { durationsIn, helper, startPi, tooltimeScratch } from "./support.js";

const DIALOG_MS = 400;
const end = (call) => call.startOffsetMs + call.durationMs;

async function start(t, { config, settings, ...options } = {}) {
  const scratch = await tooltimeScratch(t, config, { settings });
  const onDialog = () => sleep(DIALOG_MS, true);
  const pi = await startPi(scratch, { after: [helper("hooks")], onDialog, ...options });
  let count = 0;
  async function nextTrace() {
    const trace = (await scratch.waitForTraces(++count)).at(-1);
    assert.deepEqual(decodeTaskTrace(trace), { ok: true, value: trace, warnings: [] });
    return trace;
  }
  async function run(turns, prompt) {
    const durations = durationsIn(await pi.task(turns, prompt));
    return { durations, ...(await nextTrace()) };
  }
  return { scratch, pi, run, nextTrace };
}

test("calls", async (t) => {
  const config = { userTools: ["pair"], testCommands: ["./qa"], readOnlyCommands: ["uptime2"] };
  const { pi, run } = await start(t, { config });

  await t.test("a task over several turns is one trace, with Pi's own durations", async () => {
    const trace = await run(
      [bash("sleep 0.1"), { name: "write", args: { path: "a", content: "b" } }],
      "See this repo",
    );
    assert.deepEqual(
      trace.calls.map(({ durationMs }) => durationMs),
      trace.durations,
    );
    assert.deepEqual(
      trace.calls.map(({ operation }) => operation),
      ["command", "mutate"],
    );
    assert.deepEqual([trace.outcome, trace.mode, trace.intent], ["completed", "analytics", "repository"]);
    assert.deepEqual(trace.detectorSets, ["core@2", "setup@1", "shell@2", "turns@1"]);
    assert.match(
      pi.footer(),
      /^tooltime: analytics · \S+ context, \$\S+ a turn · model \S+, tools \S+ · \$0\.\d+$/,
    );
  });

  await t.test("parallel calls overlap on the wall", async () => {
    const { calls, toolWallMs, toolCallMs, durations } = await run([[bash("sleep 1"), bash("sleep 0.9")]]);
    assert.equal(toolCallMs, durations[0] + durations[1]);
    assert.equal(
      toolWallMs,
      Math.max(...calls.map(end)) - Math.min(...calls.map((call) => call.startOffsetMs)),
    );
    assert.ok(toolWallMs < toolCallMs);
  });

  await t.test("a permission dialog is the user's time, for the call and for its sibling", async () => {
    const { calls, durations, userWaitMs } = await run([[bash("true # ask"), bash("true")]]);
    assert.deepEqual(
      calls.map(({ durationMs }) => durationMs),
      durations,
    );
    assert.ok(userWaitMs >= DIALOG_MS - 5);
    assert.ok(calls.every(({ startOffsetMs }) => startOffsetMs >= DIALOG_MS - 5));
  });

  await t.test("a dialog inside a tool is taken out of its duration", async () => {
    const { calls, durations, userWaitMs, toolWallMs } = await run([{ name: "deploy" }]);
    assert.ok(userWaitMs >= DIALOG_MS - 5);
    assert.ok(calls[0].durationMs <= durations[0] - DIALOG_MS + 50);
    assert.equal(toolWallMs, calls[0].durationMs);
  });

  await t.test("a sibling's dialog takes nothing from a custom tool that keeps running", async () => {
    const { calls, durations } = await run([[{ name: "slow" }, { name: "deploy" }]]);
    assert.equal(calls[0].durationMs, durations[0]);
    assert.ok(calls[1].durationMs <= durations[1] - DIALOG_MS + 50);
  });

  await t.test("tools that wait for a person stay calls, and bill the user", async () => {
    const { calls, durations, userWaitMs, toolWallMs } = await run([{ name: "ask_user" }, { name: "pair" }]);
    assert.deepEqual(
      calls.map(({ durationMs }) => durationMs),
      [0, 0],
    );
    assert.deepEqual([toolWallMs, userWaitMs], [0, durations[0] + durations[1]]);
  });

  await t.test("a later hook's time is not the call's", async () => {
    const { calls, durations, taskWallMs } = await run([bash("true # slow hook")]);
    assert.equal(calls[0].durationMs, durations[0]);
    assert.ok(taskWallMs - end(calls[0]) >= 395);
  });

  await t.test("calls that never ran are failed, of no length, and no mutation", async () => {
    pi.onDialog = () => false;
    const { calls } = await run([[bash("rm a # ask"), { name: "made_up_by_the_model" }, { name: "write" }]]);
    assert.deepEqual(
      calls.map(({ toolName, isError, durationMs, mutates }) => [toolName, isError, durationMs, mutates]),
      [
        ["bash", true, 0, false],
        ["other", true, 0, false],
        ["write", true, 0, false],
      ],
    );
  });

  await t.test("the input that counts is the one that a hook left", async () => {
    const { calls } = await run([bash("rm a # rewrite")]);
    assert.deepEqual([calls[0].program, calls[0].mutates], ["ls", false]);
  });

  await t.test("a tool's name is lower-cased, and its hint is believed", async () => {
    const { calls } = await run([{ name: "Frobnicate" }]);
    assert.deepEqual([calls[0].toolName, calls[0].mutates], ["frobnicate", false]);
  });

  await t.test("the team's commands reach the classifier", async () => {
    const { calls } = await run([bash("./qa"), bash("uptime2")]);
    assert.deepEqual(
      calls.map(({ operation, mutates }) => [operation, mutates]),
      [
        ["test-full", false],
        ["read", false],
      ],
    );
  });

  await t.test("Pi's status line tells a timeout, and a grep with no match is an error", async () => {
    const timeout = { name: "bash", args: { command: "seq 5000; sleep 30", timeout: 1 } };
    const { calls, findings } = await run([timeout, bash("grep zzz a")]);
    assert.deepEqual(
      findings.map(({ code, callSequences }) => [code, callSequences]),
      [["call.timeout", [1]]],
    );
    assert.deepEqual([calls[1].operation, calls[1].resultKind], ["search", "error"]);
  });
});

test("an earlier hook's dialog, after the tool has returned, is the user's time and not the tool's", async (t) => {
  const { run } = await start(t, { before: [helper("ask-afterwards")], onDialog: () => sleep(2_000, true) });
  const { calls, durations, userWaitMs } = await run([{ name: "slow" }, bash("sleep 0.5")]);
  assert.deepEqual(
    calls.map(({ durationMs }) => durationMs),
    durations,
  );
  assert.ok(userWaitMs >= 3_990);
});

test("nested calls count once", async (t) => {
  const { run } = await start(t, { args: ["--tools", "bash,read,codemode"] });
  const codemode = (code) => ({ name: "codemode", args: { code } });

  const both = 'await Promise.all([tools.bash({command: "sleep 0.6"}), tools.bash({command: "sleep 0.5"})])';
  const { calls, durations, toolWallMs, toolCallMs } = await run([codemode(both)]);
  assert.deepEqual(
    calls.map(({ toolName }) => toolName),
    ["codemode", "bash", "bash"],
  );
  assert.deepEqual([calls[1].durationMs, calls[2].durationMs], durations.slice(1));
  assert.ok(calls[0].durationMs <= durations[0] - 595);
  assert.equal(calls[0].mutates, false);
  assert.equal(toolWallMs, durations[0]);
  assert.equal(toolCallMs, calls[0].durationMs + durations[1] + durations[2]);

  const orphaned = await run([
    codemode('tools.bash({command: "sleep 30"}); await tools.bash({command: "sleep 0.2"})'),
  ]);
  assert.deepEqual(
    orphaned.calls.map(({ isError }) => isError),
    [false, true, false],
  );
});

test("runs", async (t) => {
  const settings = { retry: { baseDelayMs: 700, maxRetries: 1 } };
  const { scratch, pi, nextTrace } = await start(t, { settings, config: { maxCallsPerTask: 10 } });
  const { model } = scratch;
  async function interrupt(event, ...commands) {
    const since = pi.events.length;
    await pi.send({ type: "prompt", message: "Go" });
    await pi.waitFor(event, since);
    for (const command of commands) await pi.send(command);
    await pi.waitFor("agent_settled", since);
    return nextTrace();
  }

  await t.test("a retry stays in its task", async () => {
    model.reply({ tools: [bash("true")] }, { status: 503 }, { tools: [bash("true")] }, "Done");
    await pi.prompt("Go");
    const { calls, outcome } = await nextTrace();
    assert.deepEqual([calls.length, outcome], [2, "completed"]);
  });

  await t.test("a run that fails is an error", async () => {
    model.reply({ status: 400 });
    await pi.prompt("Go");
    assert.equal((await nextTrace()).outcome, "error");
  });

  await t.test("an abort during a tool", async () => {
    model.reply({ tools: [bash("echo begun; sleep 30")] });
    const { calls, outcome } = await interrupt("tool_execution_update", { type: "abort" });
    assert.deepEqual([outcome, calls[0].isError], ["aborted", true]);
  });

  await t.test("an abort during a retry's backoff", async () => {
    model.reply({ status: 503 }, { hang: true });
    assert.equal((await interrupt("auto_retry_start", { type: "abort" })).outcome, "aborted");
    model.clear();
  });

  await t.test("steering and a follow-up stay in their task", async () => {
    const queued = Promise.withResolvers();
    model.reply(
      { tools: [bash("true")] },
      { text: "One", after: queued.promise },
      "Two",
      { tools: [bash("true")] },
      "Done",
    );
    const trace = interrupt(
      "tool_execution_end",
      { type: "steer", message: "Left" },
      { type: "follow_up", message: "More" },
    );
    await pi.waitFor(({ command }) => command === "follow_up");
    queued.resolve();
    assert.equal((await trace).calls.length, 2);
    model.clear();
  });

  await t.test("a custom message starts a task", async () => {
    model.reply({ tools: [bash("true")] }, "Done");
    await pi.prompt("/wake");
    assert.equal((await nextTrace()).calls.length, 1);
  });

  await t.test("calls past the limit keep their time, and are counted", async () => {
    const durations = durationsIn(await pi.task([Array.from({ length: 12 }, () => bash("true"))]));
    const { calls, droppedCallCount, toolCallMs } = await nextTrace();
    assert.deepEqual([calls.length, droppedCallCount], [10, 2]);
    assert.equal(
      toolCallMs,
      durations.reduce((sum, ms) => sum + ms),
    );
    assert.match(await pi.tooltime("status"), /Tasks: 7;.* calls dropped: 2/);
  });
});
