// Checks the readers of Claude Code's and Codex's logs against outside data, which is not part of the project.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { analyzeTraces, readTraces } from "pi-tooltime/lab";

const data = resolve(import.meta.dirname, "../../shared/data/agent-logs");
const COUNTS = ["taskCount", "callCount", "failureCount", "turnCount", "outputTokens"];
const TIMES = ["taskWallMs", "toolWallMs", "userWaitMs"];

for (const folder of [data, join(data, "scripted")]) {
  for (const expected of JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"))) {
    test(`${expected.file} has its known totals`, async () => {
      const traces = await Array.fromAsync(
        readTraces(join(folder, expected.file), { onWarning: assert.fail }),
      );
      assert.deepEqual([...new Set(traces.map((trace) => trace.source))], [`${expected.agent}-session`]);
      const analysis = analyzeTraces(traces);
      assert.equal("costUsd" in analysis.usage, false);
      const actual = { ...analysis, ...analysis.usage };
      for (const field of [...COUNTS, ...TIMES]) {
        const limit = (COUNTS.includes(field) ? 0.02 : 0.05) * expected[field];
        const message = `${field} is ${actual[field]}, not ${expected[field]}`;
        assert.ok(Math.abs(actual[field] - expected[field]) <= limit, message);
      }
    });
  }
}
