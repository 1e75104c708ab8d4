// Comparisons of scored cases, and of tasks that had others work for them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compareTraces, formatComparison } from "pi-tooltime/lab";
import { cases, createFolder, run } from "./support.js";

const spending = (costUsd) => [{ inputTokens: 10, outputTokens: 10, costUsd }];
const atMinute = (minute, second = 0) => new Date(Date.UTC(2026, 2, 1, 12, minute, second)).toISOString();

test("one night away decides nothing", () => {
  const night = 8 * 3_600_000;
  const away = cases(8, () => ({ ms: 9_000 })).map((trace, n) =>
    n === 3 ? { ...trace, taskWallMs: trace.taskWallMs + night, userWaitMs: night } : trace,
  );
  const comparison = compareTraces(cases(8), away);
  assert.deepEqual(
    [comparison.metrics.activeMs.difference, comparison.metrics.activeMs.verdict],
    [-1_000, "lower"],
  );
  assert.match(
    formatComparison(comparison),
    /has a lower active time.*Candidate\nActive +10s +9\.0s\nModel/s,
  );
  assert.doesNotMatch(formatComparison(comparison), /task time/i);
});

test("the text names the cases whose score changed, the worst first", () => {
  const baseline = cases(8, (n) => ({ score: +(n !== 1) }));
  const text = formatComparison(
    compareTraces(
      baseline,
      cases(8, (n) => ({ score: +(n !== 5) })),
    ),
  );
  assert.match(text, /Score changed +Baseline +Candidate\ncase\/5 +1\.00 +0\.00\ncase\/1 +0\.00 +1\.00\n\n/);
});

test("a subagent's cost and turns go to its own parent, in lab and on the command line", (t) => {
  // The parents overlap, and each starts its child a second after its own start.
  const family = (childUsd) => [
    ...cases(8, (n) => ({
      usages: spending(0.02),
      at: atMinute(0, 2 * n),
      ms: 60_000,
      toolName: "subagent",
    })),
    ...cases(8, (n) => ({
      usages: spending(childUsd * (n + 1)),
      at: atMinute(0, 2 * n + 1),
      sessionId: `child-${n}`,
      subagent: true,
      caseId: undefined,
      score: null,
    })),
  ];
  const [cheap, dear] = [family(0.01), family(1)];
  const comparison = compareTraces(cheap, dear.toReversed());
  assert.deepEqual(
    comparison.cases.map(({ candidate }) => [candidate.costUsd, candidate.turnCount, candidate.activeMs]),
    [1.02, 2.02, 3.02, 4.02, 5.02, 6.02, 7.02, 8.02].map((usd) => [usd, 2, 60_000]),
  );
  assert.deepEqual([comparison.candidateCount, comparison.metrics.costUsd.verdict], [8, "higher"]);

  const { write, tooltime } = createFolder(t);
  const paths = [write("a.jsonl", cheap), write("b.jsonl", dear)];
  const { status, stdout } = tooltime(["compare", ...paths, "--json", "--fail-on", "costUsd"]);
  assert.deepEqual([status, JSON.parse(stdout)], [3, comparison]);

  // The children end before this moment, and their parents after it.
  const split = JSON.parse(tooltime(["compare", "--split", atMinute(0, 30), paths[1], "--json"]).stdout);
  assert.deepEqual([split.baselineCount, split.candidateCount], [0, 8]);
});

test("a subagent that outlasts its parent adds only the time in which it worked alone", () => {
  const parent = run({ ms: 10_000, toolName: "subagent" });
  const child = run({ at: atMinute(0, 4), ms: 30_000, sessionId: "child", subagent: true, score: null });
  const [{ baseline, candidate }] = compareTraces([parent], [child, parent]).cases;
  assert.deepEqual([baseline.activeMs, candidate.activeMs, candidate.score], [10_000, 34_000, 1]);
});

test("a subagent without a price leaves its parent's cost unknown", () => {
  const child = run({ caseId: "case/0", sessionId: "child", subagent: true, usages: [{ outputTokens: 9 }] });
  const [first, second] = compareTraces(cases(2), [child, ...cases(2)]).cases;
  assert.deepEqual([first.candidate.costUsd, second.candidate.costUsd], [undefined, 0.1]);
});

test("what a session spent after a task is part of that task's cost", () => {
  const compaction = {
    ...run({ usages: [], at: atMinute(5), sessionId: "session-1", score: null }),
    ...{ caseId: undefined, betweenTasks: true, calls: [], usage: spending(0.4)[0] },
    ...{ taskWallMs: 0, toolWallMs: 0, toolCallMs: 0, completedAt: atMinute(5) },
  };
  const comparison = compareTraces(cases(2), [compaction, ...cases(2)]);
  assert.deepEqual(
    [comparison.candidateCount, ...comparison.cases.map((it) => it.candidate.costUsd)],
    [2, 0.1, 0.5],
  );
});

test("tasks shows each task's case and score", (t) => {
  const { write, tooltime } = createFolder(t);
  const file = write("a.jsonl", [run({ caseId: "cart/12", score: 0.5 })]);
  assert.match(tooltime(["tasks", file]).stdout, /\n {2}score 0\.50 · cart\/12\n/);
  const [{ caseId, score }] = JSON.parse(tooltime(["tasks", file, "--json"]).stdout);
  assert.deepEqual([caseId, score], ["cart/12", 0.5]);
  assert.match(tooltime(["tasks", file, "--csv"]).stdout, /,caseId,score\r?\n.*,cart\/12,0\.5\r?\n$/);
});
