// `compare --split`, and the metrics of turns and cost.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addTask, answeredBy, sessionAt } from "../cli/history.js";
import { fixture, scratchFolder } from "../support/cli.js";
import { cohort, createFolder, QUICK, SLOW } from "./support.js";

/** Eight sessions on one day, each of one task with about so many turns. `costOf` prices a session's turns. */
function writeDay({ write }, day, turns, costOf) {
  for (let index = 0; index < 8; index++) {
    const commands = Array.from({ length: turns - 1 + (index % 2) }, (_, call) => [`echo ${call}`, 10]);
    const script = addTask(sessionAt(`${day}-${index}`, "/p", `${day}T0${index}:00Z`), "Go", commands);
    write(`.pi/agent/sessions/${day}/${index}.jsonl`, answeredBy(script, "m", costOf(index)).text());
  }
  return `.pi/agent/sessions/${day}`;
}

function withChange(t, laterCostOf = () => 0.01) {
  const folder = scratchFolder(t);
  const days = [
    writeDay(folder, "2026-03-01", 10, () => 0.01),
    writeDay(folder, "2026-03-02", 4, laterCostOf),
  ];
  return { ...folder, days, split: ["compare", "--all", "--split", "2026-03-02"] };
}

test("--split sets the tasks before a day against those from then on", (t) => {
  const { json, run, days, split } = withChange(t);
  const comparison = json(split);
  assert.deepEqual(comparison, json(["compare", ...days]));
  const figures = (name) =>
    ["baseline", "candidate", "verdict"].map((field) => comparison.metrics[name][field]);
  assert.deepEqual(figures("turnCount"), [10.5, 4.5, "lower"]);
  assert.deepEqual(figures("modelWallMs"), [10_500, 4_500, "lower"]);
  assert.deepEqual(figures("avoidableMs"), [0, 0, "inconclusive"]);
  assert.match(
    run(split).stdout,
    /Per task +Earlier +Later\n.*\nCost +\$0.1\d +\$0.045\n.*Only observational/s,
  );
});

test("the text and the page name a comparison's filters and sides alike, but the page keeps a filter's text out", (t) => {
  const { run, write, days, split } = withChange(t);
  const file = write("page.html", "");
  const pageOf = (words) => {
    assert.equal(run([...words, "--session", "2026", "--html", file]).status, 0);
    return readFileSync(file, "utf8");
  };
  assert.match(run(["compare", ...days, "--model", "m"]).stdout, /^.*: model m\n/);
  assert.match(pageOf(["compare", ...days]), /<h1>[^<]*: filtered by session<\/h1>/);
  const page = pageOf(split);
  assert.match(page, /<h1>[^<]*split at 2026-03-02: [^<]*filtered by session<\/h1>.*>Earlier .*>Later /s);
  assert.doesNotMatch(page, /Baseline|Candidate/);
});

test("a split is never paired, whatever the ids", (t) => {
  const { write, tooltime } = createFolder(t);
  const file = write("a.jsonl", [...cohort(SLOW), ...cohort(QUICK, { at: "2026-04-01T00:00:00Z" })]);
  const { design, baselineCount, candidateCount } = JSON.parse(
    tooltime(["compare", "--split", "2026-04-01", file, "--json"]).stdout,
  );
  assert.deepEqual([design, baselineCount, candidateCount], ["unpaired", 8, 8]);
});

test("a cost that is not recorded is not a saving", (t) => {
  const none = withChange(t, () => undefined);
  const { metrics, warnings } = none.json(none.split);
  assert.equal(metrics.costUsd, undefined);
  assert.deepEqual(warnings, ["A cost is recorded for 8 of 8 tasks against 0 of 8, so it gets no verdict."]);

  const most = withChange(t, (index) => (index < 6 ? 0.01 : undefined));
  const { candidate, verdict } = most.json(most.split).metrics.costUsd;
  assert.deepEqual([candidate.toFixed(6), verdict], ["0.045000", "inconclusive"]);
});

test("traces without turns get no verdict against sessions with them", (t) => {
  const folder = createFolder(t);
  const { days, root } = withChange(t);
  const traces = folder.write("a.jsonl", cohort(SLOW));
  const { status, stdout, stderr } = folder.tooltime([
    "compare",
    traces,
    `${root}/${days[0]}`,
    "--json",
    "--fail-on",
    "turnCount,avoidableMs",
  ]);
  const { metrics, warnings } = JSON.parse(stdout);
  assert.deepEqual([status, metrics.turnCount, metrics.modelWallMs], [4, undefined, undefined]);
  assert.match(warnings.join("\n"), /Turns are recorded for 0 of 8 tasks against 8 of 8/);
  assert.match(stderr, /avoidableMs was not measured alike.*\n.*turnCount is unknown/);
});

test("a subagent beside its parent is part of its parent's task", (t) => {
  const family = fixture("cases/subagent");
  const { json } = scratchFolder(t);
  const { baselineCount, metrics } = json(["compare", family, family]);
  const report = json(["report", family]);
  assert.ok(baselineCount < report.taskCount);
  assert.equal(Math.round(metrics.taskWallMs.baseline * baselineCount), report.taskWallMs);
  assert.equal(Math.round(metrics.turnCount.baseline * baselineCount), report.turnCount);
});

test("with --split, the page gives damage to neither side", (t) => {
  const { root, tooltime, write } = createFolder(t);
  const file = write("a.jsonl", [...cohort(SLOW), ...cohort(QUICK, { at: "2026-04-01T00:00:00Z" })]);
  appendFileSync(join(root, file), '{"schemaVersion": 1, "taskI\n');
  assert.equal(tooltime(["compare", "--split", "2026-04-01", file, "--html", "page.html"]).status, 0);
  const [opening] = readFileSync(join(root, "page.html"), "utf8").match(
    /class="columns cohorts".*?class="metrics"/s,
  );
  assert.equal(opening.match(/damaged line/g).length, 1);
  assert.match(opening, />Earlier .*>Later .*<\/div><\/div><[^/].*damaged line/s);
});
