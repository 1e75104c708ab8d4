// Sessions that end, restart, split and run side by side.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { runPi } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { helper, startPi, TOOLTIME, tooltimeScratch } from "./support.js";

test("SIGTERM stores the running task as aborted", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch);
  scratch.model.reply({ tools: [bash("echo begun; sleep 30")] });
  await pi.send({ type: "prompt", message: "Go" });
  await pi.waitFor("tool_execution_update");
  await pi.signal("SIGTERM");
  assert.deepEqual(
    scratch.traces().map(({ outcome, calls }) => [outcome, calls[0].isError]),
    [["aborted", true]],
  );
});

test("repeated /reload, /new and /fork record each task once, under its own session", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch, { after: [helper("hooks")] });
  const sessionIds = [];
  async function task() {
    await pi.task([bash("ls")]);
    sessionIds.push((await pi.send({ type: "get_state" })).data.sessionId);
  }
  await task();
  for (let round = 0; round < 10; round++) await pi.prompt("/reload-pi");
  await task();
  assert.match(await pi.tooltime("report session"), /2 tasks/);

  const { messages } = (await pi.send({ type: "get_fork_messages" })).data;
  await pi.send({ type: "fork", entryId: messages[1].entryId });
  await task();
  await pi.send({ type: "new_session" });
  await task();
  assert.match(await pi.tooltime("report session"), /1 task ·/);
  assert.match(await pi.tooltime("report"), /4 tasks/);

  const { stderr } = await pi.stop();
  assert.equal(stderr, "");
  assert.equal(new Set(sessionIds).size, 3);
  assert.deepEqual(
    scratch.traces().map(({ sessionId }) => sessionId),
    sessionIds,
  );
  assert.equal(new Set(scratch.traces().map(({ calls }) => calls[0].fingerprint)).size, 1);
});

test("print and JSON mode store their task, and keep stdout for Pi", async (t) => {
  const scratch = await tooltimeScratch(t);
  const run = (...args) => runPi(scratch, { extensions: [TOOLTIME], args });
  scratch.model.reply({ tools: [bash("true")] }, "Done", "Done");
  assert.deepEqual(await run("-p", "Go"), { code: 0, signal: null, stdout: "Done\n", stderr: "" });
  await run("--mode", "json", "Go");
  assert.equal(scratch.traces().length, 2);

  const { stdout, stderr } = await run("-p", "/tooltime report");
  assert.equal(stdout, "");
  assert.match(stderr, /2 tasks/);
  assert.match((await run("-p", "/tooltime erase")).stderr, /asks first/);

  scratch.model.reply("Advice");
  assert.equal((await run("-p", "/tooltime analyze")).stdout, "Advice\n");
  assert.equal(scratch.traces().length, 2);
});

test("two Pi processes with one unusual session id keep to their own files, and see each other", async (t) => {
  const scratch = await tooltimeScratch(t);
  const args = ["--session-id", "a.b", "--no-session"];
  const both = [await startPi(scratch, { args }), await startPi(scratch, { args })];
  scratch.model.reply("Done", "Done", "Done", "Done");
  for (let round = 0; round < 2; round++) await Promise.all(both.map((pi) => pi.prompt("Go")));
  await scratch.waitForTraces(4);
  assert.equal(scratch.storeFiles().length, 2);
  for (const file of scratch.storeFiles()) assert.match(basename(file), /^a-b-[0-9a-f-]{36}\.jsonl$/);
  for (const pi of both) assert.match(await pi.tooltime("report session"), /4 tasks/);
});
