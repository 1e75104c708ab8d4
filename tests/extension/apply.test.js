// `/tooltime apply` in real Pi, with the models and the settings files that people have.

import assert from "node:assert/strict";
import { chmodSync, lstatSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.js";
import { COST } from "../support/work.js";
import { startPi, tooltimeScratch } from "./support.js";

const overriding = (reserveTokens) => ({
  compaction: { modelOverrides: { "scripted/model": { reserveTokens } } },
});

/** Pi after a session that grew long enough to earn the advice. Its responses name this model. */
async function afterLongSession(t, model = "model", launch = {}) {
  const scratch = await tooltimeScratch(t, undefined, { modelFields: { cost: COST } });
  const dialogs = [];
  const pi = await startPi(scratch, { onDialog: (dialog) => dialogs.push(dialog) > 0, ...launch });
  for (let turn = 0; turn < 12; turn++) {
    const input = turn === 0 ? 5_000 : 700_000 + turn * 1_000;
    scratch.model.reply({ text: "Done", model, usage: { input, cached: turn < 2 ? 0 : input - 1_000 } });
    await pi.prompt("Go on");
  }
  const env = { PI_CODING_AGENT_DIR: scratch.agentDir };
  const patchFrom = (paths) =>
    scratchFolder(t)
      .json(["advice", ...paths], { env })
      .find(({ code }) => code === "compact-earlier").settings;
  return { scratch, pi, dialogs, patchFrom, file: join(scratch.agentDir, "settings.json") };
}

test("a model that answers under another name gets the setting of the name it was asked by", async (t) => {
  const { scratch, pi, file, patchFrom } = await afterLongSession(t, "vendor/large-v2");
  assert.match(await pi.tooltime("apply"), /^Pi compacts scripted\/model at/);
  const { compaction } = JSON.parse(readFileSync(file, "utf8"));
  assert.deepEqual(patchFrom(scratch.sessionFiles()), { compaction });
});

test("the store stands in for a log that is gone, though its model's name ends in a date", async (t) => {
  const { scratch, pi, file, patchFrom } = await afterLongSession(t, "model-20260101");
  await scratch.waitForTraces(12);
  rmSync(scratch.sessionFiles()[0]);
  assert.match(await pi.tooltime("apply"), /^Pi compacts scripted\/model at/);
  const { compaction } = JSON.parse(readFileSync(file, "utf8"));
  assert.deepEqual(patchFrom(scratch.storeFiles()), { compaction });
});

test("the file keeps its layout, and one that is not ours to replace is left alone", async (t) => {
  const { scratch, pi, file, patchFrom } = await afterLongSession(t);
  const laidOut = (settings) => `\uFEFF${JSON.stringify(settings, null, "\t")}\n`.replaceAll("\n", "\r\n");
  const original = { theme: "é\n" };
  scratch.write(file, laidOut(original));
  await pi.tooltime("apply");
  assert.equal(readFileSync(file, "utf8"), laidOut({ ...original, ...patchFrom(scratch.sessionFiles()) }));

  const latin = Buffer.from(JSON.stringify(original), "latin1");
  scratch.write(file, latin);
  assert.match(await pi.tooltime("apply"), /not valid JSON, so it was left alone/);
  assert.deepEqual(readFileSync(file), latin);

  scratch.write(file, "{}");
  chmodSync(file, 0o444);
  assert.match(await pi.tooltime("apply"), /is read-only.* yourself, set compaction\S+ to \d+ there/);
  assert.equal(readFileSync(file, "utf8"), "{}");

  rmSync(file, { force: true });
  symlinkSync(join(scratch.root, "unmounted/settings.json"), file);
  assert.match(await pi.tooltime("apply"), /can't be written \(ENOENT\).* yourself/);
  assert.ok(lstatSync(file).isSymbolicLink());
});

test("a project's own setting goes first, so the user's is not changed in vain", async (t) => {
  const { scratch, pi, file, dialogs } = await afterLongSession(t, "model", { args: ["--approve"] });
  const original = readFileSync(file, "utf8");
  scratch.write("project/.pi/settings.json", overriding(20_000));
  assert.match(await pi.tooltime("apply"), /would have saved .* goes before yours, so nothing was changed/);
  scratch.write("project/.pi/settings.json", overriding(950_000));
  assert.match(await pi.tooltime("apply"), /already set to compact scripted\/model at 50,000 tokens/);
  assert.deepEqual([dialogs, readFileSync(file, "utf8")], [[], original]);
});
