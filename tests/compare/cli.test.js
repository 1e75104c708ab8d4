import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compareTraces, formatComparison } from "pi-tooltime/lab";
import { addTask, answeredBy, sessionAt } from "../cli/history.js";
import { scratchFolder } from "../support/cli.js";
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

test("a comparison says which cohorts have costs at list prices", (t) => {
  const { write, run, json } = scratchFolder(t);
  const log = (id, costUsd) => {
    const script = addTask(sessionAt(id, "/p", "2026-03-01"), "Go", []);
    return write(`${id}.jsonl`, answeredBy(script, "claude-opus-4-5", costUsd).text());
  };
  const [billed, listed] = [log("billed", 0.25), log("listed")];
  const compare = (...paths) => run(["compare", ...paths]).stdout;
  assert.doesNotMatch(compare(billed, billed), /list prices/i);
  assert.match(
    compare(billed, listed),
    /Only the candidate cohort has costs at list prices\. List prices are of/,
  );
  assert.match(compare(listed, listed), /Both cohorts have costs at list prices/);

  const { listPricedUsd, metrics } = json(["compare", listed, billed]);
  assert.deepEqual(listPricedUsd, { baseline: metrics.costUsd.baseline, candidate: 0 });
  const page = write("page.html", "");
  compare(listed, billed, "--html", page);
  assert.match(readFileSync(page, "utf8"), /Only the baseline cohort has costs at list prices/);
});
