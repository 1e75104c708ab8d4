// The store on disk, when all is well and when it isn't.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { packageRoot } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { Script } from "../support/session-script.js";
import { jsonLines, rootSearch, thawed } from "../support/tasks.js";
import { startPi, TAKES_PATCHES, tooltimeScratch } from "./support.js";

const mode = (path) => fs.statSync(path).mode & 0o777;

/** The agent finishes its task, and the report has it, whatever became of the write. */
async function statusAfterTask(scratch, options, turns = [bash("true")]) {
  const pi = await startPi(scratch, options);
  await pi.task(turns);
  assert.equal((await pi.send({ type: "get_last_assistant_text" })).data.text, "Done");
  assert.match(await pi.tooltime("report session"), /1 task ·/);
  return pi.tooltime("status");
}

test("the store is private, keeps maxTasks, and is what report --stored reads", async (t) => {
  const scratch = await tooltimeScratch(t, { maxTasks: 10 });
  const pi = await startPi(scratch);
  for (let count = 0; count < 11; count++) await pi.task();
  await pi.task([bash("true")]);
  await pi.stop();
  assert.deepEqual(
    [scratch.storeRoot, scratch.store, ...scratch.storeFiles()].map(mode),
    [0o700, 0o700, 0o600],
  );
  assert.deepEqual(
    scratch.traces().map(({ calls }) => calls.length),
    [0, 0, 0, 0, 0, 0, 0, 0, 0, 1],
  );

  const cli = [join(packageRoot, "lib/cli/main.js"), "report", "--stored", "--json"];
  const { taskCount, callCount } = JSON.parse(execFileSync(process.execPath, cli, scratch.command()));
  assert.deepEqual([taskCount, callCount], [10, 1]);
});

test("files past retention go, in every project, and the agent directory may be a link", async (t) => {
  const scratch = await tooltimeScratch(t, { retentionDays: 2 });
  const elsewhere = scratch.write(join(scratch.storeRoot, "0123456789abcdef0123/old.jsonl"), "{}\n");
  const files = [scratch.seed([rootSearch(1)], "old"), elsewhere, scratch.seed([rootSearch(1)], "recent")];
  for (const [index, days] of [3, 3, 1].entries())
    fs.utimesSync(files[index], 0, Date.now() / 1000 - days * 86_400);
  const linked = join(scratch.root, "linked");
  fs.symlinkSync(scratch.agentDir, linked);
  const status = await statusAfterTask(scratch, { env: { PI_CODING_AGENT_DIR: linked } });
  assert.match(status, /Tasks: 2;/);
  assert.doesNotMatch(status, /error|warning/);
  assert.deepEqual(files.map(fs.existsSync), [false, false, true]);
});

test("a project's retention is its own, and a config in doubt deletes nothing", async (t) => {
  const scratch = await tooltimeScratch(t, '{"retentionDays": 365,}');
  const elsewhere = scratch.write(join(scratch.storeRoot, "0123456789abcdef0123/old.jsonl"), "{}\n");
  const files = [scratch.seed([rootSearch(1)]), elsewhere];
  for (const file of files) fs.utimesSync(file, 0, Date.now() / 1000 - 60 * 86_400);
  async function survivors() {
    await (await startPi(scratch, { args: ["--approve"] })).stop();
    return files.map(fs.existsSync);
  }
  assert.deepEqual(await survivors(), [true, true]);
  scratch.write("agent/tooltime.json", { retentionDays: "365" });
  assert.deepEqual(await survivors(), [true, true]);
  scratch.write("agent/tooltime.json", { retentionDays: 365 });
  scratch.write("project/.pi/tooltime.json", { retentionDays: 1 });
  assert.deepEqual(await survivors(), [false, true]);
});

test("import leaves what another Pi will store: a running task, and a folder below", async (t) => {
  const scratch = await tooltimeScratch(t);
  const cwd = join(scratch.project, "below");
  fs.mkdirSync(cwd);
  await (await startPi(scratch, { cwd })).task([bash("true")]);
  const busy = await startPi(scratch);
  scratch.model.reply({ tools: [bash("echo begun; sleep 30")] });
  await busy.send({ type: "prompt", message: "Go" });
  await busy.waitFor("tool_execution_update");
  const pi = await startPi(scratch);
  assert.doesNotMatch(await pi.tooltime(), /import/);
  assert.match(await pi.tooltime("import"), /Nothing to import/);
  await busy.send({ type: "abort" });
});

test("import says what maxTasks made it leave out", async (t) => {
  const scratch = await tooltimeScratch(t, { maxTasks: 10 });
  const script = new Script({ cwd: scratch.project, at: Date.now() - 60_000 });
  for (let count = 0; count < 14; count++) script.wait(10).user().answer();
  scratch.write("agent/sessions/a/a.jsonl", script.text());
  const pi = await startPi(scratch);
  assert.match(await pi.tooltime("import"), /Imported 10 tasks.*past maxTasks: 4/);
  assert.match(
    await pi.tooltime("report"),
    / 10 tasks ·.*This period is cut: .*maxTasks made import leave out/,
  );
  scratch.write("agent/tooltime.json", {});
  await pi.tooltime("reload");
  assert.match(await pi.tooltime("import"), /Imported 4 tasks.*Already in the store: 10/);
  assert.doesNotMatch(await pi.tooltime("report"), /is cut/);
});

test("a torn line, and a line from a set that this build lacks, cost nothing else and stay as they are", async (t) => {
  const scratch = await tooltimeScratch(t);
  const foreign = { ...thawed(rootSearch(9_000)), detectorSets: ["acme@3"] };
  foreign.findings[0].code = "acme.slow";
  const content = jsonLines([rootSearch(1), foreign]) + JSON.stringify(rootSearch(1)).slice(0, 90);
  const file = scratch.write(join(scratch.store, "torn.jsonl"), content);
  assert.match(await statusAfterTask(scratch), /Tasks: 3;.*torn\.jsonl: skipped 1 damaged line/);
  assert.equal(fs.readFileSync(file, "utf8"), content);
});

