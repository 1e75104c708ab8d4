import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { analyzeTraces, readTraces } from "pi-tooltime/lab";
import { SESSIONS } from "../../examples/sample/script.js";
import { sample } from "../compare/support.js";

test("the sample holds its script's tasks, and what a report should show", async () => {
  const tasks = Object.values(SESSIONS).flat();
  const analysis = analyzeTraces(await Array.fromAsync(readTraces(sample, { onWarning: assert.fail })));
  assert.equal(analysis.taskCount, tasks.length);
  assert.equal(analysis.callCount, tasks.flatMap(({ turns }) => turns.flat()).length);
  const codes = analysis.findings.map(({ code }) => code).sort();
  assert.deepEqual(codes, [
    "call.timeout",
    "edit.failed",
    "edit.one-at-a-time",
    "rerun.refiltered",
    "test.full-suite-loop",
  ]);
  assert.ok(analysis.userWaitMs > 0 && analysis.toolCallMs > analysis.toolWallMs);
});

test("the sample is small, and names no folder but its made-up one", () => {
  const text = globSync(join(sample, "*.jsonl"))
    .map((file) => readFileSync(file, "utf8"))
    .join("");
  assert.ok(Buffer.byteLength(text) < 150_000);
  assert.deepEqual(
    new Set(text.match(/(?<=["\s]|\\n|file:\/\/)(\/[\w.-]+){2,}/g)),
    new Set(["/home/dev/invoices"]),
  );
});
