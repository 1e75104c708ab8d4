// The filters, `report --by`, `tasks` and CSV.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, scratchFolder } from "../support/cli.js";
import { jsonLines, rootSearch } from "../support/tasks.js";
import { addTask, answeredBy, sessionAt, withHistory } from "./history.js";

const FIGURES = ["taskCount", "taskWallMs", "modelWallMs", "toolWallMs", "userWaitMs", "avoidableMs"];
const sum = (rows, field) => rows.reduce((total, row) => total + (row[field] ?? 0), 0);
const pick = (rows, ...fields) => rows.map((row) => fields.map((field) => row[field]));

test("each filter keeps the tasks that it names", (t) => {
  const { json } = withHistory(t);
  const prompts = (filter, env) =>
    json(["tasks", "--all", ...filter.split(" ")], { env }).map((it) => it.prompt);
  for (const [filter, expected] of [
    ["--until 2026-03-01", ["Fix the cart"]],
    ["--since 2026-03-02 --until 2026-03-02", ["Past midnight"]],
    ["--until 2026-03-03T10:00", ["Past midnight", "Fix the cart"]],
    ["--since 2026-03-03 --until 9999-12-31", ["Find it"]],
    ["--project blog", ["Find it"]],
    ["--project /shop/", ["Past midnight", "Fix the cart"]],
    ["--session aa", ["Past midnight", "Fix the cart"]],
    ["--session b-2", []],
    ["--model acme/BIG", ["Fix the cart"]],
    ["--model small --project shop", ["Past midnight"]],
  ]) {
    assert.deepEqual(prompts(filter), expected, filter);
  }
  assert.deepEqual(prompts("--until 2026-03-01", { TZ: "America/New_York" }), [
    "Past midnight",
    "Fix the cart",
  ]);
});

test("the filters hold for traces and diff too, and --project looks beyond this folder", (t) => {
  const { json, run } = withHistory(t);
  assert.equal(run(["traces", "--project", "shop"]).stdout.trim().split("\n").length, 2);
  assert.equal(json(["diff", "--all", "--from", "core@1", "--to", "core@2", "--model", "big"]).taskCount, 1);
});

test("today and yesterday are local days", (t) => {
  const { json, write } = scratchFolder(t);
  // In this zone it is now about noon, so that no day ends during the test.
  const hours = new Date().getUTCHours() - 12;
  const env = { TZ: `Etc/GMT${hours < 0 ? "" : "+"}${hours}` };
  const ages = [1, 14, 30, 40];
  const traces = ages.map((age) => rootSearch(age, { at: Date.now() - age * 3_600_000 }));
  const file = write("a.jsonl", jsonLines(traces));
  const found = (...filter) => json(["tasks", file, ...filter], { env }).map((it) => it.toolWallMs);
  assert.deepEqual(found("--since", "today"), [1]);
  assert.deepEqual(found("--since", "yesterday", "--until", "yesterday"), [30, 14]);
  assert.deepEqual(found("--until", "20h"), [40, 30]);
});

test("a filter that can't apply, or matches nothing, says so", (t) => {
  const { run } = withHistory(t);
  assert.match(run(["report", "--all", "--model", "huge"]).stderr, /No task matches.*--by model/);
  assert.match(
    run(["report", fixture("stored/traces-v1.jsonl"), "--project", "a"]).stderr,
    /no known project/,
  );
});

test("each grouping has its keys, in its order", (t) => {
  const { json } = withHistory(t);
  const groups = (by) => pick(json(["report", "--all", "--by", by]).groups, "key", "taskWallMs", "costUsd");
  assert.deepEqual(groups("day"), [
    ["2026-03-01", 33_000, 0.75],
    ["2026-03-02", 122_000, 0.02],
    ["2026-03-03", 62_000, undefined],
  ]);
  assert.deepEqual(groups("week"), [
    ["2026-02-23", 33_000, 0.75],
    ["2026-03-02", 184_000, 0.02],
  ]);
  assert.deepEqual(groups("project"), [
    ["/work/shop", 155_000, 0.77],
    ["/work/Blog", 62_000, undefined],
  ]);
  assert.deepEqual(groups("model"), [
    ["small", 184_000, 0.02],
    ["big", 33_000, 0.75],
  ]);
  assert.deepEqual(groups("agent"), [["pi", 217_000, 0.77]]);
  assert.deepEqual(
    groups("session").map(([key]) => key),
    ["aab-2", "bbb-3", "aaa-1"],
  );
});

