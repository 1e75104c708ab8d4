// Subagents, in Pi's process and in processes of their own.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CLI } from "../support/cli.js";
import { runPi, waitUntil } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { helper, startPi, startReceiver, TOOLTIME, tooltimeScratch } from "./support.js";

const CHILDREN = [{ name: "Agent" }, { name: "Agent", args: { isInMemory: true } }, { name: "spawn_pi" }];

const familyScratch = (t, config) => tooltimeScratch(t, config, { settings: { extensions: [TOOLTIME] } });
const startParent = (scratch, options) => startPi(scratch, { extensions: [helper("subagents")], ...options });

/** Runs one task that hands work to a child, and gives the number of times that the child got the guidance. */
async function delegate(scratch, pi, call) {
  const childsRequest = scratch.model.requests.length + 1;
  scratch.model.reply({ tools: [call] }, { tools: [bash("true")] }, "Child done", "Done");
  await pi.prompt("Go");
  assert.match(scratch.model.requests.at(-1), /The child is done/);
  return scratch.model.requests[childsRequest].split("Tool economy:").length - 1;
}

test("under /tooltime mode off no child stores or exports, and import leaves their tasks out", async (t) => {
  const { remote, requests } = await startReceiver(t);
  const scratch = await familyScratch(t, { mode: "coach", remote });
  const pi = await startParent(scratch);
  await pi.tooltime("mode OFF");
  for (const call of CHILDREN) assert.equal(await delegate(scratch, pi, call), 0);
  await delegate(scratch, pi, { name: "Agent", args: { noExtensions: true } });
  await pi.tooltime("mode analytics");
  assert.match(await pi.tooltime("import"), /Nothing to import.*under \/tooltime mode off: 6\./);
  assert.equal((await pi.stop()).stderr, "");
  assert.deepEqual([scratch.traces(), requests], [[], []]);
});

for (const [source, config] of [
  ["/tooltime mode", { mode: "off" }],
  ["the config", { mode: "coach" }],
]) {
  test(`with coach from ${source}, a child gets the guidance once and is stored as coached`, async (t) => {
    const { remote, requests } = await startReceiver(t);
    const scratch = await familyScratch(t, { ...config, remote });
    const pi = await startParent(scratch);
    if (config.mode !== "coach") await pi.tooltime("mode coach");
    for (const call of CHILDREN) assert.equal(await delegate(scratch, pi, call), 1);
    assert.equal((await pi.stop()).stderr, "");
    const stored = scratch.traces().map(({ mode, injectedRuleIds }) => [mode, injectedRuleIds.length]);
    assert.deepEqual([stored, requests.length], [Array(6).fill(["coach", 3]), 6]);
  });
}

test("children are on their parent's side of the holdout", async (t) => {
  const sides = new Set();
  for (const sessionId of ["a", "b"]) {
    const scratch = await familyScratch(t, { mode: "coach", coachHoldoutPercent: 50 });
    const pi = await startParent(scratch, { args: ["--session-id", sessionId] });
    const arm = /held out/.test(await pi.tooltime("status")) ? "holdout" : "coach";
    for (const call of [...CHILDREN, ...CHILDREN])
      assert.equal(await delegate(scratch, pi, call), arm === "coach" ? 1 : 0);
    await pi.stop();
    assert.deepEqual(
      scratch.traces().map((trace) => trace.arm),
      Array(12).fill(arm),
    );
    sides.add(arm);
  }
  assert.equal(sides.size, 2);
});

test("a child's trace is marked subagent, and that of a new session or a fork is not", async (t) => {
  const scratch = await familyScratch(t);
  const pi = await startParent(scratch);
  for (const call of CHILDREN) await delegate(scratch, pi, call);
  const { messages } = (await pi.send({ type: "get_fork_messages" })).data;
  for (const change of [{ type: "fork", entryId: messages[1].entryId }, { type: "new_session" }]) {
    await pi.send(change);
    await pi.task();
  }
  assert.match(await pi.tooltime("report"), /3 subagent/);
  await pi.stop();
  assert.deepEqual(
    scratch.traces().map(({ subagent }) => subagent === true),
    [false, true, false, true, false, true, false, false],
  );
});

test("switching off reaches a child that is already running", async (t) => {
  const scratch = await familyScratch(t);
  const pi = await startParent(scratch);
  const { promise: after, resolve } = Promise.withResolvers();
  scratch.model.reply({ tools: [CHILDREN[0]] }, { text: "Child done", after }, "Done");
  const task = pi.prompt("Go");
  await waitUntil(() => scratch.model.requests.length === 2);
  await pi.tooltime("mode off");
  resolve();
  await task;
  await pi.stop();
  assert.deepEqual(scratch.traces(), []);
});

test("a parent's default lifts no off, the environment beats a parent, and a dead one leaves only off", async (t) => {
  const scratch = await familyScratch(t);
  async function modeUnder(parent, env) {
    const args = ["-p", "/tooltime status"];
    const { stderr } = await runPi(scratch, { args, env: { PI_TOOLTIME_PARENT: parent, ...env } });
    return stderr.match(/Mode: (\w+)/)[1];
  }
  const { pid: dead } = spawnSync(process.execPath, ["--version"]);
  assert.equal(await modeUnder(`${process.pid},coach,true,`), "coach");
  assert.equal(await modeUnder(`${process.pid},coach,true,`, { PI_TOOLTIME_MODE: "analytics" }), "analytics");
  assert.equal(await modeUnder(`${dead},coach,true,`), "analytics");
  assert.equal(await modeUnder(`${dead},off,true,`), "off");
  scratch.write("project/.pi/tooltime.json", { mode: "off" });
  assert.equal(await modeUnder(`${process.pid},analytics,false,`), "off");
});

test("a Pi that any command starts adds no time beside its parent", async (t) => {
  const scratch = await familyScratch(t);
  const pi = await startPi(scratch);
  const child = `"${process.execPath}" "${scratch.command().argv[1]}" -p Go </dev/null`;
  scratch.model.reply({ tools: [bash(child)] }, { tools: [bash("sleep 1")] }, "Child done", "Done");
  await pi.prompt("Go");
  const traces = await scratch.waitForTraces(2);
  const report = JSON.parse(
    execFileSync(process.execPath, [CLI, "report", "--stored", "--json"], scratch.command()),
  );
  assert.deepEqual([report.taskCount, report.taskWallMs], [2, traces.find((it) => !it.subagent).taskWallMs]);
});

test("a viewer that is open beside a subagent is no wait for the user", async (t) => {
  const scratch = await tooltimeScratch(t);
  const watched = scratch.write(
    "watched.js",
    `export default (pi) => pi.registerTool({
      name: "Agent", label: "Agent", description: "Agent", parameters: { type: "object", properties: {} },
      execute: async (_id, _input, _signal, _update, context) => {
        await context.ui.select("Viewer", ["Close"]);
        return { content: [{ type: "text", text: "ok" }], details: {} };
      },
    });`,
  );
  const pi = await startPi(scratch, { before: [watched], onDialog: () => sleep(600, "Close") });
  await pi.task([{ name: "Agent" }]);
  const [{ toolWallMs, userWaitMs }] = await scratch.waitForTraces(1);
  assert.ok(toolWallMs >= 600 && userWaitMs < toolWallMs / 2, `${toolWallMs} ${userWaitMs}`);
});
