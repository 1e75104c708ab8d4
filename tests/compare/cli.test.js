import assert from "node:assert/strict";
import { test } from "node:test";
import { compareTraces, formatComparison } from "pi-tooltime/lab";
import { jsonLines } from "../support/tasks.js";
import { cohort, createFolder, QUICK, SLOW, sample } from "./support.js";

test("compare gives what the lab gives, from files or standard input", (t) => {
  const { write, tooltime } = createFolder(t);
  const [baseline, candidate] = [cohort(SLOW), cohort(QUICK)];
  const expected = compareTraces(baseline, candidate);
  const text = tooltime(["compare", write("a.jsonl", baseline), write("b.jsonl", candidate)]);
  assert.deepEqual([text.status, text.stdout, text.stderr], [0, `${formatComparison(expected)}\n`, ""]);
  const json = tooltime(["compare", "-", "b.jsonl", "--json"], { input: jsonLines(baseline) });
  assert.deepEqual(JSON.parse(json.stdout), expected);
});

test("--sets judges both folders of sessions anew", (t) => {
  const { tooltime } = createFolder(t);
  const suspected = (...options) => {
    const { metrics } = JSON.parse(tooltime(["compare", sample, sample, "--json", ...options]).stdout);
    assert.equal(metrics.suspectedWasteMs.difference, 0);
    return metrics.suspectedWasteMs.baseline;
  };
  assert.equal(suspected("--sets", "setup@1"), 0);
  assert.ok(suspected("--sets", "shell@2") > 0 && suspected("--sets", "shell@2") < suspected());
});

test("--since applies to both cohorts, and may empty one", (t) => {
  const { write, tooltime } = createFolder(t);
  const later = cohort(QUICK, { at: "2026-04-01T00:00:00Z" });
  const paths = [write("a.jsonl", cohort(SLOW)), write("b.jsonl", [...cohort(SLOW), ...later])];
  const { status, stdout } = tooltime(["compare", ...paths, "--since", "2026-03-15"]);
  assert.equal(status, 0);
  assert.match(stdout, /0 tasks against 8\n\nNothing to compare: the baseline cohort has no tasks/);
});

test("a path with no tasks is named, with its side", (t) => {
  const { write, tooltime } = createFolder(t);
  const { status, stdout, stderr } = tooltime(["compare", sample, write("empty.jsonl", [])]);
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /The candidate is empty\. No tasks in empty\.jsonl/);
});

test("wrong calls exit with 2", (t) => {
  const { tooltime } = createFolder(t);
  for (const [args, message] of [
    [[], /needs two paths/],
    [[sample], /needs two paths/],
    [[sample, sample, sample], /needs two paths/],
    [["-", "-"], /Only one of the cohorts/],
    [[sample, sample, "--all"], /doesn't take --all/],
  ]) {
    const { status, stderr } = tooltime(["compare", ...args]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
