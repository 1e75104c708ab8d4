// The text, the page, JSON and CSV only render one set of figures.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, scratchFolder } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";
import { Script } from "../support/session-script.js";

const MIXED = [
  join(packageRoot, "examples/sample"),
  ...["sessions", "agent-logs", "cases/subagent"].map(fixture),
];
const DURATION = String.raw`\d+m \d+s|[\d.]+m?s`;

/** Whether a length of time, as it is shown, is that many milliseconds, rounded. */
function assertShows(shown, ms) {
  const [, minutes = 0, number, unit] = shown.match(/^(?:(\d+)m )?([\d.]+)(m?s)$/);
  const step = unit === "ms" ? 1 : number.includes(".") ? 100 : 1_000;
  const value = minutes * 60_000 + number * (unit === "ms" ? 1 : 1_000);
  assert.ok(Math.abs(value - ms) <= step / 2, `${shown} for ${ms} ms`);
}

function assertCosts(shown, usd) {
  if (usd === undefined) return assert.equal(shown, "-");
  assert.equal(shown, `$${usd.toFixed(shown.split(".")[1].length)}`);
}

function outputs(t) {
  const { run, json, root } = scratchFolder(t);
  const text = (...args) => run([...args, ...MIXED], { env: { COLUMNS: "200" } }).stdout;
  text("report", "--html", "page.html");
  const html = readFileSync(join(root, "page.html"), "utf8").split("<body>")[1];
  const page = html
    .replaceAll("<wbr>", "")
    .replace(/<[^>]+>/g, " ")
    .replaceAll("&lt;", "<")
    .replace(/\s+/g, " ");
  const csv = (...args) => {
    const [headings, ...rows] = text(...args, "--csv")
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(","));
    return rows.map((row) => Object.fromEntries(headings.map((heading, at) => [heading, row[at]])));
  };
  return { text, html, page, csv, json: (...args) => json([...args, ...MIXED]) };
}

test("the totals and each row's time and share are the same in the text, the page and JSON", (t) => {
  const { text, page, json } = outputs(t);
  const [report, all] = [text("report"), json("report")];
  const [counts] = report.match(/\d+ tasks · \d+ tool calls \(\d+ failed\)/);
  assert.equal(counts, `${all.taskCount} tasks · ${all.callCount} tool calls (${all.failureCount} failed)`);
  const [headline, worked, cost] = report.match(RegExp(`The agent worked (${DURATION}).*?(\\$[\\d.]+)`));
  assertShows(worked, all.taskWallMs - all.userWaitMs);
  assertCosts(cost, all.usage.costUsd);
  assert.ok(page.includes(counts) && page.includes(headline));

  const times = new Map([
    ["Model", all.modelWallMs],
    ["Tools", all.toolWallMs],
    ...all.programs.map(({ program, callMs }) => [program, callMs]),
  ]);
  const rows = [...report.matchAll(RegExp(`^ *(\\S.*?)  +~?(${DURATION}) +(<?\\d+%)`, "gm"))];
  const named = rows.filter(([, label]) => times.has(label));
  assert.ok(named.length >= 5);
  for (const [, label, time, share] of named) {
    assertShows(time, times.get(label));
    assert.match(page, RegExp(` ${label}[^%]* ${time} ${share}`));
  }

  const models = [
    ...report.matchAll(RegExp(`^  (\\S+) +(\\$[\\d.]+) +(\\d+%) .*  (${DURATION}) in (\\d+) turns`, "gm")),
  ];
  assert.ok(models.length >= 2);
  for (const [, name, usd, share, time, turns] of models) {
    const { modelMs, turnCount, usage } = all.models.find(({ model }) => model === name);
    assertShows(time, modelMs);
    assertCosts(usd, usage.costUsd);
    assert.equal(Number(turns), turnCount);
    assert.match(page, RegExp(` ${name}[^%]* \\${usd} ${share}`));
  }
});

