// What outlives a task. The store, the log and both together give Pi's own total, and the same cache misses.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readTraces } from "pi-tooltime/lab";
import { scratchFolder } from "../support/cli.js";
import { waitUntil } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { helper, startPi, tooltimeScratch } from "./support.js";

const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 };
const near = (actual, expected) =>
  assert.ok(Math.abs(actual - expected) < 1e-8, `${actual}, not ${expected}`);
const piTotal = async (pi) => (await pi.send({ type: "get_session_stats" })).data.cost;

/** Pi after one task of two turns, of which the second read from the cache. */
async function afterOneTask(t, modelFields) {
  const settings = { compaction: { keepRecentTokens: 1 } };
  const scratch = await tooltimeScratch(t, undefined, { settings, modelFields: { cost, ...modelFields } });
  const pi = await startPi(scratch, { after: [helper("hooks")] });
  scratch.model.reply({ tools: [bash("seq 2000")], usage: { input: 200_000 } });
  await ask(scratch, pi, 204_000, 200_000);
  return { scratch, pi };
}

function ask(scratch, pi, input, cached) {
  scratch.model.reply({ text: "Done", usage: { input, cached } });
  return pi.prompt("Go on");
}

async function assertAgreement(t, scratch, { total, taskCount, missCount }) {
  const [store, logs] = [scratch.storeFiles(), scratch.sessionFiles()];
  const { json } = scratchFolder(t);
  const reports = [store, logs, [...store, ...logs]].map((paths) => json(["report", ...paths]));
  for (const report of reports) {
    near(report.usage.costUsd, total);
    const misses = report.overheads?.find(({ code }) => code === "cache.miss");
    assert.deepEqual([report.taskCount, misses?.occurrenceCount ?? 0], [taskCount, missCount]);
    assert.deepEqual(report.overheads, reports[0].overheads);
  }
  const contexts = (traces) => traces.flatMap(({ turns = [] }) => turns.map(({ context }) => context));
  assert.deepEqual(contexts(scratch.traces()), contexts(await Array.fromAsync(readTraces(logs))));
}

test("a compaction between tasks is counted, and the turn after it is no miss", async (t) => {
  const { scratch, pi } = await afterOneTask(t);
  scratch.model.reply(...Array(2).fill({ text: "Summary", usage: { input: 35_000 } }));
  assert.ok((await pi.send({ type: "compact" })).success);
  scratch.model.clear();
  await ask(scratch, pi, 200_500, 0);
  await ask(scratch, pi, 201_000, 0);
  const total = await piTotal(pi);
  await pi.stop();
  await assertAgreement(t, scratch, { total, taskCount: 3, missCount: 1 });
});

test("keeping the cache warm before quitting is counted, but is no task", async (t) => {
  // Pi warms ten seconds before the cache runs out.
  const { scratch, pi } = await afterOneTask(t, { promptCache: { short: 12 }, cost: { ...cost, input: 10 } });
  scratch.model.reply({ text: ".", usage: { input: 204_000, cached: 204_000, output: 1 } }, { hang: true });
  await waitUntil(() => scratch.sessionEntries().some(({ type }) => type === "usage"));
  const total = await piTotal(pi);
  await pi.stop();
  assert.deepEqual(
    scratch
      .traces()
      .at(-1)
      .ledger.map(({ purpose }) => purpose),
    ["cache-warming"],
  );
  await assertAgreement(t, scratch, { total, taskCount: 1, missCount: 0 });
});

test("the first turn after pi -c can miss the cache", async (t) => {
  const { scratch, pi } = await afterOneTask(t);
  await pi.stop();
  const resumed = await startPi(scratch, { args: ["-c"] });
  await ask(scratch, resumed, 205_000, 0);
  const total = await piTotal(resumed);
  await resumed.stop();
  await assertAgreement(t, scratch, { total, taskCount: 2, missCount: 1 });
});

test("a fork goes on from its parent's context, and what they share counts once", async (t) => {
  const { scratch, pi } = await afterOneTask(t);
  const shared = await piTotal(pi);
  await ask(scratch, pi, 205_000, 204_000);
  const parent = await piTotal(pi);
  const { messages } = (await pi.send({ type: "get_fork_messages" })).data;
  await pi.send({ type: "fork", entryId: messages.at(-1).entryId });
  await ask(scratch, pi, 206_000, 0);
  const total = parent + (await piTotal(pi)) - shared;
  await pi.stop();
  await assertAgreement(t, scratch, { total, taskCount: 3, missCount: 1 });
});

test("after a move in the tree, the context is that of the branch", async (t) => {
  const { scratch, pi } = await afterOneTask(t);
  const { id } = scratch.sessionEntries().findLast(({ message }) => message?.role === "assistant");
  await ask(scratch, pi, 600_000, 204_000);
  await pi.prompt(`/go-to ${id}`);
  // That is all that the branch had, though under half of what the turn before was sent.
  await ask(scratch, pi, 500_000, 204_000);
  await ask(scratch, pi, 501_000, 0);
  const total = await piTotal(pi);
  await pi.stop();
  await assertAgreement(t, scratch, { total, taskCount: 4, missCount: 1 });
});
