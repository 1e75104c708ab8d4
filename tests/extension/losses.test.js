// Nothing is lost, left out or deleted without a word.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CLI } from "../support/cli.js";
import { runPi, waitUntil } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { Script } from "../support/session-script.js";
import { rootSearch } from "../support/tasks.js";
import { helper, startPi, startReceiver, TOOLTIME, tooltimeScratch } from "./support.js";

const DAY = 86_400_000;
const occurrences = (text, part) => text.split(part).length - 1;
const reportStored = (scratch, ...args) =>
  spawnSync(process.execPath, [CLI, "report", "--stored", ...args], {
    ...scratch.command(),
    encoding: "utf8",
  });

test("by default nothing is deleted, and no log is too old or too long to import", async (t) => {
  const scratch = await tooltimeScratch(t);
  const longAgo = Date.now() - 2_000 * DAY;
  const script = new Script({ cwd: scratch.project, at: longAgo });
  for (let count = 0; count < 2_100; count++) script.wait(10).user().answer();
  const log = scratch.write("agent/sessions/a/a.jsonl", script.text());
  const elsewhere = scratch.write(join(scratch.storeRoot, "0123456789abcdef0123/old.jsonl"), "{}\n");
  for (const file of [log, elsewhere]) fs.utimesSync(file, 0, longAgo / 1000);
  const importer = await startPi(scratch);
  assert.match(await importer.tooltime("status"), /retentionDays none, maxTasks none.*\/tooltime import/);
  assert.match(await importer.tooltime("import"), /^Imported 2,100 tasks\. See [^.]*\.$/);
  await importer.stop();

  const pi = await startPi(scratch);
  assert.match(await pi.tooltime("report"), / 2,100 tasks ·/);
  const { stdout, stderr } = reportStored(scratch, "--json");
  assert.deepEqual([JSON.parse(stdout).taskCount, stderr, fs.existsSync(elsewhere)], [2_100, "", true]);
});

test("after a crash, the next Pi says once that import can recover the task, and reports say so until it has", async (t) => {
  const scratch = await tooltimeScratch(t);
  for (const args of [["--no-session"], []]) {
    const killed = await startPi(scratch, { args });
    await killed.task();
    const asked = scratch.model.requests.length;
    scratch.model.reply({ tools: [bash("ls")] }, { hang: true });
    await killed.send({ type: "prompt", message: "Go" });
    await waitUntil(() => scratch.model.requests.length === asked + 2);
    assert.doesNotMatch(await killed.tooltime("status"), /recover/);
    await killed.signal("SIGKILL");
  }
  const advice = /before it stored 1 task\. \/tooltime import can recover it/;
  assert.match(reportStored(scratch).stderr, advice);
  const first = await startPi(scratch);
  await waitUntil(() => advice.test(first.notices()));

  const pi = await startPi(scratch);
  for (const command of ["status", "report"]) assert.match(await pi.tooltime(command), advice);
  assert.equal(occurrences(pi.notices(), "can recover"), 2);
  assert.match(await pi.tooltime("import"), /Imported 1 task/);
  for (const command of ["status", "report"]) assert.doesNotMatch(await pi.tooltime(command), /recover/);
  assert.equal(reportStored(scratch).stderr, "");
});

test("an import larger than one file keeps every task, and pushes none of today's out", async (t) => {
  const scratch = await tooltimeScratch(t, { maxCallsPerTask: 5_000 });
  const script = new Script({ cwd: scratch.project, at: Date.now() - 5 * DAY });
  const ids = Array.from({ length: 4_000 }, (_, index) => `c${index}`);
  for (let count = 0; count < 40; count++) {
    script.wait(10_000).user();
    script.asks(ids.map((id) => [id, "read", { path: id }]));
    for (const id of ids) script.result(id, 0);
    script.answer({ ms: 10 });
  }
  scratch.write("agent/sessions/a/a.jsonl", script.text());
  const today = await startPi(scratch);
  await today.task();
  assert.match(await today.tooltime("import"), /Imported 40 tasks/);
  await today.stop();
  const bytes = scratch.storeFiles().reduce((sum, file) => sum + fs.statSync(file).size, 0);
  assert.ok(bytes > 32 << 20, "the store should be larger than what is loaded as evidence");

  const pi = await startPi(scratch);
  assert.match(await pi.tooltime("report 1d"), / 1 task ·/);
  assert.match(await pi.tooltime("report"), / 41 tasks ·/);
});

