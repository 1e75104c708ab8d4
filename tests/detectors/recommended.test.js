// The recommended sets on whole session files, and what Coach Mode makes of their findings.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as lab from "pi-tooltime/lab";
import { fixture, scratchFolder } from "../support/cli.js";
import { jsonLines, recordTask, START, shell } from "../support/tasks.js";
import { MIXED, NOT_FOUND, session } from "./sessions.js";

const tracesOf = (path) => Array.fromAsync(lab.readTraces(path));
const promoted = ({ rules }) => rules.filter(({ source }) => source === "observed").map(({ id }) => id);

// Each finding is its code, its calls, and its time in tools and in the model.
for (const [name, expected] of Object.entries({
  "stall-in-batch": [["call.stalled", [1, 2], 286_000, undefined]],
  "slow-search-batch": [["search.slow", [1, 2, 3], 252_000, undefined]],
  "refilter-short": [["rerun.refiltered", [2, 3], 9_000, 4_000]],
  "refilter-head-first": [["rerun.refiltered", [2], 30_000, 2_000]],
  "failed-edits": [1, 3, 5, 7, 9].map((call) => ["edit.failed", [call], 10, call < 9 ? 20_000 : 10_000]),
  "exit-124": [["call.timeout", [1], 300_000, undefined]],
  "mcp-timeout": [["call.timeout", [1], 60_000, undefined]],
  "codemode-timeout": [["call.timeout", [1], 60_000, undefined]],
  "lint-then-suite": [["test.full-suite-loop", [4, 6], 200_000, undefined]],
})) {
  test(`the findings of ${name}`, async () => {
    const [{ findings }] = await tracesOf(fixture(`cases/${name}.jsonl`));
    assert.deepEqual(
      findings.map((it) => [it.code, it.callSequences, it.suspectedWasteMs, it.modelWasteMs]),
      expected,
    );
  });
}

test("a test fails, an edit, it passes: no finding", async (t) => {
  const failure = { text: "1 failed\n\nCommand exited with code 1", isError: true };
  const steps = [
    ["a", "bash", { command: "npm test" }, 60_000, failure],
    ["b", "edit", { path: "a.ts" }, 10],
    ["c", "bash", { command: "npm test" }, 60_000],
  ];
  const [trace] = await tracesOf(scratchFolder(t).write("a.jsonl", session(steps)));
  assert.deepEqual([trace.calls.length, trace.findings], [3, []]);
});

test("model time alone promotes a rule, and an overhead never does", (t) => {
  const { write, json } = scratchFolder(t);
  const steps = [
    ["miss", "edit", { path: "a.ts" }, 0, NOT_FOUND],
    ["look", "read", { path: "a.ts" }, 0],
    ["hooked", "edit", { path: "a.ts" }, 30_000],
    ["again", "edit", { path: "b.ts" }, 30_000],
  ];
  const files = [1, 2, 3].map((day) =>
    write(`${day}.jsonl`, session(steps, { id: `s${day}`, at: START + day * 86_400_000 })),
  );
  const guidance = json(["prompt", ...files]);
  assert.deepEqual(promoted(guidance), ["reread-before-edit"]);
  assert.equal(guidance.standings[0].totalWasteMs, 30_000);
  assert.deepEqual(
    json(["report", ...files]).overheads.map(({ code, totalMs }) => [code, totalMs]),
    [["tool.slow-hook", 180_000]],
  );
  assert.deepEqual(promoted(json(["prompt", ...files.slice(1)])), []);
});

test("findings that were recorded under a set's old version promote nothing under its new one", (t) => {
  const { write, json, run } = scratchFolder(t);
  const calls = [shell("find / -name x", 40_000)];
  const stored = (name, options) =>
    write(name, jsonLines([1, 2, 3].map(() => recordTask(calls, { api: lab, ...options }))));
  const old = stored("old.jsonl", { detectorSets: "core@1" });
  assert.deepEqual(promoted(json(["prompt", old])), []);
  assert.match(run(["prompt", old]).stdout, /Not counted: 3 findings recorded under other/);
  assert.deepEqual(promoted(json(["prompt", old, "--sets", "core@1,shell@2"])), ["target-first"]);
  assert.deepEqual(promoted(json(["prompt", stored("new.jsonl")])), ["target-first"]);
});

test("with no options, lab's guidance from the command line's traces is the command line's", async (t) => {
  const { write, json, run } = scratchFolder(t);
  const files = [1, 2, 3].map((day) =>
    write(`${day}.jsonl`, session(MIXED, { id: `s${day}`, at: START + day * 86_400_000 })),
  );
  const traces = await tracesOf(write("traces.jsonl", run(["traces", ...files]).stdout));
  const { standings, ...guidance } = json(["prompt", ...files]);
  assert.deepEqual(promoted(guidance), ["capture-once", "target-first"]);
  assert.deepEqual(lab.buildGuidance(lab.analyzeTraces(traces)), guidance);
});

test("the variable may name a removed set, whose successor then runs", (t) => {
  const { write, run } = scratchFolder(t);
  const env = { PI_TOOLTIME_DETECTOR_SETS: "core@1,shell@1" };
  const { stdout, stderr } = run(["traces", write("a.jsonl", session(MIXED))], { env });
  assert.deepEqual(JSON.parse(stdout).detectorSets, ["core@1", "shell@2"]);
  assert.match(
    stderr,
    /^pi-tooltime: PI_TOOLTIME_DETECTOR_SETS names shell@1, .* shell@2 runs in its place\n$/,
  );
});

test("a long task is never charged more than it lasted", async (t) => {
  const steps = Array.from({ length: 3_000 }, (_, at) =>
    at % 7 < 4
      ? [`c${at}`, "edit", { path: "a.ts" }, 10, at % 7 === 0 ? NOT_FOUND : undefined]
      : [`c${at}`, "bash", { command: `npm test | tail -${at}` }, 3_000],
  );
  const [trace] = await tracesOf(scratchFolder(t).write("a.jsonl", session(steps)));
  const sum = (field) => trace.findings.reduce((total, finding) => total + (finding[field] ?? 0), 0);
  assert.ok(trace.modelWasteMs > 0 && sum("modelWasteMs") <= trace.modelWallMs);
  assert.ok(trace.suspectedWasteMs > 0 && sum("suspectedWasteMs") <= trace.toolWallMs);
});
