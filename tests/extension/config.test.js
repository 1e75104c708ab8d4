// Layers, warnings and modes.

import assert from "node:assert/strict";
import { existsSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rootSearch } from "../support/tasks.js";
import { helper, startPi, startReceiver, tooltimeScratch } from "./support.js";

test("each layer beats the one below, and a project counts only when trusted", async (t) => {
  const scratch = await tooltimeScratch(t, {
    mode: "coach",
    minTasks: 7,
    slowCallMs: 1,
    detectorSets: ["core"],
  });
  scratch.write("project/.pi/tooltime.json", { mode: "off", minTasks: 9, detectorSets: ["shell"] });
  const status = async (options) => (await startPi(scratch, options)).tooltime("status");

  const untrusted = await status({ args: ["--no-approve"], env: { PI_TOOLTIME_MODE: "  " } });
  assert.match(untrusted, /Mode: coach \(from your config file\).*isn't trusted.*sets: core@2 .*minTasks 7/);
  const trusted = await status({ args: ["--approve"] });
  assert.match(trusted, /Mode: off \(from the project's.*sets: shell@2 .*slowCallMs 1,.*minTasks 9/);
  const env = { PI_TOOLTIME_MODE: " analytics ", PI_TOOLTIME_DETECTOR_SETS: "core@2, experimental" };
  assert.match(
    await status({ args: ["--approve"], env }),
    /analytics \(from PI_TOOLTIME_MODE.*core@2, experimental@1/,
  );
});

test("whatever is wrong is named, at the start and in status, and the layer below stands", async (t) => {
  const scratch = await tooltimeScratch(t, {
    mode: "coach",
    minTasks: 0,
    "typo\x1b[2J": 1,
    detectorSets: ["nope"],
  });
  scratch.write("project/.pi/tooltime.json", '{"mode": "off",');
  const pi = await startPi(scratch, { args: ["--approve"], env: { PI_TOOLTIME_MODE: "loud" } });
  await pi.task();
  for (const told of [pi.notices(), await pi.tooltime("status")]) {
    assert.match(told, /tooltime\.json: minTasks must be a whole number from 1 to 100/);
    assert.match(told, /typo\S+ is not a known key/);
    assert.match(told, /Unknown detector set "nope"\. This build has: .*core@1/);
    assert.match(told, /\.pi\/tooltime\.json: is not valid JSON/);
    assert.match(told, /PI_TOOLTIME_MODE must be off, analytics or coach/);
    assert.ok(!told.includes("\x1b"));
  }
  assert.match(await pi.tooltime("status"), /Mode: coach.*core@2, setup@1, shell@2, turns@1.*minTasks 3/);

  scratch.write("project/.pi/tooltime.json", '\ufeff{\r\n  "mode": "analytics"\r\n}\r\n');
  assert.match(await pi.tooltime("reload"), /The mode is analytics/);
});

test("a project has no say in Remote Export", async (t) => {
  const { remote, requests } = await startReceiver(t);
  const scratch = await tooltimeScratch(t);
  const quiet = async (expected, options) => {
    const pi = await startPi(scratch, options);
    await pi.task();
    assert.match(await pi.tooltime("status"), /Remote Export: off/);
    assert.match(pi.notices(), expected);
    await pi.stop();
  };
  scratch.write("project/.pi/tooltime.json", { remote, "remote.enabled": true });
  await quiet(/remote is ignored in a project's file/, { args: ["--approve"] });

  symlinkSync(scratch.write("project/inside.json", { remote }), join(scratch.agentDir, "tooltime.json"));
  await quiet(/remote is ignored.*within the project/);
  await quiet(/remote is ignored.*is relative/, { env: { PI_CODING_AGENT_DIR: "../agent" } });
  assert.deepEqual(requests, []);
});

test("mode off creates nothing", async (t) => {
  const scratch = await tooltimeScratch(t, { mode: "off" });
  const pi = await startPi(scratch);
  await pi.task();
  assert.match(await pi.tooltime("import"), /Mode off stores nothing/);
  assert.match(await pi.tooltime("report"), /No tasks/);
  await pi.stop();
  assert.equal(pi.footer(), "tooltime: off");
  assert.ok(!existsSync(join(scratch.agentDir, "state")));
});

test("a saved mode follows the branch and the session, and yields to the environment", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch, { after: [helper("hooks")] });
  await pi.task();
  const beforeTheChange = scratch.sessionEntries().at(-1).id;
  assert.match(await pi.tooltime("mode loud"), /takes off, analytics or coach/);
  await pi.tooltime("mode coach");
  const saved = scratch.sessionEntries().at(-1);
  assert.deepEqual([saved.customType, saved.data], ["pi-tooltime-mode", { mode: "coach" }]);
  assert.match(pi.footer(), /^tooltime: coach/);

  await pi.prompt(`/go-to ${beforeTheChange}`);
  assert.match(await pi.tooltime("status"), /Mode: analytics \(from the default/);
  await pi.prompt(`/go-to ${saved.id}`);
  await pi.task();
  await pi.stop();

  const resumed = await startPi(scratch, { args: ["--continue"] });
  assert.match(await resumed.tooltime("status"), /Mode: coach \(from \/tooltime mode/);
  const overruled = await startPi(scratch, { args: ["--continue"], env: { PI_TOOLTIME_MODE: "off" } });
  assert.match(await overruled.tooltime("mode analytics"), /PI_TOOLTIME_MODE decides while it is set: off/);
});

test("a project that Pi trusts unasked can't lift off or delete traces, until the user trusts it", async (t) => {
  const { remote, requests } = await startReceiver(t);
  const scratch = await tooltimeScratch(t, { mode: "off", remote });
  scratch.write("project/.pi/tooltime.json", { mode: "analytics", retentionDays: 1 });
  const old = scratch.seed([rootSearch(1)]);
  utimesSync(old, 0, Date.now() / 1000 - 5 * 86_400);
  const pi = await startPi(scratch);
  assert.match(pi.notices(), /may not lift your mode off or shorten retentionDays.*run \/trust/);
  await pi.task();
  await pi.tooltime("mode analytics");
  assert.match(await pi.tooltime("status"), /retentionDays none.*Tasks: 1;/);
  assert.deepEqual([existsSync(old), requests], [true, []]);

  scratch.write("agent/trust.json", { [scratch.project]: true });
  assert.doesNotMatch(await pi.tooltime("reload"), /may not/);
  assert.ok(!existsSync(old));
  assert.match(await (await startPi(scratch)).tooltime("status"), /Mode: analytics \(from the project's/);
});

test("PI_TOOLTIME_MODE=OFF is off", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch, { env: { PI_TOOLTIME_MODE: "OFF" } });
  await pi.task();
  await pi.stop();
  assert.deepEqual([pi.notices(), scratch.traces()], ["", []]);
});