test("groups and tasks add up to the plain report, with subagents and old traces too", (t) => {
  const { json } = scratchFolder(t);
  const paths = ["sessions", "cases/subagent", "stored/traces-v1.jsonl"].map(fixture);
  const report = json(["report", ...paths]);
  const tasks = json(["tasks", ...paths]);
  assert.ok(tasks.some((task) => task.subagent && task.taskWallMs === 0));
  for (const by of ["day", "week", "project", "session", "model", "agent", "command"]) {
    const { groups, ...rest } = json(["report", ...paths, "--by", by]);
    assert.deepEqual(rest, report, by);
    if (by === "command") {
      assert.equal(sum(groups, "callCount"), sum(tasks, "callCount"));
      assert.equal(sum(groups, "callMs"), sum(report.tools, "callMs"));
    } else {
      for (const field of FIGURES) assert.equal(sum(groups, field), report[field], `${by} ${field}`);
    }
  }
  for (const field of FIGURES) assert.equal(sum(tasks, field), report[field], field);
});

test("runs that differ only in their filters are one command", (t) => {
  const { json } = withHistory(t);
  assert.deepEqual(json(["report", "--all", "--by", "command"]).groups, [
    { key: "make all", callCount: 1, callMs: 120_000, failureCount: 0, carriedTokens: 0 },
    { key: "find / -name x", callCount: 1, callMs: 60_000, failureCount: 0, carriedTokens: 0 },
    { key: "make docs", callCount: 2, callMs: 30_000, failureCount: 1, carriedTokens: 0 },
  ]);
});

test("--by command covers the calls that a trace has no room for", (t) => {
  const { json, write } = scratchFolder(t);
  const commands = [...Array.from({ length: 600 }, (_, index) => [`echo ${index}`, 1]), ["make last", 900]];
  const file = write("a.jsonl", addTask(sessionAt("s", "/p", "2026-03-01"), "Go", commands).text());
  const { groups, droppedCallCount } = json(["report", file, "--by", "command"]);
  assert.deepEqual([droppedCallCount, groups.length, groups[0].key], [101, 601, "make last"]);
});

test("past 10,000 commands the quickest share a row, and the sums hold", (t) => {
  const { run, write } = scratchFolder(t);
  const script = sessionAt("s", "/p", "2026-03-01");
  for (let task = 0; task < 110; task++) {
    const echoes = Array.from({ length: 100 }, (_, index) => [`echo ${task} ${index}`, 1]);
    addTask(script, "Go", [["make", 500], ...echoes]);
  }
  const { stdout, stderr } = run(["report", write("a.jsonl", script.text()), "--by", "command", "--json"]);
  const { groups } = JSON.parse(stdout);
  assert.deepEqual(pick(groups.slice(0, 2), "key", "callCount"), [
    ["make", 110],
    ["(quicker commands)", 5_001],
  ]);
  assert.deepEqual([sum(groups, "callCount"), sum(groups, "callMs")], [11_110, 66_000]);
  assert.match(stderr, /over 10,000 different commands/);
});

test("tasks ranks by active time, cost or avoidable time", (t) => {
  const { json, run } = withHistory(t);
  const first = (...options) => json(["tasks", "--all", "--limit", "1", ...options]).map((it) => it.prompt);
  assert.deepEqual(
    [first(), first("--sort", "cost"), first("--sort", "avoidable")],
    [["Past midnight"], ["Fix the cart"], ["Find it"]],
  );
  const [top] = json(["tasks", "--all"]);
  assert.deepEqual(pick([top], "sessionId", "startedAt", "outcome", "project"), [
    ["aab-2", "2026-03-01T23:59:01.000Z", "completed", "/work/shop"],
  ]);
  const { stdout } = run(["tasks", "--all", "--limit", "2"]);
  assert.match(stdout, /^The top 2 of 3 tasks, by active time/);
  assert.match(
    stdout,
    new RegExp(`${top.taskId.slice(0, 8)} +2m 02s +2.0s +2m 00s .*\\$0.02 .*\n  shop · Past midnight\n`),
  );
});

