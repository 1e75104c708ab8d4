// The footer's hints: each comes when acting would pay, has one notice, and goes when it no longer holds.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { waitUntil } from "../support/pi.js";
import { helper, startPi, tooltimeScratch } from "./support.js";

const cost = { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 0 };

async function start(t, modelFields, config) {
  const settings = { compaction: { keepRecentTokens: 1 }, cacheWarming: "off" };
  const scratch = await tooltimeScratch(t, config, { settings, modelFields: { cost, ...modelFields } });
  const models = JSON.parse(readFileSync(join(scratch.agentDir, "models.json"), "utf8"));
  const dear = { input: 20, output: 100, cacheRead: 2, cacheWrite: 25 };
  models.providers.scripted.models.push({ id: "dear", cost: dear }, { id: "free" });
  scratch.write("agent/models.json", models);
  const pi = await startPi(scratch, { after: [helper("hooks")] });
  let cached = 0;
  /** A task of one turn, which is sent so many tokens. It gives the footer. */
  async function reach(input) {
    scratch.model.reply({ text: "Done", usage: { input, cached: Math.min(cached, input) } });
    cached = input;
    await pi.prompt("Go on");
    return footerWith(pi, RegExp(`${Math.round(input / 1_000)}k context`));
  }
  await reach(10_000);
  return { scratch, pi, reach };
}

const footerWith = (pi, pattern) => waitUntil(() => pattern.test(pi.footer()) && pi.footer(), pi.footer);
const noticeCount = (pi, pattern) =>
  pi
    .notices()
    .split("\n")
    .filter((line) => pattern.test(line)).length;

test("compacting is hinted at when it would soon pay, and has a notice from a dollar on, once between compactions", async (t) => {
  const { scratch, pi, reach } = await start(t);
  await reach(60_000);
  assert.match(await reach(61_000), /^tooltime: analytics · 61k context, \$0\.04 a turn/);
  assert.match(await reach(120_000), /^tooltime: \/compact would save \$0\.04 a turn · 120k context/);
  assert.equal(pi.notices(), "");
  await reach(300_000);
  await reach(310_000);
  assert.equal(noticeCount(pi, /\/compact would save about \$1\.\d\d over the next 20 turns/), 1);

  scratch.model.reply("Summary", "Summary");
  await pi.send({ type: "compact" });
  scratch.model.clear();
  await footerWith(pi, /^tooltime: analytics · model/);
  assert.doesNotMatch(await reach(30_000), /compact/);
  await reach(320_000);
  assert.equal(noticeCount(pi, /\/compact would save about/), 2);
  assert.doesNotMatch(scratch.model.requests.join(), /Tooltime|would save/);
});

test("a price step is hinted at while it is near", async (t) => {
  const tiers = [{ inputTokensAbove: 70_000, input: 10, output: 50, cacheRead: 1, cacheWrite: 0 }];
  const { reach } = await start(t, { cost: { ...cost, tiers } });
  assert.doesNotMatch(await reach(50_000), /past/);
  assert.match(await reach(65_000), /^tooltime: \+\$0\.0\d a turn past 70k: \/compact/);
  assert.doesNotMatch(await reach(71_000), /past/);
});

test("a cache that has gone cold is hinted at while Pi is idle, and after a resume", async (t) => {
  const { scratch, pi, reach } = await start(t, { promptCache: { short: 4 } });
  await reach(70_000);
  await footerWith(pi, /^tooltime: cache cold: next turn \+\$0\.32/);
  assert.doesNotMatch(await reach(71_000), /cold/);
  await pi.stop();
  await footerWith(await startPi(scratch, { args: ["-c"] }), /cache cold: next turn \+\$0\.32 · 71k context/);
});

test("after a change of model, the hints go by the new one, whose cache is cold", async (t) => {
  const { pi, reach } = await start(t);
  const choose = (modelId) => pi.send({ type: "set_model", provider: "scripted", modelId });
  await reach(100_000);
  await choose("dear");
  await footerWith(pi, /^tooltime: cache cold: next turn \+\$2\.30 · 100k context ·/);
  await choose("free");
  await footerWith(pi, /^tooltime: analytics · 100k context ·/);
  await choose("model");
  await footerWith(pi, /^tooltime: \/compact would save \$0\.03 a turn/);
  await choose("dear");
  assert.doesNotMatch(await reach(101_000), /cold/);
});

test("a guard that refuses several edits is hinted at until edits pass again", async (t) => {
  const scratch = await tooltimeScratch(t);
  const guard = `export default (pi) => pi.on("tool_call", ({ input }) => input.path === "locked" ? { block: true, reason: "Not that one." } : undefined);`;
  const pi = await startPi(scratch, { after: [scratch.write("guard.js", guard)] });
  const writes = (path, count) => Array(count).fill({ name: "write", args: { path, content: "a" } });
  await pi.task(writes("locked", 2));
  assert.doesNotMatch(pi.footer(), /guard/);
  await pi.task(writes("locked", 1));
  await footerWith(pi, /^tooltime: a guard refused 3 of 3 edits \(\$0\.01\)/);
  await pi.task(writes("free", 4));
  await footerWith(pi, /^tooltime: analytics/);
});

test("hints: false leaves the figures, and no hint or notice", async (t) => {
  const { pi, reach } = await start(t, {}, { hints: false });
  assert.match(await reach(400_000), /^tooltime: analytics · 400k context/);
  assert.equal(pi.notices(), "");
});