test("every group is the same in the text, JSON and CSV, and the groups add up to the whole", (t) => {
  const { text, csv, json } = outputs(t);
  for (const by of ["day", "week", "project", "session", "agent", "model", "thinking"]) {
    const { groups, ...all } = json("report", "--by", by);
    const rows = csv("report", "--by", by);
    const asText = (group) => Object.keys(rows[0]).map((key) => String(group[key] ?? ""));
    assert.deepEqual(rows.map(Object.values), groups.map(asText), by);
    const sum = (key) => groups.reduce((total, group) => total + (group[key] ?? 0), 0);
    for (const key of ["taskCount", "taskWallMs", "modelWallMs", "toolWallMs", "avoidableMs"])
      assert.equal(sum(key), all[key], `${key} by ${by}`);
    assert.equal(sum("costUsd").toFixed(8), all.usage.costUsd.toFixed(8));
  }
  const lines = text("report", "--by", "agent")
    .split("\n")
    .map((line) => line.split(/ {2,}/));
  for (const { key, taskCount, modelWallMs, toolWallMs, costUsd } of json("report", "--by", "agent").groups) {
    const [, tasks, , model, tools, , cost] = lines.find(([first]) => first === key);
    assert.equal(Number(tasks), taskCount);
    assertShows(model, modelWallMs);
    assertShows(tools, toolWallMs);
    assertCosts(cost, costUsd);
  }
});

test("the page's trend is the report by day, and its tasks are those of the list", (t) => {
  const { html, csv, json } = outputs(t);
  const trend = [...html.matchAll(/<th scope="row">([\d-]+)<\/th><td>(.*?)<\/td>.*?<td>(\d+)<\/td><\/tr>/g)];
  const days = json("report", "--by", "day").groups;
  assert.deepEqual(
    trend.map(([, day, , tasks]) => [day, Number(tasks)]),
    days.map(({ key, taskCount }) => [key, taskCount]),
  );
  for (const [at, day] of days.entries())
    assertShows(trend[at][2], (day.taskWallMs - day.userWaitMs) / day.taskCount);

  const tasks = json("tasks", "--limit", "99");
  const keys = ["taskId", "taskWallMs", "modelWallMs", "toolWallMs", "avoidableMs", "costUsd", "turnCount"];
  const picked = (task) => keys.map((key) => String(task[key] ?? ""));
  assert.deepEqual(csv("tasks", "--limit", "99").map(picked), tasks.map(picked));
  const listed = [...html.matchAll(/data-time="(\d+)" data-cost="(\d+)" data-avoidable="(\d+)"/g)];
  const figures = (task) => [
    task.taskWallMs - task.userWaitMs,
    Math.round((task.costUsd ?? 0) * 1e9),
    task.avoidableMs,
  ];
  const known = new Set(tasks.map((task) => figures(task).join()));
  assert.ok(listed.length >= 12);
  // A subagent's time is its parent's in the list, so that the rows add up. The page shows its own.
  const ofSubagents = tasks.filter(({ subagent }) => subagent).map((task) => `${figures(task)[1]}`);
  for (const [, ...shown] of listed)
    assert.ok(known.has(shown.join()) || ofSubagents.includes(shown[1]), shown.join());
});

test("each model of a long task has its own time and cost, from its log and from its trace", (t) => {
  const { run, json, write } = scratchFolder(t);
  const script = new Script().user();
  for (const [model, count, ms, total] of [
    ["first", 500, 2_000, 0.01],
    ["second", 700, 1_000, 0.02],
  ]) {
    const usage = { input: 1_000, output: 10, cost: { total } };
    for (let turn = 0; turn < count; turn++)
      script.asks([["call", "ls", { path: `${turn}` }]], { ms, model, usage }).result("call", 0);
  }
  const log = write("log.jsonl", script.text());
  for (const path of [log, write("traces.jsonl", run(["traces", log]).stdout)]) {
    const expected = [
      ["first", 500, 1_000_000, 5],
      ["second", 700, 700_000, 14],
    ];
    const { models, groups } = json(["report", path, "--by", "model"]);
    assert.deepEqual(
      models.map((it) => [it.model, it.turnCount, it.modelMs, it.usage.costUsd]),
      expected,
    );
    assert.deepEqual(
      groups.map((it) => [it.key, it.turnCount, it.modelWallMs, it.costUsd]),
      expected,
    );
    assert.match(run(["report", path]).stdout, /second +\$14\.00 .*11m 40s/);
  }
});
