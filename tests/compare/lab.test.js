import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { compareTraces, formatComparison } from "pi-tooltime/lab";
import { cohort, QUICK, record, SLOW } from "./support.js";

const textOf = (comparison) => formatComparison(comparison).replace(/\s+/g, " ");
const renamed = (traces, prefix) => traces.map((trace) => ({ ...trace, taskId: prefix + trace.taskId }));

function assertSound(comparison) {
  for (const { metrics } of [comparison, ...(comparison.policies ?? [])]) {
    for (const { baseline, candidate, difference, interval, verdict } of Object.values(metrics)) {
      const [low, high] = interval;
      assert.ok([baseline, candidate, difference, low, high].every(Number.isFinite));
      assert.equal(difference, candidate - baseline);
      assert.ok(low <= difference && difference <= high);
      assert.equal(verdict, high < 0 ? "lower" : low > 0 ? "higher" : "inconclusive");
    }
  }
  assert.doesNotMatch(formatComparison(comparison), /NaN|\binf\b|null|undefined/);
}

test("a clear saving is found, from any iterables, and is frozen", () => {
  const comparison = compareTraces(new Set(cohort(SLOW)), cohort(QUICK).values());
  const { design, baselineCount, candidateCount, metrics } = comparison;
  assert.deepEqual([design, baselineCount, candidateCount], ["paired", 8, 8]);
  assert.deepEqual(Object.keys(metrics), [
    "activeMs",
    "taskWallMs",
    "toolWallMs",
    "suspectedWasteMs",
    "callCount",
    "completedRate",
    "avoidableMs",
  ]);
  const { interval, ...rest } = metrics.toolWallMs;
  assert.deepEqual(rest, { baseline: 12_000, candidate: 7_000, difference: -5_000, verdict: "lower" });
  // The savings, 3, 4, 4, 5, 5, 6, 6 and 7 s, have no skew. Of their 255 subsets' means, the ends are the
  // fifth from the top (7, 6.5, 6.5, then 19 / 3 and 6) and the fifth from the bottom.
  assert.deepEqual(interval, [-6_000, -4_000]);
  assert.ok(Object.isFrozen(comparison) && Object.isFrozen(interval));
  assert.match(
    textOf(comparison),
    /lower active time and tool time.*-5\.0s -6\.0s to -4\.0s lower.*causal reading if/,
  );
  assert.equal(compareTraces(cohort(QUICK), cohort(SLOW)).metrics.toolWallMs.verdict, "higher");
});

test("a steady saving is found though one task dwarfs the rest, and swapping the cohorts mirrors it", () => {
  const times = [...Array.from({ length: 29 }, (_, index) => 1_000 * (index + 1)), 9_000_000];
  const [slow, quick] = [cohort(times), cohort(times.map((ms) => ms * 0.75))];
  const { verdict, interval } = compareTraces(slow, quick).metrics.toolWallMs;
  assert.equal(verdict, "lower");
  assert.deepEqual(compareTraces(quick, slow).metrics.toolWallMs.interval, [-interval[1], -interval[0]]);
});

test("five more failures in forty pairs could be chance, and eight are not", () => {
  const times = Array(40).fill(1_000);
  const failing = (count) => [
    ...cohort(times, { outcome: "error" }).slice(0, count),
    ...cohort(times).slice(count),
  ];
  const verdict = (count) => compareTraces(cohort(times), failing(count)).metrics.completedRate.verdict;
  assert.deepEqual([verdict(5), verdict(8)], ["inconclusive", "lower"]);
});

test("repeats of a task are averaged, and unmatched tasks are counted and named", () => {
  const baseline = [...cohort([1_000, 2_000]), ...cohort([5_000]), ...renamed(cohort([90_000]), "lone-")];
  const comparison = compareTraces(baseline, cohort([1_000, 1_000]));
  assert.equal(comparison.metrics.toolWallMs.baseline, 2_500);
  assert.deepEqual(comparison.units, { baseline: 2, candidate: 2 });
  assert.deepEqual(comparison.leftOut, { baseline: 1, candidate: 0, taskIds: ["lone-task-0"] });
  assert.match(textOf(comparison), /Left out.*1 task of the baseline.*lone-task-0/);
});

