// Checks the readers of Claude Code's and Codex's logs against outside data, which is not part of the project.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { analyzeTraces, readTraces } from "pi-tooltime/lab";

const data = resolve(import.meta.dirname, "../../shared/data/agent-logs");
const COUNTS = ["taskCount", "callCount", "failureCount", "turnCount", "outputTokens"];
const TIMES = ["taskWallMs", "toolWallMs", "userWaitMs"];
/** The known totals leave out a subagent, whose 200 tokens are in these sessions' own `cost-state` rows. */
const CORRECTED = {
  "claude-main.jsonl": { outputTokens: 1_500 },
  "claude-fork.jsonl": { outputTokens: 1_700 },
};
/** They also take for work three waits of 166, 131 and 628 s, before web tools that state their own length. */
const SET_ASIDE_MS = { "claude-1.jsonl": 924_934 };

for (const folder of [data, join(data, "scripted")]) {
  for (const known of JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"))) {
    const expected = { ...known, ...CORRECTED[known.file] };
    test(`${expected.file} has its known totals`, async () => {
      const traces = await Array.fromAsync(
        readTraces(join(folder, expected.file), { onWarning: assert.fail }),
      );
      assert.deepEqual([...new Set(traces.map((trace) => trace.source))], [`${expected.agent}-session`]);
      const analysis = analyzeTraces(traces);
      // The scripted logs' `cost-state` rows hold the only costs that these agents write.
      if (folder === data) assert.equal(analysis.listPricedUsd, analysis.usage.costUsd ?? 0);
      assert.equal(analysis.setAsideMs, SET_ASIDE_MS[expected.file] ?? 0);
      const actual = {
        ...analysis,
        ...analysis.usage,
        taskWallMs: analysis.taskWallMs + analysis.setAsideMs,
      };
      for (const field of [...COUNTS, ...TIMES]) {
        const limit = (COUNTS.includes(field) ? 0.02 : 0.05) * expected[field];
        const message = `${field} is ${actual[field]}, not ${expected[field]}`;
        assert.ok(Math.abs(actual[field] - expected[field]) <= limit, message);
      }
    });
  }
}
