// /stamp outside the terminal: dialogs over RPC, a refusal in print and JSON mode.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { parseJsonLines, runPi, startRpc } from "../support/pi.js";
import { EVERYTHING_ON, readFixture, stampExtension, stampScratch } from "./support.js";

const extensions = [stampExtension];

/** Runs /stamp with these answers, cancels whatever follows, and returns the lists that it showed. */
async function runMenu(pi, ...answers) {
  pi.onDialog = () => answers.shift();
  return pi.uiRequests("select", await pi.prompt("/stamp"));
}

test("the menu changes all eight settings, and Status tells saved from default", async (t) => {
  const scratch = await stampScratch(t);
  const pi = await startRpc(scratch, { extensions });
  const [main, status, , help] = await runMenu(
    pi,
    "Status",
    "Back",
    "Help",
    "Back",
    "Settings",
    "Clock: 24-hour",
  );
  const defaultLabels = {
    hourCycle: "24-hour",
    showSeconds: "seconds",
    dateContext: "Day changes",
    locale: "Invariant",
    timeZone: "Local",
    responseTiming: "Timing off",
    assistantMetadata: "Metadata off",
    toolStamps: "Tool stamps hidden",
  };
  assert.equal(main.title, `Stamp\n${Object.values(defaultLabels).join(" · ")}`);
  assert.deepEqual(main.options, ["Settings", "Status", "Help", "Close"]);
  assert.match(status.title, /Clock: 24-hour \(default\)/);
  assert.ok(status.title.includes(scratch.settingsPath));
  assert.match(help.title, /No stamp is sent to the model/);
  assert.equal(existsSync(scratch.settingsPath), false);

  const lists = await runMenu(
    pi,
    ...["Settings", "Clock: 24-hour", "12-hour", "Seconds: Shown", "Hidden", "Date: Day changes", "Always"],
    ...["Locale: Invariant", "Other…", " fr-FR ", "Time zone: Local", "Other…", "Asia/Taipei"],
    ...[
      "Response timing: Off",
      "Duration",
      "Assistant metadata: Off",
      "Compact",
      "Tool stamps: Hidden",
      "Shown",
    ],
    ...["Back", "Status"],
  );
  assert.equal(readFileSync(scratch.settingsPath, "utf8"), readFixture("pi-stamp.json"));
  assert.match(lists.at(-2).title, /Locale: fr-FR \(saved\)/);
  assert.equal(
    lists.at(-1).title,
    "Stamp\n12-hour · no seconds · Date always · fr-FR · Asia/Taipei · Timing duration · Metadata compact · Tool stamps shown",
  );
});

test("Status names the keys that it ignores, as plain text", async (t) => {
  const scratch = await stampScratch(t, { timezone: "Europe/Oslo", "a\x1b\nb": 1, hourCycle: "12h" });
  const [, status] = await runMenu(await startRpc(scratch, { extensions }), "Status");
  assert.match(status.title, /Time zone: Local \(default\)/);
  assert.match(status.title, /^Ignored keys: timezone, a b$/m);
});

test("a mistyped zone is refused with the reason", async (t) => {
  const scratch = await stampScratch(t);
  const pi = await startRpc(scratch, { extensions });
  await runMenu(pi, "Settings", "Time zone: Local", "Other…", "Taipei");
  assert.match(pi.uiRequests("notify")[0].message, /Not saved: timeZone is "Taipei".*Asia\/Taipei/);
  assert.equal(existsSync(scratch.settingsPath), false);
});

test("an invalid file is reported at the start and makes Settings read-only", async (t) => {
  const scratch = await stampScratch(t, { hourCycle: "12h", toolStamps: "yes" });
  const pi = await startRpc(scratch, { extensions });
  assert.match(pi.uiRequests("notify")[0].message, /toolStamps is "yes"/);
  const [main, settings] = await runMenu(pi, "Settings");
  assert.match(main.title, /24-hour/);
  assert.match(settings.title, /read-only/);
  assert.deepEqual(settings.options, ["Back"]);
});

test("settings come from Pi's agent directory, wherever it is, and never from the project", async (t) => {
  const scratch = await stampScratch(t);
  scratch.write("project/.pi/pi-stamp.json", { timeZone: "Europe/Rome", hourCycle: "12h" });
  for (const [folder, timeZone, launch] of [
    ["home/.pi/agent", "Europe/Paris", { env: { PI_CODING_AGENT_DIR: "" } }],
    ["home/my agent", "Europe/Oslo", { env: { PI_CODING_AGENT_DIR: "~/my agent" } }],
    ["flagged", "Europe/Riga", { args: ["--agent-dir", "../flagged"] }],
  ]) {
    scratch.write(`${folder}/pi-stamp.json`, { timeZone });
    scratch.write(`${folder}/models.json`, readFileSync(`${scratch.agentDir}/models.json`));
    const [main] = await runMenu(await startRpc(scratch, { extensions, ...launch }));
    assert.match(main.title, new RegExp(`24-hour.*${timeZone}`));
  }
});

test("print and JSON mode refuse the command and keep their output clean", async (t) => {
  const scratch = await stampScratch(t);
  const printed = await runPi(scratch, { extensions, args: ["-p", "/stamp"] });
  const json = await runPi(scratch, { extensions, args: ["--mode", "json", "/stamp"] });
  for (const { stderr } of [printed, json]) assert.match(stderr, /\/stamp needs the terminal or RPC/);
  assert.equal(printed.stdout, "");
  assert.deepEqual(
    parseJsonLines(json.stdout).map((record) => record.type),
    ["session"],
  );
});

test("nothing is stamped outside the terminal", async (t) => {
  const scratch = await stampScratch(t, EVERYTHING_ON);
  scratch.model.reply("Over RPC", "Printed");
  const pi = await startRpc(scratch, { extensions });
  await pi.prompt("Go");
  await pi.stop();
  assert.equal((await runPi(scratch, { extensions, args: ["--continue", "-p", "Go"] })).stdout, "Printed\n");
  assert.equal(scratch.sessionEntries().filter((entry) => entry.message?.role === "assistant").length, 2);
  assert.deepEqual(scratch.stamps(), []);
});

test("the command is still there, once, in a new session", async (t) => {
  const pi = await startRpc(await stampScratch(t), { extensions });
  await pi.send({ type: "new_session" });
  assert.equal((await runMenu(pi, "Close")).length, 1);
  assert.deepEqual(pi.uiRequests("notify"), []);
});
