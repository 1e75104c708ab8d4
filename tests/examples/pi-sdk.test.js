import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { TASKS } from "../../examples/pi-sdk/tasks.js";
import { createScratch, packageRoot, parseJsonLines } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";

function runExample(scratch, model) {
  const { cwd, env } = scratch.command();
  return promisify(execFile)(process.execPath, [join(packageRoot, "examples/pi-sdk/run.js"), model], {
    cwd,
    env,
  });
}

test("the Pi SDK harness runs each task in both modes, alternating, in fresh folders", async (t) => {
  // An installed Tooltime in Coach Mode must not reach the baseline.
  const scratch = await createScratch(t, { settings: { packages: [packageRoot] } });
  scratch.write("agent/tooltime.json", { mode: "coach" });
  const log = join(scratch.root, "folders.txt");
  // The model solves the first task, and no other.
  const command = `pwd >> ${log}; echo 'module.exports = (a, b) => a + b' > add.cjs`;
  for (let run = 0; run < TASKS.length * 2; run++) scratch.model.reply({ tools: [bash(command)] }, "Done.");
  const { stdout } = await runExample(scratch, "scripted/model");

  const firstRequests = scratch.model.requests.filter((_, index) => index % 2 === 0);
  assert.equal(
    firstRequests.map((body) => (body.includes("Tool economy:") ? "C" : "A")).join(""),
    "ACCAACCAACCA",
  );
  const folders = new Set(readFileSync(log, "utf8").trim().split("\n"));
  assert.equal(folders.size, 12);
  assert.deepEqual([...folders].filter(existsSync), []);

  for (const mode of ["analytics", "coach"]) {
    const traces = parseJsonLines(
      readFileSync(join(scratch.project, `tooltime-results/${mode}.jsonl`), "utf8"),
    );
    assert.deepEqual(
      traces.map((trace) => [
        trace.caseId,
        trace.mode,
        trace.calls.length,
        trace.score,
        "policyVersion" in trace,
      ]),
      TASKS.map(({ id }) => [id, mode, 1, id === "add" ? 1 : 0, mode === "coach"]),
    );
  }
  assert.match(stdout, /paired by task · 6 pairs[\s\S]*Score +0\.17 +0\.17[\s\S]*95% interval/);
});

test("it says what to do about an unknown model", async (t) => {
  await assert.rejects(runExample(await createScratch(t), "scripted/other"), {
    code: 2,
    stderr: /PROVIDER\/MODEL/,
  });
});
