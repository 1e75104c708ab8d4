// The extension as Pi installs it: with no node_modules, so that Pi must supply its own packages.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { packageRoot, runPi, startRpc } from "../support/pi.js";
import { startTui } from "../support/tui.js";
import { stampScratch, waitUntilIdle } from "./support.js";

const NEIGHBOUR = 'export default (pi) => pi.registerCommand("neighbour", { handler: async () => {} });';

async function installCopy(t, settings) {
  const scratch = await stampScratch(t, settings);
  const copy = join(scratch.root, "my packages/pi-tooltime");
  for (const path of ["package.json", "extension/stamp"]) {
    cpSync(join(packageRoot, path), join(copy, path), { recursive: true });
  }
  scratch.write(join(copy, "extension/tooltime/index.js"), NEIGHBOUR);
  const { code, stderr } = await runPi(scratch, { args: ["install", copy] });
  assert.equal(code, 0, stderr);
  return scratch;
}

test("an installed copy stamps, keeps its settings through a bad /reload, and opens its menu", async (t) => {
  const scratch = await installCopy(t, { hourCycle: "12h" });
  scratch.model.reply("Answer");
  const tui = await startTui(scratch);
  tui.submit("Go");
  await tui.waitFor(/Answer\s+[\d:]+ [AP]M/);
  scratch.write(scratch.settingsPath, "{");
  await waitUntilIdle(tui);
  tui.submit("/reload");
  await tui.waitFor("Reloaded");
  tui.submit("/stamp");
  assert.match(await tui.waitFor("→ Settings"), /Answer\s+[\d:]+ [AP]M[\s\S]*12-hour · seconds/);
});

test("pi config switches the stamps off and leaves the other extension on", async (t) => {
  const scratch = await installCopy(t);
  const config = await startTui(scratch, { subcommand: "config" });
  await config.waitFor("stamp/index.js");
  config.type("stamp/index");
  await config.waitFor((screen) => !screen.includes("tooltime/index.js"));
  config.keys("Space");
  await config.waitFor(() =>
    readFileSync(join(scratch.agentDir, "settings.json"), "utf8").includes("stamp/index.js"),
  );
  config.keys("Escape");

  const pi = await startRpc(scratch);
  const names = (await pi.send({ type: "get_commands" })).data.commands.map(({ name }) => name);
  assert.ok(names.includes("neighbour"));
  assert.ok(!names.includes("stamp"));
});
