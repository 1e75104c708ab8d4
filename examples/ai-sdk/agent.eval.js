// A vitest suite that fails when the agent goes over its budget.
//
//   MODEL=provider/model npx vitest run --root examples/ai-sdk

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { analyzeTraces, checkBudget, formatAnalysis } from "pi-tooltime/lab";
import { expect, onTestFinished, test } from "vitest";
import { runAgent, shell } from "./agent.js";

const BUDGET = { avoidableMs: 1_000, turnCount: 20, taskWallMs: 300_000 };

const CASES = [{ caseId: "arithmetic/add", source: "(a, b) => a - b", call: "(2, 3)", answer: 5 }];

test.for(CASES)("$caseId is solved within budget", async ({ caseId, source, call, answer }) => {
  const model = process.env.MODEL;
  if (!model) throw new Error("Set MODEL to a name that the AI SDK's default provider knows.");
  const cwd = mkdtempSync(join(tmpdir(), "tooltime-eval-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "code.cjs"), `module.exports = ${source};\n`);
  writeFileSync(
    join(cwd, "code.test.cjs"),
    `require("node:assert").equal(require("./code.cjs")${call}, ${answer});\n`,
  );

  const recorder = await runAgent({
    model,
    caseId,
    cwd,
    prompt: "Fix code.cjs so that `node --test` passes.",
  });
  // The task is finished first, so that the check isn't timed.
  const trace = recorder.finish();
  const report = formatAnalysis(analyzeTraces([trace]), { audience: "human", title: caseId });

  expect(checkBudget(trace, BUDGET), report).toEqual([]);
  expect((await shell("node code.test.cjs", cwd)).exitCode, "the test still fails").toBe(0);
});