test("import takes a task that was lost to kill -9, at once, and none that ran under off", async (t) => {
  const scratch = await tooltimeScratch(t);
  const killed = await startPi(scratch);
  await killed.task();
  await killed.tooltime("mode off");
  await killed.task();
  await killed.tooltime("mode analytics");
  scratch.model.reply({ tools: [bash("ls")] }, { hang: true });
  await killed.send({ type: "prompt", message: "Go" });
  await waitUntil(() => scratch.model.requests.length === 4);

  const pi = await startPi(scratch);
  assert.match(await pi.tooltime("import"), /Nothing to import.*may still be running: 1\./);
  await killed.signal("SIGKILL");
  assert.match(await pi.tooltime("import"), /Imported 1 task\..*in the store: 1\..*mode off: 1\./);
  assert.deepEqual(
    scratch.traces().map(({ source, calls }) => [source, calls.length]),
    [
      [undefined, 0],
      ["pi-session", 1],
    ],
  );
  assert.match(await pi.tooltime("import"), /Nothing to import\. Already in the store: 2\./);
});

test("an import that finds nothing names the setting that excluded it", async (t) => {
  const scratch = await tooltimeScratch(t, { retentionDays: 7 });
  const pi = await startPi(scratch);
  assert.match(
    await pi.tooltime("import"),
    /Nothing to import: Pi has no session with a task in this folder/,
  );
  const script = new Script({ cwd: scratch.project, at: Date.now() - 8 * DAY }).user().answer();
  scratch.write("agent/sessions/a/a.jsonl", script.text());
  assert.doesNotMatch(await pi.tooltime("status"), /import/);
  assert.match(
    await pi.tooltime("import"),
    /Nothing to import\. Left out, as older than retentionDays \(7\): 1\./,
  );
});

test("a report covers its period past maxTasks", async (t) => {
  const scratch = await tooltimeScratch(t, { maxTasks: 10 });
  const daysAgo = (days, count) =>
    Array.from({ length: count }, () => rootSearch(1, { at: Date.now() - days * DAY }));
  for (const days of [1, 2, 3]) scratch.seed(daysAgo(days, 9), `day-${days}`);
  const pi = await startPi(scratch);
  const whole = await pi.tooltime("report 30d");
  assert.match(whole, / 27 tasks ·/);
  assert.doesNotMatch(whole, /maxTasks/);
  assert.match(await pi.tooltime("status"), /Tasks: 10;.*Reports read the older ones too/);
});

test("a task that the store holds twice counts once, as recorded", async (t) => {
  const scratch = await tooltimeScratch(t);
  const recorded = rootSearch(9_000);
  scratch.seed([recorded]);
  scratch.seed([{ ...rootSearch(2_000), source: "pi-session" }, recorded], "copies");
  const pi = await startPi(scratch);
  assert.match(await pi.tooltime("status"), /Tasks: 1;/);
  assert.match(await pi.tooltime("report"), /\b1 task\b.*9\.0s/);
});

test("a project's retention outlasts a Pi in another folder, and a run that doesn't trust it", async (t) => {
  const scratch = await tooltimeScratch(t, { retentionDays: 30 });
  scratch.write("project/.pi/tooltime.json", { retentionDays: 365 });
  const pi = await startPi(scratch);
  await pi.task();
  await pi.stop();
  const [file] = scratch.storeFiles();
  async function survivesAt(days, options) {
    fs.utimesSync(file, 0, (Date.now() - days * DAY) / 1000);
    await (await startPi(scratch, options)).stop();
    return fs.existsSync(file);
  }
  assert.equal(await survivesAt(60, { cwd: scratch.home }), true);
  assert.equal(await survivesAt(60, { args: ["--no-approve"] }), true);
  assert.equal(await survivesAt(366, { cwd: scratch.home }), false);
});

