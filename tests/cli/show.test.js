// `show`, and its timeline for Perfetto.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, scratchFolder } from "../support/cli.js";
import { jsonLines, rootSearch } from "../support/tasks.js";
import { addTask, answeredBy, sessionAt, withHistory } from "./history.js";

const AT_80 = { env: { COLUMNS: "80" } };

test("an id from the list opens its task, from any folder", (t) => {
  const { json, run } = withHistory(t);
  const [{ taskId }] = json(["tasks", "--all", "--sort", "cost"]);
  const { stdout, stderr } = run(["show", taskId.slice(0, 6)], AT_80);
  assert.equal(stderr, "");
  assert.match(stdout, /^Task \w{8}: 33s, \$0.75, completed\n> Fix the cart\n/);
  assert.match(stdout, /big · 3 turns · 2 calls \(1 failed\)\n/);
  assert.match(
    stdout,
    /1 +1.0s +20s +\$0.25 +#1 \$ make docs \| tail -5 +0:00\n +↳ failed: non-zero exit\n +2 +1.0s +10s +\$0.25 +#2 (!\d )?\$ make docs +0:21\n +3 +1.0s +\$0.25 +(!\d )?the model answered +0:32/,
  );
});

test("last is the task that ended last, with its findings marked", (t) => {
  const { json, run } = withHistory(t);
  assert.match(
    run(["show", "last", "--all"]).stdout,
    /\n {2}!1 +1m 0\ds [^\n]*search\..*#1 !1 [^\n]*\$ find \/ -name x /s,
  );
  const { prompt, project, calls, turns } = json(["show", "last", "--all", "--project", "shop"]);
  assert.deepEqual([prompt, project, turns.length], ["Past midnight", "/work/shop", 2]);
  assert.deepEqual([calls[0].command, calls[0].callId, calls[0].durationMs], ["make all", "call", 120_000]);
});

test("its time and shares are of the active time, and overlapping calls share the tools' part", (t) => {
  const { run, write } = scratchFolder(t);
  const script = sessionAt("s", "/p", "2026-03-01").user().call("ask_user", {}, 60_000);
  const calls = ["make", "npm test"].map((command) => [command, "bash", { command }]);
  script.asks(calls, { ms: 20_000 }).wait(30_000).result("make", 30_000).result("npm test", 15_000).answer();
  const { stdout } = run(["show", "last", write("a.jsonl", script.text())], AT_80);
  assert.match(stdout, /^Last task, \w{8}: 50s, completed \(and 1m 00s of waiting for you\)\n/);
  assert.deepEqual(
    [...stdout.matchAll(/^ +(\S.*?) +(\d+s) +(\d+%)/gm)].map((row) => row.slice(1).join()),
    ["Model,20s,40%", "Tools,30s,60%", "make,30s,40%", "npm test,15s,20%"],
  );
  assert.match(stdout, /Calls overlap, so they add up to 45s and their shares are scaled to fit/);
});

test("a subagent's task has shares of its own, even beside its parent", (t) => {
  const { run, json } = scratchFolder(t);
  const family = fixture("cases/subagent");
  const { taskId } = json(["tasks", family]).find(({ subagent }) => subagent);
  assert.match(run(["show", taskId, family]).stdout, /Tools +1m 00s +97% .*\n +npm test +1m 00s +97% /);
});