test("pairing takes half of each cohort's task ids, and never legacy-task", () => {
  const sharing = (count) => [...cohort(QUICK).slice(0, count), ...renamed(cohort(QUICK).slice(count), "x")];
  assert.equal(compareTraces(cohort(SLOW), sharing(4)).design, "paired");
  assert.equal(compareTraces(cohort(SLOW), sharing(3)).design, "unpaired");
  assert.match(textOf(compareTraces(cohort(SLOW), sharing(3))), /3 task ids in common, too few to pair/);
  const unnamed = { taskId: undefined, sessionId: undefined };
  const comparison = compareTraces(cohort(SLOW, unnamed), cohort(QUICK, unnamed));
  assert.equal(comparison.design, "unpaired");
  assert.match(textOf(comparison), /no session id/);
});

test("unpaired, the unit is the session and the mean is per task", () => {
  const many = (times, sessionId) =>
    renamed(
      cohort(
        times.flatMap((ms) => [ms, ms, ms]),
        { sessionId },
      ),
      sessionId,
    );
  const few = compareTraces([...many(SLOW, "a"), ...cohort([37_000])], many(QUICK, "b"));
  assert.deepEqual([few.design, few.units], ["unpaired", { baseline: 2, candidate: 1 }]);
  assert.equal(few.metrics.toolWallMs.baseline, 13_000);
  assert.equal(few.metrics.toolWallMs.verdict, "inconclusive");

  const enough = compareTraces(cohort(SLOW), renamed(cohort(QUICK), "b"));
  assert.equal(enough.metrics.toolWallMs.verdict, "lower");
  assert.match(textOf(enough), /Only observational/);
});

test("only the two arms of a draw are called randomized", () => {
  const compare = (first, second) =>
    compareTraces(cohort(SLOW, { arm: first }), renamed(cohort(QUICK, { arm: second }), "b"));
  assert.match(textOf(compare("holdout", "coach")), /Randomized/);
  const arms = [
    ["holdout", "coach"],
    ["coach", "coach"],
    [undefined, "coach"],
  ];
  assert.deepEqual(
    arms.map((pair) => compare(...pair).randomized),
    [true, false, false],
  );
});

for (const [name, baseline, candidate, message] of [
  ["two empty cohorts", [], [], /both cohorts have no tasks/],
  ["an empty baseline", [], cohort(SLOW), /the baseline cohort has no tasks/],
  ["an empty candidate", cohort(SLOW), [null, {}], /candidate cohort has no tasks.*malformed: 2 traces/],
  ["one task", cohort([9_000]), cohort([10]), /needs 6 pairs, not 1/],
  ["five pairs", cohort(SLOW.slice(3)), cohort(QUICK.slice(3)), /needs 6 pairs, not 5/],
  ["five sessions", cohort(SLOW), renamed(cohort(QUICK.slice(3)), "b"), /needs 6 sessions a side, not 5/],
  ["identical cohorts", cohort(SLOW), cohort(SLOW), /same mean in every metric/],
]) {
  test(`${name}: a clear message, and no verdict`, () => {
    const comparison = compareTraces(baseline, candidate);
    assertSound(comparison);
    assert.ok(Object.values(comparison.metrics).every(({ verdict }) => verdict === "inconclusive"));
    assert.match(textOf(comparison), message);
  });
}

test("a difference that never varies has an interval of no width, and the text says so", () => {
  const comparison = compareTraces(cohort(SLOW), cohort(SLOW.map((ms) => ms - 500)));
  assert.deepEqual(comparison.metrics.toolWallMs.interval, [-500, -500]);
  assert.match(textOf(comparison), /tool time.*never varied/);
});

test("cohorts judged by different sets get no verdict on suspected time", () => {
  const looping = (fields) =>
    SLOW.map((ms, index) =>
      record(
        [
          [0, 10, "npm test"],
          [10, ms, "npm test"],
        ],
        { taskId: `task-${index}`, ...fields },
      ),
    );
  const verdicts = ({ metrics }) => [metrics.toolWallMs.verdict, metrics.suspectedWasteMs.verdict];
  const reordered = looping({ detectorSets: ["turns@1", "shell@2", "setup@1", "core@2"] });
  assert.deepEqual(verdicts(compareTraces(reordered, cohort(QUICK))), ["lower", "lower"]);
  const comparison = compareTraces(looping({ detectorSets: ["core@1"] }), cohort(QUICK));
  assert.deepEqual(verdicts(comparison), ["lower", "inconclusive"]);
  assert.match(
    comparison.warnings[0],
    /different detector sets \(core@1 against core@2,setup@1,shell@2,turns@1\)/,
  );
  assertSound(comparison);
});

