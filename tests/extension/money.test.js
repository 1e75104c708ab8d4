// Real Pi against a provider that meters each request, so that the true split and the true saving are known.

import assert from "node:assert/strict";
import { lstatSync, mkdirSync, readFileSync, rmdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.js";
import { waitUntil } from "../support/pi.js";
import { COST, setUpWork, work } from "../support/work.js";
import { startPi, tooltimeScratch } from "./support.js";

const metered = (t, config) => tooltimeScratch(t, config, { modelFields: { cost: COST } });
const settingsOf = (scratch) => JSON.parse(readFileSync(join(scratch.agentDir, "settings.json"), "utf8"));

test("each source is within 2% of the true bill, from the store and the log, across a compaction and a resume", async (t) => {
  const scratch = await metered(t);
  const meter = setUpWork(scratch);
  let pi = await startPi(scratch);
  await work(scratch, pi, "reading", 0, 2);
  await work(scratch, pi, "writing", 2, 4);
  assert.ok((await pi.send({ type: "compact" })).success);
  await work(scratch, pi, "testing", 4, 5);
  await pi.stop();
  meter.cool();
  pi = await startPi(scratch, { args: ["-c"] });
  await work(scratch, pi, "reading", 5, 7);
  await pi.stop();

  for (const paths of [scratch.storeFiles(), scratch.sessionFiles()]) {
    const { money, usage } = scratchFolder(t).json(["report", ...paths]);
    assert.equal(usage.costUsd.toFixed(6), meter.total.toFixed(6));
    const found = Object.fromEntries(money.bySource.map(({ source, usd }) => [source, usd]));
    assert.deepEqual(Object.keys(found).sort(), Object.keys(meter.bySource).sort());
    for (const [source, usd] of Object.entries(meter.bySource)) {
      assert.ok(Math.abs(found[source] - usd) < 0.02 * meter.total, `${source}: ${found[source]} for ${usd}`);
    }
  }
});

test("the start is divided into AGENTS.md, skills and each MCP server, and none of their words is stored", async (t) => {
  const scratch = await metered(t);
  scratch.write("project/AGENTS.md", "Mind the private details. ".repeat(800));
  scratch.write("agent/skills/private/SKILL.md", "---\nname: private\ndescription: A private skill.\n---\n");
  const tool = { description: "Private words. ".repeat(200), parameters: { type: "object", properties: {} } };
  const servers = `export default (pi) => ["mcp__two__get", "mcp__two__put", "mcp__one__get"].forEach((name) =>
    pi.registerTool({ name, label: name, ...${JSON.stringify(tool)}, execute: async () => ({ content: [] }) }));`;
  setUpWork(scratch);
  const pi = await startPi(scratch, { after: [scratch.write("servers.js", servers)] });
  await work(scratch, pi, "reading", 0, 1);
  await pi.stop();

  for (const paths of [scratch.storeFiles(), scratch.sessionFiles()]) {
    const { groups } = scratchFolder(t).json(["report", "--by", "source", ...paths]);
    const tokens = (part) => groups.find(({ key }) => key === `start:${part}`).tokens;
    assert.equal(Math.round(tokens("mcp__two") / tokens("mcp__one")), 2);
    assert.equal(Math.round(tokens("agents-md") / tokens("mcp__one")), 7);
    assert.ok(tokens("skills") > 0);
  }
  assert.doesNotMatch(JSON.stringify(scratch.traces()), /private/i);
});

test("/tooltime apply writes one key, and the same work then saves what was foretold", async (t) => {
  const scratch = await metered(t);
  const before = setUpWork(scratch);
  const dialogs = [];
  let answer = false;
  const pi = await startPi(scratch, { onDialog: (dialog) => dialogs.push(dialog) && answer });
  await work(scratch, pi, "reading", 0, 2);
  assert.match(await pi.tooltime("apply"), /would have saved too little in this project's 2 tasks/);
  await work(scratch, pi, "reading", 2, 18);
  const env = { PI_CODING_AGENT_DIR: scratch.agentDir };
  const [advice] = scratchFolder(t).json(["report", ...scratch.sessionFiles()], { env }).advice;
  assert.equal(advice.code, "compact-earlier");
  assert.match(await pi.tooltime(), /^Today, in 18 tasks: the agent worked .* Compact at [\d,]+ tokens/);

  const original = settingsOf(scratch);
  assert.match(await pi.tooltime("apply"), /Nothing was changed/);
  assert.deepEqual(settingsOf(scratch), original);
  assert.ok(dialogs[0].message.includes(`to $${advice.usdRange[1].toFixed(2)} of`), dialogs[0].message);

  const file = join(scratch.agentDir, "settings.json");
  answer = true;
  for (const malformed of ['{"theme": ', '{"compaction": true}', "[]"]) {
    scratch.write(file, malformed);
    assert.match(await pi.tooltime("apply"), /settings\.json .*left alone/);
    assert.equal(readFileSync(file, "utf8"), malformed);
  }

  // The file is a link, and another Pi writes it while we wait for its lock.
  rmSync(file);
  symlinkSync(scratch.write("dotfiles/pi.json", original), file);
  mkdirSync(`${file}.lock`);
  const applied = pi.tooltime("apply");
  await waitUntil(() => dialogs.length === 2);
  scratch.write(file, { ...original, theme: "light" });
  rmdirSync(`${file}.lock`);
  assert.match(await applied, /To undo it, delete compaction\.modelOverrides.* compare --split \d{4}-/);
  assert.deepEqual(settingsOf(scratch), { ...original, theme: "light", ...advice.settings });
  assert.ok(lstatSync(file).isSymbolicLink());
  assert.match(await pi.tooltime("apply"), /already set to compact/);
  await pi.stop();

  const after = setUpWork(scratch);
  await work(scratch, await startPi(scratch), "reading", 0, 18);
  const [saved, foretold] = [before.total - after.total, advice.usdRange[1]];
  assert.ok(Math.abs(saved - foretold) < 0.15 * foretold, `saved ${saved}, foretold ${foretold}`);
});
