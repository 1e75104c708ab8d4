// Lab's tester, which must fail whenever a case doesn't hold.

import assert from "node:assert/strict";
import { test } from "node:test";
import { listDetectorSets, registerDetectorSet, steps, testDetector } from "pi-tooltime/lab";
import { setOf } from "./support.js";

const { bash, edit, read, tool, write } = steps;
const set = setOf("acme", {
  reinstall(task) {
    const [first, ...later] = task.calls.filter((call) => call.program === "npm install");
    return later.map(({ sequence, turn }) => ({
      confidence: "high",
      calls: [sequence],
      roundTrips: [turn],
      related: [first.sequence],
    }));
  },
  broken: () => assert.fail("not yet"),
});
const install = bash("npm install").secs(20);
const tester = () => testDetector(set, "acme.reinstall");

test("cases that hold pass, with and without turns, and whether or not the set is registered", () => {
  const cases = () =>
    tester()
      .fires("no turns", [install, read("a"), install], [3])
      .relating([1])
      .costing(20)
      .fires("a turn each", [install.after(6), install.after(6)], [2])
      .costing(22)
      .quiet("once", [install, edit("a")]);
  cases();
  assert.ok(!listDetectorSets().some(({ name }) => name === "acme"));
  registerDetectorSet(set);
  cases();
  assert.ok(listDetectorSets().some(({ name }) => name === "acme"));
});

test("a case that doesn't hold fails, by its name", () => {
  const twice = [install, install];
  for (const [run, problem] of [
    [() => tester().quiet("it", twice), "the flagged calls were [2], not []"],
    [() => tester().fires("it", [install], [1]), "the flagged calls were [], not [1]"],
    [() => tester().confidence("medium").fires("it", twice, [2]), "the confidence was high, not medium"],
    [() => tester().fires("it", twice, [2]).relating([]), "the related calls were [1], not []"],
    [() => tester().fires("it", twice, [2]).costing(40), "the cost was 20 s, not 40 s"],
  ]) {
    assert.throws(run, { message: `acme.reinstall, in the case "it": ${problem}` });
  }
  assert.throws(() => testDetector(set, "acme.broken").quiet("it", []), /"it": it threw .*not yet/);
  assert.throws(() => testDetector(set, "acme.typo"), /has no detector acme\.typo\. It has: acme\.reinstall/);
  assert.throws(() => tester().quiet("it", ["npm install"]), /a list of steps/);
});

test("steps and settings reach the detector as facts", () => {
  let seen;
  const look = (task) => {
    seen = task;
    return [];
  };
  testDetector(setOf("spy", { look }), "spy.look")
    .prompt("Search the web for the release date")
    .slowCallMs(7)
    .quiet("all kinds", [
      read("a.ts", { offset: 10, limit: 5 }).gives("12345678").after(3),
      write("/project/a.ts"),
      edit("b.ts").fails("Could not find the exact text in b.ts.").after(4),
      tool("grep", { pattern: "x" }).secs(1.5),
    ]);
  const [reading, writing, editing, search] = seen.calls;
  assert.deepEqual([seen.intent, seen.slowCallMs], ["web", 7]);
  assert.deepEqual(
    seen.turns.map((turn) => turn.durationMs),
    [3_000, 4_000],
  );
  assert.deepEqual(
    seen.calls.map((call) => call.turn),
    [1, 1, 2, 2],
  );
  assert.deepEqual(
    [reading.kind, reading.readOffset, reading.readLimit, reading.resultChars],
    ["read", 10, 5, 8],
  );
  assert.equal(writing.target, reading.target);
  assert.notEqual(editing.target, reading.target);
  assert.deepEqual([editing.failure, search.durationMs], ["text-not-found", 1_500]);
});

test("a case can be a session, in which a result is paid for by every later turn", () => {
  const { nextTask, turn } = steps;
  const again = (task) => {
    const known = new Set(task.earlierCalls.map((call) => call.target));
    const results = task.calls.filter((call) => known.has(call.target)).map((call) => call.sequence);
    return [{ confidence: "high", results }];
  };
  const look = read("a.ts").adds(2_000).after(3);
  const tester = testDetector(setOf("acme", { again }), "acme.again")
    .quiet("one task", [look, look, turn()])
    .fires("the next task", [look, turn(), nextTask(), look, turn()], [2])
    .costing(0)
    .paying(0.02)
    .fires("and one more", [look, turn(), nextTask(), look, turn(), nextTask(), turn(), turn()], [2])
    .paying(0.024);
  assert.throws(() => tester.paying(1), /the money was \$0\.02(39|4), not \$1$/);
});
