// How Pi's session files are read.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeTaskTrace, readTraces } from "pi-tooltime/lab";
import { fixture, scratchFolder } from "../support/cli.js";
import { Script } from "../support/session-script.js";
import { jsonLines, START } from "../support/tasks.js";

const HOUR = 3_600_000;
const run = (id, command = "make") => [id, "bash", { command }];
const spans = ({ calls }) =>
  calls.map(
    (call) =>
      `${call.startOffsetMs}+${call.durationMs}${call.estimated ? "~" : ""}${call.isError ? "!" : ""}`,
  );
const lengths = (traces) => traces.map(({ taskWallMs }) => taskWallMs);

async function read(paths, options) {
  const traces = await Array.fromAsync(readTraces(paths, options));
  for (const trace of traces) assert.deepEqual(decodeTaskTrace(trace).warnings, []);
  return traces;
}

function replay(t, ...scripts) {
  const folder = scratchFolder(t);
  return read(scripts.map((script, index) => folder.write(`${index}.jsonl`, script.text?.() ?? script)));
}

test("sessions that real Pi wrote give their true tasks and stored timings", async () => {
  // Each task: its outcome, its tool wall, the user's time, and each call's duration.
  const expected = {
    basic: [
      "completed 1542 0: 1031 511",
      "completed 2013 0: 2013 516 1019",
      "completed 1830 0: 1017 501 312",
    ],
    "dialog-blocked": [
      "completed 517 0: 211 517 120",
      "completed 115 2002: 0 0 0 14 115 0 0 0",
      "completed 20 0: 0 20",
    ],
    "codemode-mcp": [
      "completed 405 0: 405 0",
      "completed 3293 0: 0 1033 538 407 321 405 1 1216",
      "completed 742 0: 1 315 208 0 218",
    ],
    "abort-retry-steer": [
      "aborted 1014 0: 1014",
      "aborted 0 0: ",
      "completed 317 0: 317",
      "error 0 0: ",
      "error 0 0: ",
      "completed 1437 0: 1025 412",
      "completed 211 0: 211",
      "completed 0 0: ",
    ],
    sigterm: ["aborted 305 0: 305"],
    sigkill: ["aborted 0 0: 0 0"],
    "old-1.0.3": ["completed 1173 0: 326 327 520"],
  };
  for (const [name, tasks] of Object.entries(expected)) {
    const told = (trace) =>
      `${trace.outcome} ${trace.toolWallMs} ${trace.userWaitMs}: ${trace.calls.map((call) => call.durationMs).join(" ")}`;
    assert.deepEqual((await read(fixture(`sessions/${name}.jsonl`))).map(told), tasks, name);
  }
  assert.equal((await read(fixture("sessions"))).length, Object.values(expected).flat().length);
});

test("a task ends at its last response or result, so an idle night is billed to nobody", async (t) => {
  const script = new Script().user().bash("make", 1_000).answer({ ms: 500 });
  script
    .wait(9 * HOUR)
    .entry("model_change")
    .user()
    .asks([run("a")], { ms: 200 });
  script
    .wait(9 * HOUR)
    .user()
    .bash("make", 300)
    .wait(9 * HOUR)
    .answer({ ms: 70 });
  const traces = await replay(t, script.wait(HOUR).user("Never answered"));
  assert.deepEqual(lengths(traces), [1_500, 200, 300, 70]);
  assert.deepEqual(traces.map(spans), [["0+1000"], ["200+0!"], ["0+300"], []]);
});

test("queued messages, retries and a long compaction stay in their task", async (t) => {
  const script = new Script().user().bash("make", 1_000).user("Steer", { ago: 400 }).answer({ ms: 100 });
  script.user("Follow up", { ago: 50 }).answer({ stopReason: "error" }).wait(8_000).bash("make", 900);
  script.wait(600_000).entry("compaction").answer();
  assert.deepEqual(
    (await replay(t, script)).map(({ taskWallMs, outcome }) => [taskWallMs, outcome]),
    [[610_000, "completed"]],
  );
});

test("an entry written after a prompt was stamped doesn't make the prompt a queued one", async (t) => {
  const script = new Script().user().answer({ ms: 10 }).wait(5_000).entry("custom").entry("compaction");
  assert.deepEqual(lengths(await replay(t, script.user("Next", { ago: 4 }).answer({ ms: 20 }))), [10, 24]);
});

test("a custom message that is answered starts a task, and so does a response with no prompt", async (t) => {
  const script = new Script().user().answer({ ms: 10 });
  script.wait(HOUR).entry("custom_message").wait(5).answer({ ms: 20 });
  script.wait(HOUR).entry("custom_message").wait(HOUR).answer({ ms: 30 });
  assert.deepEqual(lengths(await replay(t, script)), [10, 25, 30]);
});