test("a task that can't be stored or exported is told of once, and counted", async (t) => {
  const { remote, requests } = await startReceiver(t, (response) => response.writeHead(403).end());
  const scratch = await tooltimeScratch(t, { remote });
  scratch.write(join(scratch.agentDir, "state"), "a file, which not even root can write below");
  const pi = await startPi(scratch);
  for (let count = 0; count < 3; count++) await pi.task();
  await waitUntil(async () => /writes failed: 3;.* 3 failed/.test(await pi.tooltime("status")));
  assert.match(pi.footer(), /3 not stored/);

  scratch.model.reply("Done");
  const printed = await runPi(scratch, { extensions: [TOOLTIME], args: ["-p", "Go"] });
  assert.deepEqual([printed.code, printed.stdout, requests.length], [0, "Done\n", 4]);
  for (const told of [pi.notices(), printed.stderr]) {
    assert.match(told, /could not be stored: .*Not a directory/);
    assert.deepEqual(
      [occurrences(told, "could not be stored"), occurrences(told, "not be exported: HTTP 403")],
      [1, 1],
    );
  }
});

test("under a Pi that doesn't time its calls, Tooltime stands down and says why", async (t) => {
  for (const PI_LACKS of ["durationMs,messageType", "durationMs"]) {
    const scratch = await tooltimeScratch(t);
    const pi = await startPi(scratch, { extensions: [helper("old-pi")], env: { PI_LACKS } });
    for (let count = 0; count < 2; count++) await pi.task([bash("true")]);
    assert.equal(occurrences(pi.notices(), "needs Pi 1.3 or later"), 1);
    assert.match(await pi.tooltime("report"), /needs Pi 1\.3 or later/);
    await pi.stop();
    assert.deepEqual([scratch.traces(), pi.footer()], [[], undefined]);
  }
});

test("every report on a period that a setting has cut says so, even once the setting is gone", async (t) => {
  const scratch = await tooltimeScratch(t, { maxTasks: 10, retentionDays: 7 });
  const at = Date.now() - 9 * DAY;
  fs.utimesSync(scratch.seed([rootSearch(1, { at })]), 0, at / 1000);
  const pi = await startPi(scratch);
  const causes = (text) => ["retentionDays", "maxTasks"].filter((key) => text.includes(`is cut: ${key}`));
  for (let count = 0; count < 10; count++) await pi.task();
  assert.deepEqual(causes(await pi.tooltime("report 30d")), ["retentionDays"]);
  assert.deepEqual(causes(await pi.tooltime("report 7d")), []);
  await pi.task();
  assert.deepEqual(causes(await pi.tooltime("report session")), ["maxTasks"]);
  await pi.stop();

  scratch.write("agent/tooltime.json", {});
  const reader = await startPi(scratch);
  for (const command of ["report", "report all", "findings", "tasks"])
    assert.deepEqual(causes(await reader.tooltime(command)), ["retentionDays", "maxTasks"], command);
  assert.deepEqual(causes(await reader.tooltime("report session")), []);
  assert.equal(JSON.parse(reportStored(scratch, "--json").stdout).passedOver.length, 2);
  assert.deepEqual(causes(reportStored(scratch).stderr), ["retentionDays", "maxTasks"]);
  assert.deepEqual(causes(reportStored(scratch, "--since", "7d").stderr), ["maxTasks"]);
});

test("a task that was switched off midway is not imported, though last can show it", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch);
  const task = pi.task([bash("sleep 2")]);
  await pi.waitFor("tool_execution_start", 0);
  await pi.send({ type: "prompt", message: "/tooltime mode off" });
  await task;
  await pi.tooltime("mode analytics");
  assert.match(await pi.tooltime("import"), /Nothing to import/);
  assert.match(await pi.tooltime("last"), /\$ sleep 2/);
});
