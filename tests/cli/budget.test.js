// `report --budget`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withHistory } from "./history.js";

test("each limit holds at its figure, and fails just below it", (t) => {
  const { run, json, files } = withHistory(t);
  const [{ taskId }] = json(["tasks", files[0]]);
  const figures = {
    activeMs: 33_000,
    taskWallMs: 33_000,
    modelWallMs: 3_000,
    toolWallMs: 30_000,
    turnCount: 3,
    callCount: 2,
    failureCount: 1,
    costUsd: 0.75,
  };
  const check = (less) => {
    const budget = Object.entries(figures).map(([name, figure]) => `${name}=${figure - less}`);
    const { status, stdout } = run(["report", files[0], "--json", "--budget", budget.join(", ")]);
    return [status, JSON.parse(stdout).breaches];
  };
  assert.deepEqual(check(0), [0, []]);
  assert.deepEqual(check(0.5), [
    3,
    Object.entries(figures).map(([name, actual]) => ({ taskId, name, limit: actual - 0.5, actual })),
  ]);
});

test("one task over the budget fails the run, and the report is still written", (t) => {
  const { status, stdout, stderr } = withHistory(t).run([
    "report",
    "--all",
    "--budget",
    "avoidableMs=59000",
    "--budget",
    "callCount=9",
  ]);
  assert.equal(status, 3);
  assert.match(stdout, /^Tooltime report/);
  assert.match(
    stderr,
    /Task \w+: avoidableMs is 6\d{4}, over the limit of 59000\.\n.*Over the budget: 1 of 3 tasks\.\n$/,
  );
});

test("a wrong budget exits with 2", (t) => {
  const { run } = withHistory(t);
  for (const [budget, cause] of [
    ["cost=1", /no limit named "cost"\. Use one of activeMs/],
    ["taskWallMs=5s", /taskWallMs must be a plain number/],
    ["costUsd=-1", /0 or more/],
    ["costUsd=NaN", /0 or more/],
    ["costUsd=1,costUsd=2", /limits costUsd twice/],
    ["", /NAME=LIMIT/],
  ]) {
    const { status, stdout, stderr } = run(["report", "--all", `--budget=${budget}`]);
    assert.deepEqual([status, stdout], [2, ""], budget);
    assert.match(stderr, cause);
  }
});
