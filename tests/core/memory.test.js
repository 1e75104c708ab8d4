import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { packageRoot } from "../support/pi.js";

const program = (isFinished) => `
  import { setImmediate as tick } from "node:timers/promises";
  import { createTaskRecorder } from "pi-tooltime";
  async function memoryAfter(recorders) {
    for (let count = 1; count <= recorders; count++) {
      const task = createTaskRecorder({ sessionId: "s" });
      task.record({ type: "start", callId: "a", toolName: "write", input: { content: "x".repeat(2000) } });
      if (${isFinished}) task.finish();
      if (count % 1000 === 0) await tick();
    }
    return process.memoryUsage.rss();
  }
  const warm = await memoryAfter(50_000);
  console.log((await memoryAfter(100_000)) - warm);
`;

for (const isFinished of [true, false]) {
  test(`100,000 ${isFinished ? "finished" : "abandoned"} recorders leave memory flat`, (t) => {
    const growth = execFileSync(process.execPath, ["--input-type=module", "-e", program(isFinished)], {
      cwd: packageRoot,
    });
    t.diagnostic(`${Math.round(Number(growth) / 1e6)} MB`);
    // Were they kept, their inputs alone would take 200 MB.
    assert.ok(Number(growth) < 40e6);
  });
}
