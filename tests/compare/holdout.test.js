// The holdout and `/tooltime compare`, in real Pi.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { createScratch, packageRoot, parseJsonLines, startRpc } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { jsonLines } from "../support/tasks.js";
import { startTui } from "../support/tui.js";
import { cohort, QUICK, SLOW } from "./support.js";

const extensions = [join(packageRoot, "extension/tooltime/index.js")];
const storeFiles = (scratch) => globSync(join(scratch.agentDir, "state/pi-tooltime/*/*.jsonl"));
const stored = (scratch) => storeFiles(scratch).flatMap((file) => parseJsonLines(readFileSync(file, "utf8")));

/** A session id that a holdout of 50% draws for this side. */
function idFor(isHeldOut) {
  const draw = (id) => createHash("sha256").update(id).digest().readUInt32BE() % 100;
  return [..."abcdefghijklmnop"].find((id) => draw(id) < 50 === isHeldOut);
}

/** Runs one task in this session, then `/tooltime compare`. */
async function runTask(scratch, sessionId) {
  const pi = await startRpc(scratch, { extensions, args: ["--session-id", sessionId] });
  scratch.model.reply({ tools: [bash("echo hello")] }, "Done.");
  await pi.prompt("Say hello");
  const [notice] = pi.uiRequests("notify", await pi.prompt("/tooltime compare"));
  await pi.stop();
  const guided = scratch.model.requests.slice(-2).map((body) => body.includes("Tool economy:"));
  return { guided, text: notice.message.replace(/\s+/g, " ") };
}

function addToStore(scratch, traces) {
  scratch.write(join(dirname(storeFiles(scratch)[0]), "earlier.jsonl"), jsonLines(traces));
}

test("a held-out session gets no guidance, and only drawn sessions are compared", async (t) => {
  const scratch = await createScratch(t);
  await runTask(scratch, "before");
  scratch.write("agent/tooltime.json", { mode: "coach", coachHoldoutPercent: 50 });

  const heldOut = await runTask(scratch, idFor(true));
  assert.deepEqual(heldOut.guided, [false, false]);
  assert.match(heldOut.text, /0 tasks with Coach Mode.*Each session is drawn to one side/);
  assert.deepEqual((await runTask(scratch, idFor(false))).guided, [true, true]);
  const resumed = await runTask(scratch, idFor(true));
  assert.deepEqual(resumed.guided, [false, false]);
  assert.match(resumed.text, /1 session against 1 · 2 tasks against 1.*Holdout Coach.*Randomized/);
  assert.match(resumed.text, /In neither cohort: 1 task from outside the draw/);

  const traces = stored(scratch).sort((one, other) => one.startedAt.localeCompare(other.startedAt));
  assert.deepEqual(
    traces.map((trace) => [trace.mode, trace.arm, "policyVersion" in trace]),
    [
      ["analytics", undefined, false],
      ["analytics", "holdout", false],
      ["coach", "coach", true],
      ["analytics", "holdout", false],
    ],
  );
});

test("with no draw the comparison is only observational, and leaves imported tasks out", async (t) => {
  const scratch = await createScratch(t);
  assert.match((await runTask(scratch, "first")).text, /0 tasks with Coach Mode.*coachHoldoutPercent/);
  addToStore(scratch, cohort(SLOW, { mode: "off", source: "pi-session" }));
  scratch.write("agent/tooltime.json", { mode: "coach" });
  const { text } = await runTask(scratch, idFor(true));
  assert.match(text, /1 task against 1.*Analytics Coach.*Only observational/);
  assert.match(text, /In neither cohort: 8 tasks imported/);
});

test("the terminal shows each interval at 40 and at 120 columns", async (t) => {
  const scratch = await createScratch(t);
  await runTask(scratch, "first");
  const coached = cohort(QUICK, { mode: "coach", arm: "coach" });
  addToStore(scratch, [
    ...cohort(SLOW, { arm: "holdout" }),
    ...coached.map((trace) => ({ ...trace, taskId: `c${trace.taskId}`, sessionId: `c${trace.sessionId}` })),
  ]);
  for (const width of [40, 120]) {
    const tui = await startTui(scratch, { extensions, width });
    // With no scope, Enter could pick one from the completion list.
    tui.submit("/tooltime compare project");
    const screen = await tui.waitFor("In neither cohort");
    assert.match(screen, /Tool time +12s +7\.0s\n[\s\S]*Tool time +-5\.0s +-7\.\ds to -2\.\ds/);
    assert.match(screen.replace(/\s+/g, " "), /The coach cohort has a lower active time and tool time/);
    await tui.stop();
  }
});
