// `--fail-on`, `--budget` and `checkBudget` pass only on evidence.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkBudget } from "pi-tooltime/lab";
import { cases, createFolder, run } from "./support.js";

const PRICED = { inputTokens: 100, cacheReadTokens: 900, outputTokens: 50, costUsd: 0.1 };
const UNPRICED = { inputTokens: 1e6, outputTokens: 50 };
const costing = (costUsd) => ({ usages: [{ ...PRICED, costUsd }] });

function assertEnds({ status, stderr }, expected, message) {
  assert.equal(status, expected, stderr);
  assert.match(stderr, message);
}

const eight = (vary) => cases(8, vary);
const steady = eight(() => ({}));

for (const [name, baseline, candidate, metrics, status, message] of [
  ["the same", steady, steady, "score,costUsd,activeMs", 0, /^$/],
  ["better", steady, eight(() => costing(0.01)), "costUsd", 0, /^$/],
  ["worse in another metric", steady, eight(() => costing(5)), "score", 0, /^$/],
  ["a steady 1 ms", steady, eight(() => ({ ms: 10_001 })), "activeMs,taskWallMs", 0, /^$/],
  ["a steady 1 ms, with no tolerance", steady, eight(() => ({ ms: 10_001 })), "activeMs=0", 3, /\+1ms/],
  ["just 2%", steady, eight(() => costing(0.102)), "costUsd", 0, /^$/],
  ["3%", steady, eight(() => costing(0.103)), "costUsd", 3, /costUsd got worse.*\(3\.0%\), where 2% is tol/],
  ["40%, where 50% is tolerated", steady, eight(() => costing(0.14)), "costUsd=50%", 0, /^$/],
  ["six of eight broken", steady, eight((n) => ({ score: +(n > 5) })), "score", 3, /score got worse: -0\.75/],
  [
    "five of eight broken",
    steady,
    eight((n) => ({ score: +(n > 4) })),
    "score",
    4,
    /score looks worse.*62\.5%/,
  ],
  ["one of eight broken", steady, eight((n) => ({ score: +(n > 0) })), "score", 0, /^$/],
  ["all end in errors", steady, eight(() => ({ outcome: "error" })), "completedRate", 3, /got worse/],
  [
    "fifty times the cost on half",
    steady,
    eight((n) => costing(n % 2 ? 5 : 0.1)),
    "costUsd",
    4,
    /looks worse/,
  ],
  [
    "worse from a mean of zero",
    eight(() => ({ score: 0 })),
    eight(() => ({ score: -1 })),
    "score",
    3,
    /from none/,
  ],
  ["three cases, far worse", cases(3), cases(3, () => costing(1)), "costUsd", 4, /has no verdict/],
  ["three cases, no worse", cases(3), cases(3), "costUsd", 0, /passed on its mean alone/],
  ["a missing case", steady, cases(7), "score", 4, /lacks 1 case of the baseline: case\/7\./],
  ["too few cases left to pair", steady, cases(2), "score", 4, /lacks 6 cases of the baseline: case\/2, /],
  ["other cases altogether", steady, eight((n) => ({ caseId: `new/${n}` })), "score", 4, /lacks 8 cases/],
  ["a new case", cases(7), steady, "score", 0, /^$/],
  [
    "a missing case beside a breach",
    steady,
    cases(7, () => costing(1)),
    "costUsd",
    3,
    /lacks 1 case.*\n.*got worse/,
  ],
  ["no prices", steady, eight(() => ({ usages: [UNPRICED] })), "costUsd", 4, /costUsd is unknown/],
  [
    "one unpriced turn in twenty cases",
    cases(20),
    cases(20, (n) => ({ usages: n ? [PRICED] : [PRICED, UNPRICED] })),
    "costUsd",
    4,
    /costUsd is unknown/,
  ],
  ["one score lost", cases(20), cases(20, (n) => (n ? {} : { score: null })), "score", 4, /score is unknown/],
  [
    "other detector sets",
    steady,
    eight(() => ({ detectorSets: ["core@1"] })),
    "avoidableMs",
    4,
    /not measured alike/,
  ],
  ["an empty candidate", steady, [], "score", 4, /could not judge\. The candidate is empty/],
  [
    "a malformed trace",
    steady,
    [...steady, { ...steady[0], outcome: "unheard-of" }],
    "score",
    4,
    /rejected 1 trace.*\n.*passed over/,
  ],
  ["an unknown metric", steady, steady, "speed", 2, /no metric named "speed"\. Use one of activeMs/],
  ["a wrong tolerance", steady, steady, "score=-1", 2, /must be a percentage/],
  ["two tolerances", steady, steady, "score=1,score=5", 2, /two tolerances/],
]) {
  test(`--fail-on exits with ${status}: ${name}`, (t) => {
    const { write, tooltime } = createFolder(t);
    const paths = [write("a.jsonl", baseline), write("b.jsonl", candidate)];
    assertEnds(tooltime(["compare", ...paths, "--fail-on", metrics]), status, message);
  });
}