test("calls count on every branch, ids can recur, and an orphan result is no call", async (t) => {
  const script = new Script().user().bash("make", 10).bash("make", 20).result("orphan", 5_000).answer();
  script.entry("branch_summary", { parentId: "e1" }).wait(9).user().bash("make", 30);
  assert.deepEqual((await replay(t, script)).map(spans), [["0+10", "10+20"], ["0+30"]]);
});

test("with durationMs, neither thinking nor an approval is tool time", async (t) => {
  const script = new Script()
    .user()
    .asks([run("a"), run("b")], { ms: 7_000 })
    .wait(60_500)
    .result("a", 200)
    .result("b", 500);
  script
    .asks([run("a"), run("b")])
    .wait(300)
    .result("a", 300)
    .wait(400)
    .result("b", 400);
  assert.deepEqual(spans((await replay(t, script))[0]), ["67000+200", "67000+500", "67500+300", "67800+400"]);
});

test("in older files a batch starts when the model has finished, and is shared out", async (t) => {
  const look = ["r", "read", { path: "a" }];
  const script = new Script({ isTimed: false }).user();
  script
    .asks([look, run("a")], { ms: 7_000 })
    .wait(900)
    .result("r")
    .wait(20)
    .result("a");
  script
    .asks([run("a", "find /"), look, run("b", "find /")])
    .wait(9_000)
    .result("a")
    .result("r")
    .result("b");
  script
    .asks([run("a"), run("b")])
    .wait(100)
    .result("a")
    .wait(21)
    .result("b");
  const [trace] = await replay(t, script);
  assert.deepEqual(spans(trace), [
    "7000+0",
    "7000+920",
    "7920+4500~",
    "7920+0",
    "12420+4500~",
    "16920+100",
    "17020+21",
  ]);
  assert.deepEqual(trace.findings, []);
});

test("the oldest files, with no version and no ids, are read", async (t) => {
  const script = new Script({ isTimed: false })
    .user()
    .bash("make", 40)
    .answer()
    .wait(5)
    .user()
    .answer({ ms: 9 });
  const entries = script.entries.map(({ version, id, ...entry }) => entry);
  assert.deepEqual(lengths(await replay(t, jsonLines(entries), jsonLines(entries))), [40, 9]);
});

test("a question's time is the user's; a subagent's is tool time", async (t) => {
  const script = new Script().user();
  for (const name of ["Ask", "question", "questionnaire", "AskUserQuestion", "mcp__ui__ask_user"])
    script.call(name, {}, 1_000);
  const [trace] = await replay(t, script.call("subagent", {}, 30).call("task_list", {}, 4));
  assert.deepEqual(
    [trace.calls.length, trace.userWaitMs, trace.toolWallMs, trace.calls[5].program],
    [7, 5_000, 34, "subagent"],
  );
});

test("nested calls start with their parent, which is billed what they leave", async (t) => {
  const nested = (...durations) => ({
    nestedCalls: {
      calls: durations.map((durationMs) => ({
        name: "bash",
        arguments: { command: "find /" },
        status: "ok",
        durationMs,
      })),
    },
  });
  const script = new Script()
    .user()
    .call("codemode", {}, 1_000, nested(300, 200))
    .call("codemode", {}, 1_000, nested(900, 800));
  const [trace] = await replay(t, script);
  assert.deepEqual(spans(trace), ["0+500", "0+300~", "0+200~", "1000+0", "1000+900~", "1000+800~"]);
  assert.deepEqual([trace.toolWallMs, trace.toolCallMs, trace.findings], [2_000, 2_700, []]);
});

test("a forked task counts once: the longest copy, then the oldest session", async (t) => {
  const copy = (id, days) => {
    const script = new Script({ id, at: START + days * 24 * HOUR });
    script.now = START + 1;
    return script.user().bash("make", 10).answer().wait(9).user().bash("make", 20);
  };
  const forks = Array.from({ length: 35 }, (_, index) => copy(`fork-${index}`, 35 - index));
  forks[7].bash("make", 30);
  const stranger = new Script({ id: "stranger", at: START + HOUR }).user().bash("make", 10);
  const traces = await replay(t, ...forks, copy("parent", 0), stranger);
  assert.deepEqual(
    traces.map(({ sessionId, toolWallMs }) => [sessionId, toolWallMs]),
    [
      ["parent", 10],
      ["fork-7", 50],
      ["stranger", 10],
    ],
  );
});

test("a replayed trace is off, from a session, and has the same task id at every reading", (t) => {
  const folder = scratchFolder(t);
  const file = folder.write("a.jsonl", new Script({ id: "a.b" }).user("in the repo").bash("make", 1).text());
  const [first, second] = [folder.json(["traces", file]), folder.json(["traces", file])];
  assert.deepEqual(
    [first.mode, first.source, first.sessionId, first.intent],
    ["off", "pi-session", "a-b", "repository"],
  );
  assert.equal(first.taskId, second.taskId);
  assert.notEqual(first.calls[0].fingerprint, second.calls[0].fingerprint);
});