test("a whole id wins, a shared prefix is refused, and an unknown one finds nothing", (t) => {
  const { json, run, write } = scratchFolder(t);
  const traces = ["case-10", "case-1", "case-1", "case-11"].map((taskId, index) => ({
    ...rootSearch(index + 1, { at: index * 1e6 }),
    taskId,
  }));
  const file = write("a.jsonl", jsonLines(traces));
  assert.equal(json(["show", "case-1", file]).toolWallMs, 3);
  for (const [args, status, message] of [
    [["case-1", file], 0, /2 tasks have this id, and this is the latest/],
    [["case", file], 2, /begin with case: case-1, case-10, case-11\./],
    [["nope", file], 1, /No task's id begins with nope/],
    [["last", file, "--since", "today"], 1, /No task passes the filters/],
    [[], 2, /show needs a task/],
    [[file], 2, /show needs a task before the PATH/],
  ]) {
    const done = run(["show", ...args]);
    assert.equal(done.status, status, args.join(" "));
    assert.match(done.stderr, message);
  }
});

test("a task of 600 calls fits 60 lines of 80 columns, and --limit says how many steps get a row", (t) => {
  const { run, write } = scratchFolder(t);
  const commands = Array.from({ length: 600 }, (_, index) => [
    `cd /p && echo ${index + 1} ${"long ".repeat(30)}`,
    10,
  ]);
  commands[549] = ["make slow", 90_000];
  const file = write(
    "a.jsonl",
    answeredBy(addTask(sessionAt("s", "/p", "2026-03-01"), "Go", commands), "m").text(),
  );
  const brief = run(["show", "last", file], AT_80).stdout.trimEnd().split("\n");
  assert.ok(brief.length <= 60 && brief.some((line) => /1m 30s .*#550 \$ make slow/.test(line)));
  const lines = run(["show", "last", file, "--limit", "999"], AT_80).stdout.split("\n");
  assert.ok(lines.every((line) => line.length <= 80));
  assert.equal(
    lines.filter((line) => /^ *(\d+) +1.0s +10ms +(\S+ +)?#\1 \$ echo \1 long/.test(line)).length,
    599,
  );

  const { stdout } = run(["show", "last", file, "--limit", "1"], AT_80);
  assert.match(
    stdout,
    /9m 09s +5.5s +(\S+ +)?… 549 turns, 549 calls +0:00\n.*#550 \$ make slow +9:14\n.*… 51 turns, 50 calls +10:45\n600 smaller steps are folded/,
  );
});

test("a narrow screen keeps the calls, each without the project's folder", (t) => {
  const { run, write } = scratchFolder(t);
  const script = addTask(sessionAt("s", "/my app", "2026-03-01"), "Go", [
    ['cd "/my app" && make a', 10],
    ["cd /my && make b", 10],
  ]);
  const show = (COLUMNS) =>
    run(["show", "last", write("a.jsonl", script.text())], { env: { COLUMNS } }).stdout;
  assert.match(show("40"), /10ms +#1 \$ make a\n/);
  assert.match(show("32"), /10ms +#1 \$ make a\n/);
  assert.match(show("80"), /#2 \$ cd \/my && make b /);
});

test("a trace with no turns or commands still has its calls", (t) => {
  const { stdout } = scratchFolder(t).run(["show", "last", fixture("stored/traces-v1.jsonl")]);
  assert.match(stdout, /\n +Tool +Call +At\n.*#1 /);
});

test("no slice is empty, or overlaps another on its thread", (t) => {
  const { run, write, root } = scratchFolder(t);
  const file = write(
    "a.jsonl",
    sessionAt("s", "/p", "2026-03-01").user().bash("a", 0).bash("b", 0).bash("c", 5).answer().text(),
  );
  assert.equal(run(["show", "last", file, "--perfetto", "task.json"]).status, 0);
  const slices = JSON.parse(readFileSync(join(root, "task.json"), "utf8")).traceEvents.filter(
    ({ ph }) => ph === "X",
  );
  assert.equal(slices.length, 7);
  const freeAt = new Map();
  for (const { tid, ts, dur } of slices) {
    assert.ok(dur > 0 && ts >= (freeAt.get(tid) ?? 0));
    freeAt.set(tid, ts + dur);
  }
});

test("--perfetto gives the model a thread, and each parallel call one", (t) => {
  const { run, write, root } = scratchFolder(t);
  const script = sessionAt("s", "/p", "2026-03-01").user();
  script.asks(
    [
      ["a", "bash", { command: "make a" }],
      ["b", "bash", { command: "make b" }],
    ],
    { ms: 1_000 },
  );
  script.wait(5_000).result("a", 5_000).result("b", 3_000);
  script
    .asks([["c", "read", { path: "/p/src/a.js" }]], { ms: 2_000 })
    .wait(10)
    .result("c", 10)
    .answer({ ms: 500 });
  const file = write("a.jsonl", answeredBy(script, "m").text());
  assert.equal(run(["show", "last", file, "--perfetto", "task.json"]).status, 0);
  const { traceEvents } = JSON.parse(readFileSync(join(root, "task.json"), "utf8"));
  const slices = traceEvents
    .filter(({ ph }) => ph === "X")
    .map(({ tid, name, ts, dur }) => [tid, name, ts / 1e3, dur / 1e3]);
  assert.deepEqual(slices, [
    [1, "m", 0, 1_000],
    [1, "m", 6_000, 2_000],
    [1, "m", 8_010, 500],
    [2, "$ make b", 1_000, 3_000],
    [3, "$ make a", 1_000, 5_000],
    [2, "read src/a.js", 8_000, 10],
  ]);

  const { status, stderr } = run(["show", "last", file, "--perfetto", file]);
  assert.deepEqual([status, readFileSync(file, "utf8")], [2, script.text()]);
  assert.match(stderr, /--perfetto takes a name such as task\.json/);
});

test("the project's folder is left out when it is written from the home too", (t) => {
  const { run, write } = scratchFolder(t);
  const show = (cwd) => {
    const script = addTask(sessionAt("s", cwd, "2026-03-01"), "Go", [["cd ~/code/app && make", 10]]);
    return run(["show", "last", write("a.jsonl", script.text())]).stdout;
  };
  for (const home of ["/home/ann", "/Users/ann", "/root"])
    assert.match(show(`${home}/code/app`), /#1 \$ make /);
  for (const other of ["/srv/code/app", "/home/ann/old/code/app"]) assert.match(show(other), /#1 \$ cd ~/);
});
