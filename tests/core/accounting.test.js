// How a task's time is counted, priced and shown, on sessions whose right values are known.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as lab from "pi-tooltime/lab";
import { fixture, scratchFolder } from "../support/cli.js";
import { Script } from "../support/session-script.js";
import { recordTask, shell } from "../support/tasks.js";

const read = (path, options) => Array.fromAsync(lab.readTraces(path, options));
const ofCase = async (name) => (await read(fixture(`cases/${name}.jsonl`)))[0];
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test("past the cap every call is counted and judged, and flagged calls are kept first", async (t) => {
  const script = new Script().user();
  for (let file = 0; file < 520; file++) script.call("read", { path: `${file}.js` }, 1);
  for (let run = 0; run < 3; run++)
    script.call("bash", { command: "npm test" }, 30_000, {
      text: "FAIL\n\nCommand exited with code 1",
      isError: true,
    });
  script.call("bash", { command: "make" }, 2_000, { text: "Command exited with code 127", isError: true });
  const file = scratchFolder(t).write("session.jsonl", script.answer().text());
  const [[capped], [whole]] = [await read(file), await read(file, { maxCallsPerTask: 5_000 })];

  assert.deepEqual(
    [capped.calls.length, capped.droppedCallCount, capped.turns.length, capped.turnCount],
    [500, 24, 500, 525],
  );
  assert.deepEqual(capped.findings, whole.findings);
  // The two reruns of the suite, and the call of a program that is missing.
  assert.equal(capped.suspectedWasteMs, 62_000);
  const totals = (trace) => {
    const { callCount, failureCount, tools, programs, findings, modelWallMs, turnCount } = lab.analyzeTraces([
      trace,
    ]);
    return { callCount, failureCount, tools, programs, findings, modelWallMs, turnCount };
  };
  assert.deepEqual(totals(capped), totals(whole));
  assert.equal(totals(capped).failureCount, 4);
});

test("with more flagged calls than room, the findings keep their whole time", async (t) => {
  const script = new Script().user();
  for (let run = 0; run < 1_200; run++)
    script.call("bash", { command: `./job ${run}` }, 1_000, {
      text: "Command timed out after 1 seconds",
      isError: true,
    });
  const [trace] = await read(scratchFolder(t).write("session.jsonl", script.answer().text()), {
    maxCallsPerTask: 10,
  });
  assert.deepEqual(
    [trace.calls.length, trace.suspectedWasteMs, sum(trace.findings.map((it) => it.suspectedWasteMs))],
    [10, 1_200_000, 1_200_000],
  );
  assert.deepEqual(lab.decodeTaskTrace(trace).warnings, []);
});

test("past the cap a subagent's call is kept, so that its child is still known", async (t) => {
  const script = new Script().user();
  for (let file = 0; file < 20; file++) script.call("read", { path: `${file}.js` }, 1);
  const file = scratchFolder(t).write("session.jsonl", script.call("spawn_pi", {}, 9_000).answer().text());
  assert.equal((await read(file, { maxCallsPerTask: 10 }))[0].calls.at(-1).program, "subagent");
});

test("wrappers and other shell tools don't hide what ran", async () => {
  for (const name of ["rtk-prefix", "exec-tool", "exec-command-tool", "powershell"]) {
    const { calls } = await ofCase(name);
    assert.equal(calls.filter(({ program }) => program === "cargo test").length, 3, name);
  }
  const { calls, findings } = await ofCase("mcp-proxy");
  assert.equal(calls[0].toolName, "postgres_query");
  assert.deepEqual(
    calls.map(({ family, operation, mutates }) => [family, operation, mutates]),
    Array(2).fill(["database", "query", false]),
  );
  assert.deepEqual(
    findings.map(({ code }) => code),
    ["repeat.expensive-identical"],
  );
});

test("the mcp proxy's arguments may be an object or JSON text, and writing SQL mutates", () => {
  const mutates = (args) =>
    recordTask([{ toolName: "mcp", input: { tool: "postgres_query", args } }], { api: lab }).calls[0].mutates;
  const [select, drop] = [
    { sql: "select 1", limit: [1, { a: null }] },
    { a: [{ b: "}" }], sql: "drop table a" },
  ];
  assert.deepEqual([select, JSON.stringify(select), drop, JSON.stringify(drop)].map(mutates), [
    false,
    false,
    true,
    true,
  ]);
});

test("a server's question is tool time, and a plan review is the user's", async () => {
  const times = ({ toolWallMs, userWaitMs }) => [toolWallMs, userWaitMs];
  assert.deepEqual(times(await ofCase("mcp-ask-question")), [15_000, 0]);
  assert.deepEqual(times(await ofCase("plan-review")), [20_000, 1_800_000]);
});

test("a failure's cause comes from the agent's own words, and not from a command's output", () => {
  const cause = (toolName, result, input = {}, ms = 100) =>
    recordTask([{ toolName, input, result, isError: true, ms }], { api: lab }).calls[0].failure;
  for (const [expected, ...call] of [
    ["text-not-found", "edit", "Could not find edits[1] in a.js. The oldText must match exactly."],
    ["text-not-unique", "edit", "Found 2 occurrences of the text in a.js. The text must be unique."],
    ["no-change", "edit", "No changes made to a.js. The replacements produced identical content."],
    ["invalid-input", "edit", 'Validation failed for tool "edit":\n  - path: must be string'],
    ["path-missing", "read", "ENOENT: no such file or directory, access 'a.js'"],
    ["program-missing", "bash", "rg: command not found\n\nCommand exited with code 127"],
    ["exit", "bash", "ENOENT: no such file\n\nCommand exited with code 1"],
    ["timeout", "bash", "Command exited with code 124", { command: "timeout 9 make" }, 9_000],
    ["exit", "bash", "Command exited with code 124", { command: "timeout 9 make" }, 100],
    ["timeout", "mcp__docs__search", "MCP request timed out after 60000ms"],
    ["aborted", "bash", "Command aborted"],
    ["other", "web_search", "Service unavailable"],
  ]) {
    assert.equal(cause(...call), expected, call[1]);
  }
});

