// `/tooltime` in Pi's real terminal, in the mode where a line that is too wide crashes Pi.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bash } from "../support/scripted-model.js";
import { edit, recordTask, shell } from "../support/tasks.js";
import { startTui } from "../support/tui.js";
import { TOOLTIME, tooltimeScratch } from "./support.js";

const SCREENS = [
  ["status", /Mode: analytics/],
  ["report project", /The agent worked/],
  ["last", /Last task/],
  ["help", /This list/],
  ["tasks today cost", /To open one/],
  ["page", /The page is written/],
  ["compare", /Nothing to compare/],
  ["findings 7d", /3 findings/],
  ["prompt", /Coach Mode's guidance/],
  ["detectors", /Detector sets\n/],
  ["detectors call.timeout", /Why it costs/],
  ["import", /Nothing to import/],
  ["mode coach", /mode is coach/],
  ["reload", /has read its/],
  ["report soon", /A scope is/],
];

/** With no space after it, which would open the list of what may follow. */
async function enter(tui, command) {
  tui.type(command);
  await tui.waitFor((screen) => screen.includes(`\n${command}\n`) && !screen.includes("→ "));
  tui.keys("Enter");
}

for (const width of [40, 80, 120]) {
  test(`every command fits ${width} columns, and stays out of the model's context`, async (t) => {
    const scratch = await tooltimeScratch(t, { ["日本語👩‍👩‍👧🇯🇵☺️ｶﾞ".repeat(5)]: 1 });
    const loop = [shell("npm test", 40_000), edit(), shell("npm test", 42_000)];
    scratch.seed([1, 2, 3].map(() => recordTask(loop, { at: Date.now() - 100_000 })));
    const tui = await startTui(scratch, { extensions: [TOOLTIME], width });
    scratch.model.reply({ tools: [bash("sleep 0.2"), bash("false")] }, "Done");
    tui.submit("Go");
    await tui.waitFor(/tooltime: analytics · \S+ context/);
    for (const [args, expected] of SCREENS) {
      await enter(tui, `/tooltime ${args}`);
      await tui.waitFor(expected);
    }
    tui.submit("/tooltime erase");
    await tui.waitFor("Erase Tooltime's traces?");
    tui.keys("Enter");
    await tui.waitFor("are erased");
    if (process.env.SHOW_SCREENS) console.log(tui.capture());

    scratch.model.reply("Second answer");
    tui.submit("Again");
    await tui.waitFor("Second answer");
    assert.doesNotMatch(scratch.model.requests.at(-1), /The agent worked|Detector sets/);
    tui.resize(21);
    tui.submit("/reload");
    assert.match(await tui.waitFor("Reloaded"), /The agent worked/);
  });
}

test("arguments complete", async (t) => {
  const tui = await startTui(await tooltimeScratch(t), { extensions: [TOOLTIME] });
  tui.type("/tooltime mo");
  await tui.waitFor("Set this session's mode");
  tui.keys("Tab");
  await tui.waitFor("/tooltime mode");
  tui.type(" c");
  await tui.waitFor("→ coach");
  tui.keys("Tab");
  await tui.waitFor("/tooltime mode coach");
  tui.keys("Enter");
  await tui.waitFor("tooltime: coach");
});