test("a table's last row covers the groups that it leaves out", (t) => {
  const { stdout } = withHistory(t).run(["report", "--all", "--by", "day", "--limit", "1"]);
  assert.match(stdout, /\n2026-03-03 +1 +1m 02s .*\nAll 3 +3 +3m 37s /);
  assert.match(stdout, /The longest day, 2026-03-02, took 2m 02s\. The last row includes 2 earlier days/);
});

test("CSV has the JSON's names, and an empty cell for what isn't known", (t) => {
  const { stdout } = withHistory(t).run(["report", "--all", "--by", "project", "--csv"]);
  assert.match(stdout, /^key,taskCount,taskWallMs,modelWallMs,toolWallMs,userWaitMs,avoidableMs,costUsd\n/);
  assert.match(
    stdout,
    /\n\/work\/shop,2,155000,5000,150000,0,\d+,0.77\n\/work\/Blog,1,62000,2000,60000,0,\d+,\n$/,
  );
});

test("a hostile command, prompt or project stays text", (t) => {
  const { run, write } = scratchFolder(t);
  const escapes = "\x1b]0;title\x07\x9b2J\u202e\r";
  const script = addTask(sessionAt("s", `@SUM(1)${escapes}`, "2026-03-01"), `+1${escapes}`, [
    [`=cmd|"calc",A1\n${escapes}`, 4_000],
    ["-2+3", 3_000],
    ["  =1", 2_000],
  ]);
  const file = write("a.jsonl", answeredBy(script, "m").text());
  const output = (call) => {
    const { status, stdout, stderr } = run([...call.split(" "), file]);
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stdout.replaceAll("\n", ""), /[\p{Cc}\p{Bidi_Control}]/u, call);
    return stdout;
  };
  for (const call of ["tasks", "show last", "report --by command", "report --by project"]) {
    assert.match(output(call), /title/);
    assert.ok(JSON.stringify(JSON.parse(output(`${call} --json`))).includes("\\u001b]0;title"));
  }
  assert.match(
    output("report --by command --csv"),
    /\n"'=cmd\|""calc"",A1\n[^"]*",1,4000,0,0,\n'-2\+3,.*\n' {2}=1,/,
  );
  assert.match(output("report --by project --csv"), /\n"?'@SUM/);
  assert.match(output("tasks --csv"), /,"?'@SUM.*,'\+1/);
});

test("a page names the filter's text only with --with-commands", (t) => {
  const { run, root } = withHistory(t);
  const page = (...options) => {
    assert.match(run(["report", "--project", "shop", "--html", "a.html", ...options]).stdout, /project shop/);
    return readFileSync(join(root, "a.html"), "utf8");
  };
  assert.doesNotMatch(page(), /shop|make all|midnight/);
  assert.match(page("--with-commands"), /project shop/);
});

test("a wrong query exits with 2, and says what is wrong", (t) => {
  const { run } = withHistory(t);
  for (const [call, cause] of [
    ["report --all --until soon", /--until must be today, yesterday/],
    ["report --all --since 2026-03-02 --until 2026-03-01", /--since must come before --until/],
    ["report --all --by year", /--by must be one of day, week/],
    ["report --all --csv", /only with --by/],
    ["report --all --project=", /needs some text/],
    ["report --stored --project shop", /doesn't name its project/],
    ["report --all --with-commands", /needs --html/],
    ["tasks --all --sort size", /--sort must be one of time/],
    ["tasks --all --json --csv", /Choose one/],
  ]) {
    const { status, stdout, stderr } = run(call.split(" "));
    assert.deepEqual([status, stdout], [2, ""], call);
    assert.match(stderr, cause);
  }
});

test("filters that leave no task of the logs are no error, and are not blamed on traces", (t) => {
  const { run, write } = withHistory(t);
  const labels = write("labels.csv", "callId,avoidable\ncall,true\n");
  const commands = [
    ["traces", "--facts"],
    ["diff", "--from", "core@1", "--to", "core@2"],
    ["score", "--labels", labels],
    ["advice"],
  ];
  for (const filter of [
    ["--since", "2099-01-01"],
    ["--model", "none"],
  ]) {
    for (const command of commands) {
      const { status, stdout, stderr } = run([...command, "--all", ...filter]);
      assert.equal(status, 0, stderr);
      assert.doesNotMatch(stdout + stderr, /needs session files|NaN|No change would/);
    }
  }
});