test("it warns when time fell but fewer tasks completed", () => {
  const givingUp = (times) => cohort(times).with(0, cohort(times, { outcome: "aborted" })[0]);
  assert.match(textOf(compareTraces(cohort(SLOW), givingUp(QUICK))), /Time fell, but fewer tasks completed/);
  assert.deepEqual(compareTraces(cohort(QUICK), givingUp(SLOW)).warnings, []);
});

test("several policy versions get a cohort each, beside the whole", () => {
  const first = cohort(QUICK, { policyVersion: "aaaaaa" });
  assert.equal("policies" in compareTraces(cohort(SLOW), first), false);
  const comparison = compareTraces(cohort(SLOW), [
    ...cohort([20_000], { policyVersion: "0b0b0b" }),
    ...first,
  ]);
  assert.equal(comparison.candidateCount, 9);
  assert.deepEqual(
    comparison.policies.map((it) => [it.policyVersion, it.candidateCount, it.metrics.toolWallMs.verdict]),
    [
      ["aaaaaa", 8, "lower"],
      ["0b0b0b", 1, "inconclusive"],
    ],
  );
  assert.match(textOf(comparison), /Policy aaaaaa.*Policy 0b0b0b/);
});

test("50,000 pairs, each with a policy of its own", () => {
  const [trace] = cohort([1_000]);
  function* tasks(least) {
    for (let index = 0; index < 50_000; index++) {
      const policyVersion = `${index}`.padStart(6, "0");
      yield { ...trace, taskId: `${index}`, policyVersion, taskWallMs: least + ((index * least) % 977) };
    }
  }
  const comparison = compareTraces(tasks(2_100), tasks(2_000));
  assert.deepEqual([comparison.units.baseline, comparison.metrics.taskWallMs.verdict], [50_000, "lower"]);
  assert.match(textOf(comparison), /10 most used of 50,000 versions/);
});

test("wrong arguments are type errors that quote nothing", () => {
  assert.throws(() => compareTraces([], 7), { name: "TypeError", message: /^candidate must be an iterable/ });
  assert.throws(() => formatComparison({ ...compareTraces([], []) }), TypeError);
});

test("any cohorts give a sound result, the same in any order", async () => {
  const [base] = cohort([0]);
  const trace = fc.record({
    taskId: fc.nat(11).map(String),
    sessionId: fc.nat(11).map(String),
    outcome: fc.constantFrom("completed", "error"),
    policyVersion: fc.constantFrom(undefined, "aaaaaa", "bbbbbb"),
    taskWallMs: fc.oneof(fc.nat(3), fc.nat(1e6), fc.maxSafeNat()),
    droppedCallCount: fc.oneof(fc.constant(0), fc.maxSafeNat()),
  });
  const traces = fc.array(
    trace.map((fields) => ({ ...base, ...fields })),
    { maxLength: 40, size: "max" },
  );
  await fc.assert(
    fc.property(traces, traces, fc.constantFrom("", "other"), (baseline, unnamed, prefix) => {
      const candidate = renamed(unnamed, prefix);
      const comparison = compareTraces(baseline, candidate);
      assertSound(comparison);
      assert.equal(comparison.rejectedTraceCount, 0);
      assert.deepEqual(compareTraces(baseline.toReversed(), candidate.toReversed()), comparison);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a policy that saves time by completing less is warned of, though the whole isn't", () => {
  const baseline = cohort(SLOW).map((trace, index) => ({
    ...trace,
    outcome: index < 4 ? "error" : "completed",
  }));
  const hasty = cohort(QUICK, { policyVersion: "aaaaaa", outcome: "aborted" });
  const { warnings } = compareTraces(baseline, [...hasty, ...cohort(SLOW, { policyVersion: "bbbbbb" })]);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /^Policy aaaaaa: Time fell, but fewer tasks completed/);
});