test("no gate passes input that is missing, unreadable, damaged or filtered away", (t) => {
  const { root, write, tooltime } = createFolder(t);
  const good = write("good/a.jsonl", steady);
  appendFileSync(join(root, write("cut/a.jsonl", steady)), '{"schemaVersion":1,"ta');
  write("mixed/a.jsonl", steady);
  write("mixed/b.jsonl", [{ hello: "world" }]);
  const gates = (...input) => [
    tooltime(["report", ...input, "--budget", "costUsd=1"]),
    tooltime(["compare", good, ...input, "--fail-on", "costUsd"]),
  ];
  for (const ending of gates(good)) assertEnds(ending, 0, /^$/);
  for (const [input, cause] of [
    [["gone.jsonl"], /gone\.jsonl/],
    [["cut"], /skipped 1 damaged line/],
    [["mixed"], /b\.jsonl: /],
    [[good, "--since", "2030-01-01"], /[Nn]o task/],
  ]) {
    for (const ending of gates(...input)) {
      assertEnds(ending, 4, cause);
      assert.match(ending.stderr, /could not judge/);
    }
  }
  assertEnds(tooltime(["report", good, "gone.jsonl", "--budget", "costUsd=1"]), 4, /passed over/);
  assertEnds(tooltime(["report", "gone.jsonl"]), 1, /No tasks/);
});

const unknown = (name, limit) => [{ name, limit, actual: null }];

for (const [name, fields, budget, breaches, status, message] of [
  ["at every limit", {}, { inputTokens: 1_000, outputTokens: 50, minScore: 1, costUsd: 0.1 }, [], 0, /^$/],
  [
    "cached input",
    {},
    { inputTokens: 999 },
    [{ name: "inputTokens", limit: 999, actual: 1_000 }],
    3,
    /is 1000/,
  ],
  ["output", {}, { outputTokens: 49 }, [{ name: "outputTokens", limit: 49, actual: 50 }], 3, /is 50/],
  [
    "a low score",
    { score: -2 },
    { minScore: -1 },
    [{ name: "minScore", limit: -1, actual: -2 }],
    3,
    /\(case\): score is -2, under/,
  ],
  [
    "no score",
    { score: null },
    { minScore: 0 },
    unknown("minScore", 0),
    4,
    /score is unknown for 1 of 1 task/,
  ],
  [
    "an error",
    { outcome: "error" },
    { turnCount: 9 },
    [{ name: "error", limit: 0, actual: 1 }],
    3,
    /ended in an error/,
  ],
  ["no turns", { usages: [] }, { turnCount: 9 }, unknown("turnCount", 9), 4, /turnCount is unknown/],
  ["no tokens", { usages: [] }, { inputTokens: 9 }, unknown("inputTokens", 9), 4, /inputTokens is unknown/],
  ["no price", { usages: [UNPRICED] }, { costUsd: 1 }, unknown("costUsd", 1), 4, /a price for every token/],
  [
    "a price in part",
    { usages: [PRICED, UNPRICED] },
    { costUsd: 1 },
    unknown("costUsd", 1),
    4,
    /costUsd is unknown/,
  ],
  [
    "a priced part that is already too much",
    { usages: [PRICED, UNPRICED] },
    { costUsd: 0.05 },
    [{ name: "costUsd", limit: 0.05, actual: 0.1 }],
    3,
    /over the limit/,
  ],
]) {
  test(`--budget and checkBudget agree on ${name}`, (t) => {
    const { write, tooltime } = createFolder(t);
    const trace = run(fields);
    assert.deepEqual(checkBudget(trace, budget), breaches);
    const limits = Object.entries(budget).map((pair) => pair.join("="));
    assertEnds(tooltime(["report", write("a.jsonl", [trace]), "--budget", limits.join()]), status, message);
  });
}
