// Live Pi and its log agree on whose time it was, and on who used what.

import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.js";
import { bash } from "../support/scripted-model.js";
import { helper, startPi, TOOLTIME, tooltimeScratch } from "./support.js";

/** The reports on the store and on the logs. */
async function reports(t, scratch, pi) {
  await pi.stop();
  const { json } = scratchFolder(t);
  return [scratch.storeFiles(), scratch.sessionFiles()].map((paths) => json(["report", ...paths]));
}

test("minutes in which nothing is known to run are set aside, and the report says so", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch, { before: [helper("clock")] });
  await pi.task([bash("true # held up")]);
  assert.match(await pi.tooltime("report"), /4m \d\ds that cannot have been work was set aside/);
  for (const { setAsideMs, taskWallMs } of await reports(t, scratch, pi))
    assert.ok(setAsideMs >= 240_000 && taskWallMs < 240_000, `${setAsideMs} of ${taskWallMs}`);
});

test("a question with options is the user's, and a turn is its answering model's", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch, { after: [helper("hooks")] });
  const question = { name: "pair", args: { question: "Which?", options: ["a", "b"] } };
  scratch.model.reply({ tools: [question], model: "chosen-1" }, { text: "Done", model: "chosen-1" });
  await pi.prompt("Go");
  for (const { toolWallMs, userWaitMs, models } of await reports(t, scratch, pi)) {
    assert.deepEqual([toolWallMs, models.map(({ model }) => model)], [0, ["chosen-1"]]);
    assert.ok(userWaitMs >= 290);
  }
});

for (const [kind, args, taskCount] of [
  ["leaves nothing of its own", { isInMemory: true, noExtensions: true }, 1],
  ["is recorded and logged too", {}, 2],
]) {
  test(`a child's usage in the result's details counts once when it ${kind}`, async (t) => {
    const modelFields = { cost: { input: 0, output: 1_000, cacheRead: 0, cacheWrite: 0 } };
    const scratch = await tooltimeScratch(t, undefined, {
      modelFields,
      settings: { extensions: [TOOLTIME] },
    });
    const pi = await startPi(scratch, { after: [helper("subagents")] });
    const call = { name: "Agent", args: { ...args, reportsUsage: true } };
    scratch.model.reply({ tools: [call] }, { text: "Helped", usage: { output: 900 } }, "Done");
    await pi.prompt("Go");
    for (const report of await reports(t, scratch, pi))
      assert.deepEqual(
        [report.taskCount, report.usage.outputTokens, report.usage.costUsd],
        [taskCount, 1_000, 1],
      );
  });
}