test("a load reads the newest 32 MiB", async (t) => {
  const scratch = await tooltimeScratch(t);
  const padded = (mebibytes) => ({ ...rootSearch(1), padding: "x".repeat(mebibytes << 20) });
  scratch.seed([3, 3, 3, 5, 5, 5, 16].map(padded));
  assert.match(await statusAfterTask(scratch), /Tasks: 4;.*skipped 1 damaged line/);
});

test("links are refused, and nothing is written through them", async (t) => {
  const scratch = await tooltimeScratch(t);
  const target = scratch.write("outside/target.jsonl", jsonLines([rootSearch(1)]));
  fs.mkdirSync(scratch.store, { recursive: true });
  fs.symlinkSync(target, join(scratch.store, "soft.jsonl"));
  fs.linkSync(target, join(scratch.store, "hard.jsonl"));
  const status = await statusAfterTask(scratch);
  assert.match(status, /Tasks: 1;/);
  assert.match(status, /soft\.jsonl: refused, as it is a symbolic link/);
  assert.match(status, /hard\.jsonl: refused, as it is a file with more than one hard link/);

  for (const folder of [scratch.store, scratch.storeRoot]) {
    fs.rmSync(folder, { recursive: true });
    fs.symlinkSync(join(scratch.root, "outside"), folder);
    assert.match(await statusAfterTask(scratch), /Latest storage error: .*refused, as it is a symbolic link/);
    assert.deepEqual(fs.readdirSync(join(scratch.root, "outside")), ["target.jsonl"]);
  }
});

test("a store that can't be made is named", async (t) => {
  const scratch = await tooltimeScratch(t);
  scratch.write("agent/state", "a file, which not even root can write below");
  assert.match(await statusAfterTask(scratch), /Latest storage error: .*Not a directory/);
});

test("a full disk is named", async (t) => {
  if (spawnSync("unshare", ["-rm", "true"]).status !== 0) return t.skip("needs Linux with user namespaces");
  const scratch = await tooltimeScratch(t);
  const disk = join(scratch.agentDir, "state");
  fs.mkdirSync(disk);
  // A one-page disk that only this Pi sees.
  const onSmallDisk = [
    "unshare",
    "-rm",
    "sh",
    "-c",
    'mount -t tmpfs -o size=4k tmpfs "$0" && exec "$@"',
    disk,
  ];
  const { command } = scratch;
  scratch.command = (launch) => ({ ...command(launch), argv: [...onSmallDisk, ...command(launch).argv] });
  const turns = [Array.from({ length: 20 }, () => ({ name: "read", args: { path: "a" } }))];
  assert.match(await statusAfterTask(scratch, {}, turns), /Latest storage error: .*No space left on device/);
});

test("erase asks first, and takes only this project's traces", async (t) => {
  const scratch = await tooltimeScratch(t);
  scratch.seed([rootSearch(1)]);
  const other = scratch.write(
    join(scratch.storeRoot, "0123456789abcdef0123/other.jsonl"),
    jsonLines([rootSearch(1)]),
  );
  const pi = await startPi(scratch, { onDialog: () => false });
  await pi.task();
  assert.match(await pi.tooltime("erase"), /Nothing was erased/);
  assert.match(await pi.tooltime("status"), /Tasks: 2;/);
  pi.onDialog = () => true;
  assert.match(await pi.tooltime("erase"), /are erased/);
  assert.deepEqual([scratch.storeFiles(), fs.existsSync(other)], [[], true]);
  assert.doesNotMatch(await pi.tooltime("report"), /import/);
  await pi.task();
  assert.match(await pi.tooltime("status"), /Tasks: 1;/);
});

test("import brings in earlier tasks once, coaches on them, and leaves recorded and expired ones", async (t) => {
  // This set flags a search of the root however quick it is.
  const config = {
    mode: "coach",
    detectorSets: ["core@1"],
    minTasks: 2,
    minTotalDurationMs: 0,
    retentionDays: 30,
  };
  const scratch = await tooltimeScratch(t, config, TAKES_PATCHES);
  const earlier = await startPi(scratch, { extensions: [] });
  for (let count = 0; count < 2; count++) await earlier.task([bash("find / -maxdepth 0")]);
  await earlier.stop();
  const expired = fs.readFileSync(join(packageRoot, "tests/fixtures/sessions/basic.jsonl"), "utf8");
  const aged = expired.replace(/"cwd":"[^"]*"/, `"cwd":${JSON.stringify(scratch.project)}`);
  scratch.write(
    "agent/sessions/old/old.jsonl",
    aged.replace(/"timestamp":\d+/g, '"timestamp":0').replace(/"20\d\d-/g, '"2001-'),
  );

  const pi = await startPi(scratch, { args: ["--continue"] });
  for (const command of ["status", "report"]) assert.match(await pi.tooltime(command), /\/tooltime import/);
  await pi.task();
  assert.match(await pi.tooltime("import"), /Imported 2 tasks/);
  assert.match(await pi.tooltime("import"), /Nothing to import/);
  assert.doesNotMatch(await pi.tooltime("report 7d"), /import/);
  await pi.task();
  const traces = await scratch.waitForTraces(4);
  assert.deepEqual(
    traces.map(({ source }) => source),
    ["pi-session", "pi-session", undefined, undefined],
  );
  assert.equal(traces[3].injectedRuleIds[0], "target-first");
  assert.match(await (await startPi(scratch)).tooltime("import"), /Nothing to import/);
});