test("two long results that differ only in the middle are the same to every front end", async (t) => {
  const results = ["a", "b"].map(
    (middle) => `${"é😀".repeat(1_500)}${middle}${"\n".repeat(900)}${"y".repeat(4_000)}`,
  );
  const script = new Script().user();
  for (const text of results) script.call("bash", { command: "curl localhost" }, 3_000, { text });
  const [replayed] = await read(scratchFolder(t).write("session.jsonl", script.answer().text()), {
    detectorSets: "core@2",
  });
  const recorded = recordTask(
    results.map((result) => shell("curl localhost", 3_000, { result })),
    { api: lab, detectorSets: "core@2" },
  );
  assert.deepEqual([replayed.suspectedWasteMs, recorded.suspectedWasteMs], [3_000, 3_000]);
});

test("a subagent beside its parent adds calls but no wall time, in any order", async () => {
  const traces = await read(fixture("cases/subagent"));
  for (const list of [traces, traces.toReversed()]) {
    const { taskWallMs, toolWallMs, programs } = lab.analyzeTraces(list);
    assert.deepEqual([taskWallMs, toolWallMs], [66_000, 64_000]);
    assert.ok(programs.some(({ program }) => program === "npm test"));
  }
  const child = traces.find(({ subagent }) => subagent);
  assert.equal(lab.analyzeTraces([child]).taskWallMs, child.taskWallMs);
});

test("a child's usage counts once, whether or not its parent's tool result reports it", async () => {
  const traces = await read(fixture("cases/subagent"));
  const usage = (outputTokens) => ({
    inputTokens: 10 * outputTokens,
    outputTokens,
    costUsd: outputTokens / 100,
  });
  const using = (trace, inTurns, inAll) => ({
    ...trace,
    turns: trace.turns.map((turn, place) => ({ ...turn, usage: place === 0 ? usage(inTurns) : undefined })),
    usage: usage(inAll),
  });
  const [parent, child] = [undefined, true].map((subagent) =>
    traces.find((trace) => trace.subagent === subagent),
  );
  for (const reported of [0, 30]) {
    const family = [using(child, 30, 30), using(parent, 20, 20 + reported)];
    for (const list of [family, family.toReversed()])
      assert.deepEqual(lab.analyzeTraces(list).usage, usage(50));
  }
});

/** A task whose turns take 1.5 s and 20 ms a token, but for one that stalls. */
function steadyTask(turnCount) {
  const clock = { ms: 0, monotonicNow: () => clock.ms, wallNow: () => new Date(clock.ms) };
  const task = lab.createTaskRecorder({ sessionId: "s", clock });
  for (let turn = 1; turn <= turnCount; turn++) {
    task.record({ type: "turn-start" });
    clock.ms += 1_500 + 20 * 100 * turn + (turn === 3 ? 300_000 : 0);
    task.record({
      type: "turn-finish",
      model: turn % 2 ? "odd" : "even",
      usage: { outputTokens: 100 * turn, reasoningTokens: 25 * turn },
    });
  }
  return task.finish();
}

test("the round trip is a robust line's intercept, or at most 2 s with few turns", () => {
  const { modelParts, modelWallMs, models } = lab.analyzeTraces([steadyTask(9)]);
  assert.deepEqual(
    [modelParts.roundTripMs, modelParts.thinkingMs],
    [9 * 1_500, (modelWallMs - 9 * 1_500) / 4],
  );
  assert.equal(sum(Object.values(modelParts)), modelWallMs);
  assert.deepEqual(
    models.map(({ model, turnCount, medianTurnMs }) => [model, turnCount, medianTurnMs]),
    [
      ["odd", 5, 15_500],
      ["even", 4, 9_500],
    ],
  );
  assert.equal(lab.analyzeTraces([steadyTask(7)]).modelParts.roundTripMs, 7 * 2_000);
});

test("a report's shares add up, and it says which tasks have no turns", (t) => {
  const { run } = scratchFolder(t);
  const { stdout } = run(["report", fixture("sessions"), fixture("stored/traces-v1.jsonl")], {
    env: { COLUMNS: "80" },
  });
  const shares = (heading, indent) => {
    const section = stdout.split("\n\n").find((text) => text.startsWith(heading));
    const rows = section.matchAll(new RegExp(`^ {${indent}}(\\S.*?) {2,}\\S.*? +(<1|\\d+)%`, "gm"));
    return Object.fromEntries(rows.map(([, label, share]) => [label, Number(share.replace("<1", "0"))]));
  };
  const total = (heading, indent) => sum(Object.values(shares(heading, indent)));
  for (const heading of ["Where the money", "By model", "Where the time"])
    assert.equal(total(heading, 2), 100);
  assert.equal(total("Where the time", 4), shares("Where the time", 2).Tools);
  assert.match(stdout.replace(/\s+/g, " "), /\d+ tasks have no turns/);
});

test("a log with no usage gives a report that lacks tokens and money", (t) => {
  const { run, json } = scratchFolder(t);
  assert.doesNotMatch(run(["report", fixture("cases/plan-review.jsonl")]).stdout, /token|\$|cost/);
  assert.equal(json(["report", fixture("cases/plan-review.jsonl")]).usage, undefined);
});