test("calls past maxCallsPerTask keep their time", async (t) => {
  const script = new Script().user();
  for (let count = 0; count < 12; count++) script.bash("make", 10);
  const [trace] = await read(scratchFolder(t).write("a.jsonl", script.text()), { maxCallsPerTask: 10 });
  assert.deepEqual([trace.calls.length, trace.droppedCallCount, trace.toolWallMs], [10, 2, 120]);
});

test("a custom message after a run that a tool ended, or that failed, starts a task", async (t) => {
  const script = new Script()
    .user()
    .bash("make", 10)
    .wait(12_000)
    .entry("custom_message")
    .answer({ ms: 20, stopReason: "error" });
  script.wait(240_000).entry("custom_message").bash("make", 30).wait(3).entry("custom_message").answer();
  assert.deepEqual(lengths(await replay(t, script)), [10, 20, 33]);
});

test("a compaction stays in its task, after the prompt or after a response that ran out of room", async (t) => {
  const script = new Script().user().wait(400_000).entry("compaction").answer({ stopReason: "length" });
  assert.deepEqual(lengths(await replay(t, script.wait(4_000).entry("compaction").answer())), [404_000]);
});

test("another session's header loses no result, and sessions joined end to end stay apart", async (t) => {
  const stray = new Script()
    .user()
    .asks([run("a")])
    .entry("session", { id: "stray" })
    .wait(100)
    .result("a", 100)
    .answer();
  const meanwhile = new Script({ id: "meanwhile", at: START + 50 }).user().bash("make", 7);
  const traces = await replay(t, stray.text() + meanwhile.text());
  assert.deepEqual(
    traces.map((trace) => [trace.sessionId, ...spans(trace)]),
    [
      ["session", "0+100"],
      ["meanwhile", "0+7"],
    ],
  );
});

test("a subagent adds its calls to its parent's report, and no time", async (t) => {
  const folder = scratchFolder(t);
  const told = (path) => {
    const { taskWallMs, toolWallMs, programs } = folder.json(["report", path]);
    return [taskWallMs, toolWallMs, programs.find(({ program }) => program === "npm test").callCount];
  };
  const family = fixture("cases/subagent");
  assert.deepEqual(told(family), [66_000, 64_000, 1]);
  assert.deepEqual(told(`${family}/2026-12-01_prnt`), [62_000, 60_000, 1], "alone, it has its own time");
  const childFirst = jsonLines((await read(family)).reverse());
  assert.deepEqual(told(folder.write("traces.jsonl", childFirst)), [66_000, 64_000, 1]);
});

test("a closed lid, an old Pi's Escape and a made-up tool leave no false mark on a trace", async (t) => {
  assert.ok(scratchFolder(t).json(["report", fixture("cases/laptop-sleep.jsonl")]).taskWallMs < 60_000);
  assert.equal((await read(fixture("cases/escape-as-error.jsonl")))[0].outcome, "aborted");
  const [{ calls }] = await read(fixture("cases/invented-tool.jsonl"));
  assert.deepEqual(
    calls.map(({ toolName }) => toolName),
    ["other", "other"],
  );
});

test("a call with more nested calls than Pi logs is warned of", (t) => {
  const { run, write } = scratchFolder(t);
  const warningsOn = (length) => {
    const calls = Array.from({ length }, (_, id) => ({
      id: `n${id}`,
      name: "read",
      status: "ok",
      durationMs: 1,
    }));
    const nestedCalls = { calls, complete: length < 256 };
    const script = new Script().user().call("codemode", {}, 900, { nestedCalls }).answer();
    return run(["report", write("a.jsonl", script.text())]).stderr;
  };
  assert.equal(warningsOn(255), "");
  assert.match(warningsOn(256), /a\.jsonl: Pi logs only the first 256 calls.*--stored/);
});

test("the advice offers Coach Mode only for rules that it would give", (t) => {
  const { run, write } = scratchFolder(t);
  const stepsAfter = (taskCount) => {
    const script = new Script();
    for (let count = 0; count < taskCount; count++) {
      script
        .wait(10_000)
        .user()
        .bash("npm test | tail", 40_000)
        .bash("npm test | grep FAIL", 40_000)
        .answer();
    }
    return run(["report", write("a.jsonl", script.text())]).stdout;
  };
  assert.match(stepsAfter(2), /1m 20s +Add to AGENTS\.md/);
  assert.match(stepsAfter(3), /2m 00s +Run \/tooltime mode coach/);
});
