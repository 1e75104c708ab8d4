// Checks against outside data, which is not part of the project.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { analyzeTraces, createTaskRecorder, readTraces } from "pi-tooltime/lab";

const data = resolve(import.meta.dirname, "../../shared/data");
const read = (path) => readFileSync(join(data, path), "utf8");
const lines = (path) =>
  read(path)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const traces = (path) => Array.fromAsync(readTraces(join(data, path), { onWarning() {} }));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test("the labelled commands are classified as labelled", (t) => {
  process.env.HOME = "/home/user";
  const cases = lines("commands.jsonl").map((label) => {
    const task = createTaskRecorder({ sessionId: "check", cwd: "/work/project" });
    task.record({ type: "start", callId: "call", toolName: "bash", input: { command: label.command } });
    return { label, call: task.finish().calls[0] };
  });
  const searches = cases.filter(({ label }) => label.operation === "search");
  for (const [field, among] of [
    ["operation", cases],
    ["mutates", cases],
    ["scope", searches],
  ]) {
    const wrong = among.filter(({ label, call }) => label[field] !== call[field]);
    t.diagnostic(`${field}: ${among.length - wrong.length} of ${among.length}`);
    for (const { label, call } of wrong)
      t.diagnostic(`  ${call[field]}, not ${label[field]}: ${JSON.stringify(label.command)}`);
    assert.ok(among.length > 0 && wrong.length <= among.length * 0.03, field);
  }
  assert.deepEqual(
    cases.filter(({ label, call }) => label.mutates && !call.mutates),
    [],
  );
});

/** The known length of this log takes for work the 28 minutes between a result and the next request. */
const SET_ASIDE_MS = { "ts-monorepo-4.jsonl": 1_688_001 };

for (const expected of JSON.parse(read("pi-real/expected.json"))) {
  test(`${expected.file} has its known totals`, async (t) => {
    const analysis = analyzeTraces(await traces(join("pi-real", expected.file)));
    assert.equal(analysis.setAsideMs, SET_ASIDE_MS[expected.file] ?? 0);
    const actual = { ...analysis, taskWallMs: analysis.taskWallMs + analysis.setAsideMs };
    const error = (field) => Math.abs(actual[field] / expected[field] - 1);
    t.diagnostic(
      `tool wall off by ${error("toolWallMs").toFixed(4)}, task wall by ${error("taskWallMs").toFixed(4)}`,
    );
    for (const field of ["callCount", "failureCount", "userWaitMs"])
      assert.equal(analysis[field], expected[field]);
    assert.ok(error("toolWallMs") <= 0.02);
    assert.ok(error("taskWallMs") <= 0.1);
  });

  test(`${expected.file} has its known turns, tokens and cost`, async (t) => {
    const analysis = analyzeTraces(await traces(join("pi-real", expected.file)));
    const { turnCount, modelWallMs, usage, listPricedUsd } = analysis;
    // The known cost is the log's own. Where that is zero, the price list stands in.
    const actual = { turnCount, modelWallMs, ...usage, costUsd: (usage.costUsd ?? 0) - listPricedUsd };
    const limits = { turnCount: 0.01, modelWallMs: 0.03, outputTokens: 0.03, costUsd: 0.02 };
    for (const [field, limit] of Object.entries(limits)) {
      t.diagnostic(`${field}: ${actual[field]}, against ${expected[field]}`);
      assert.ok(Math.abs(actual[field] - expected[field]) <= limit * expected[field], field);
    }
  });
}

test("at least 85% of real shell time has a named program", async (t) => {
  const { programs } = analyzeTraces(await traces("pi-real"));
  const named = programs.filter(({ program }) => program !== "other");
  const share = sum(named.map(({ callMs }) => callMs)) / sum(programs.map(({ callMs }) => callMs));
  t.diagnostic(share.toFixed(4));
  assert.ok(share >= 0.85);
});

test("all of the original's traces open, with their calls and findings", async () => {
  const sizes = (list) => list.map(({ taskId, calls, findings }) => [taskId, calls.length, findings.length]);
  const opened = await traces("original-traces.jsonl");
  assert.equal(opened.length, 22);
  assert.deepEqual(sizes(opened), sizes(lines("original-traces.jsonl")));
});
