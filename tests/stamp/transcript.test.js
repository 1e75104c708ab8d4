// What a user sees in Pi's real terminal interface, and what is stored behind it.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { parseJsonLines, waitUntil } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { startTui } from "../support/tui.js";
import {
  EVERYTHING_ON,
  messageEntry,
  readFixture,
  rowsOf,
  sessionArgs,
  showsInOrder,
  stampEntry,
  stampExtension,
  stampScratch,
  textContent,
  waitUntilIdle,
} from "./support.js";

const CLOCK = /^\d\d:\d\d:\d\d$/;
const entries = JSON.parse(readFixture("entries.json"));
const open = (scratch, options) => startTui(scratch, { extensions: [stampExtension], ...options });
const resume = (scratch, stamps, options) =>
  open(scratch, {
    args: sessionArgs(scratch, [messageEntry("user", textContent("Hello")), ...stamps.map(stampEntry)]),
    ...options,
  });
const waitForRows = (tui, ...rows) =>
  tui.waitFor(
    Object.assign((screen) => showsInOrder(screen, rows), { toString: () => rows.join(", then ") }),
  );
const waitForStamps = (scratch, count) =>
  waitUntil(() => scratch.stamps().length >= count && scratch.stamps());

function colourOf(tui, text) {
  const styled = tui.capture({ styled: true });
  return styled
    .slice(0, styled.lastIndexOf(text))
    .match(/\[38;[\d;]+m/g)
    ?.at(-1);
}

/** Picks each option in turn from the list that is open. No option may be on the list before its own. */
async function choose(tui, ...options) {
  for (const option of options) {
    const rows = rowsOf(await waitForRows(tui, new RegExp(`^(→ )?${option}$`)));
    const cursor = rows.findLastIndex((row) => row.startsWith("→ "));
    const wanted = rows.findLastIndex((row) => row.replace("→ ", "") === option);
    tui.keys(...Array(wanted - cursor).fill("Down"), "Enter");
  }
}

test("by default each message gets a dim local time at the right edge, and the model sees none", async (t) => {
  const scratch = await stampScratch(t);
  scratch.model.reply({ tools: [bash("true")] }, "First answer", "Second answer");
  const tui = await open(scratch, { env: { TZ: "Asia/Tokyo" } });
  tui.submit("One");
  await waitForStamps(scratch, 3);
  tui.submit("Two");
  const stamps = await waitForStamps(scratch, 5);

  const times = stamps.map(({ timestamp }) =>
    new Date(timestamp + 9 * 3_600_000).toISOString().slice(11, 19),
  );
  const screen = await waitForRows(
    tui,
    "One",
    times[0],
    "$ true",
    times[1],
    "First answer",
    times[2],
    "Two",
    times[3],
    "Second answer",
    times[4],
  );
  assert.ok(screen.includes(`\n${times[0].padStart(100)}\n`));
  // Pi's footer is dim too.
  assert.equal(colourOf(tui, times[4]), colourOf(tui, scratch.project));

  const stored = scratch.sessionEntries();
  const messages = stored
    .map((entry) => entry.message)
    .filter((message) => ["user", "assistant"].includes(message?.role));
  assert.deepEqual(
    stamps.map(({ role, timestamp }) => [role, timestamp]),
    messages.map(({ role, timestamp }) => [role, timestamp]),
  );
  assert.deepEqual(
    stamps.map((stamp) => stamp.version),
    [2, 3, 3, 2, 3],
  );
  assert.deepEqual(
    stamps.map((stamp) => stamp.previousTimestamp),
    [undefined, ...stamps.slice(0, -1).map((stamp) => stamp.timestamp)],
  );
  assert.equal(existsSync(scratch.settingsPath), false);

  const sent = JSON.parse(scratch.model.requests.at(-1)).messages.slice(1);
  assert.deepEqual(
    sent.map(({ role }) => role),
    ["user", "assistant", "tool", "assistant", "user"],
  );
  assert.doesNotMatch(JSON.stringify(sent), /stamp|\d\d:\d\d|\d{13}/);
});

test("parallel tools are stamped in source order after their block, and survive /reload", async (t) => {
  const scratch = await stampScratch(t, EVERYTHING_ON);
  scratch.write("project/a.txt", "alpha");
  const endsLast = bash("until [ -e done ]; do sleep 0.05; done");
  const tools = [
    endsLast,
    { name: "read", args: { path: "a.txt" } },
    bash("touch done; false"),
    { name: "nope" },
  ];
  scratch.model.reply({ text: "Running", tools }, "Finished");
  const tui = await open(scratch, { width: 120 });
  tui.submit("Go");
  const rows = [
    ...["Go", CLOCK, "Running", "Tool nope not found", /^[\d:]+ · first \S+s · total \S+s$/],
    "api openai-completions · provider scripted · requested model · stop toolUse",
    "tokens in 1,000 · out 50 · reasoning 0 · cache read 0 · cache write 0 · total 1,050 · est cost $0.0037",
    ...[/^tool bash · \S+ · success$/, /^tool read · \S+ · success$/, /^tool bash · \S+ · error$/],
    ...["tool nope · 0.0s · error", "Finished", /stop stop$/],
  ];
  await waitForRows(tui, ...rows);

  const [, reply, firstTool] = scratch.stamps();
  assert.ok(reply.completedAt <= firstTool.startedAt + 1, "the reply's time leaves out its tools");
  const fieldsOf = (stamp) =>
    [stamp, stamp.metadata ?? {}, stamp.metadata?.usage ?? {}].map((part) => Object.keys(part).sort());
  const byPiStamp = parseJsonLines(readFixture("session.jsonl")).filter(
    (entry) => entry.customType === "pi-stamp",
  );
  assert.deepEqual(
    scratch.stamps().slice(0, 3).map(fieldsOf),
    byPiStamp.slice(0, 3).map(({ data }) => fieldsOf(data)),
  );

  await waitUntilIdle(tui);
  tui.submit("/reload");
  await waitForRows(tui, ...rows, /^Reloaded/);
  scratch.model.reply("Again");
  tui.submit("More");
  await waitForRows(tui, "Again", /stop stop$/);
  const stamps = scratch.stamps();
  assert.equal(stamps.length, 9);
  assert.equal(stamps[7].previousTimestamp, stamps[6].timestamp);
});

test("a permission dialog is not tool time", async (t) => {
  const scratch = await stampScratch(t, { toolStamps: true });
  const gate = scratch.write(
    "gate.js",
    'export default (pi) => pi.on("tool_call", async (_, ctx) => void (await ctx.ui.confirm("Allow it?", "")));',
  );
  scratch.model.reply({ tools: [bash("true")] }, "Finished");
  const tui = await open(scratch, { extensions: [stampExtension, gate] });
  tui.submit("Go");
  await tui.waitFor("Allow it?");
  const answeredAt = Date.now();
  tui.keys("Enter");

  const { startedAt, completedAt } = (await waitForStamps(scratch, 3))[2];
  const result = scratch.sessionEntries().find((entry) => entry.message?.role === "toolResult").message;
  assert.equal(completedAt - startedAt, result.durationMs);
  assert.ok(startedAt >= answeredAt - 1);
});

test("failed and aborted replies are timed, and each queued prompt has its own stamp", async (t) => {
  const scratch = await stampScratch(t, EVERYTHING_ON, { settings: { steeringMode: "all" } });
  const held = Promise.withResolvers();
  scratch.model.reply(
    { status: 503 },
    { text: "Recovered", after: held.promise },
    { text: "Partial", hang: true },
  );
  const tui = await open(scratch);
  tui.submit("Go");
  await waitUntil(() => scratch.model.requests.length === 2);
  for (const prompt of ["Left", "Right"]) {
    tui.submit(prompt);
    await tui.waitFor(prompt);
  }
  held.resolve();
  await tui.waitFor("Partial");
  tui.keys("Escape");
  await waitForRows(
    tui,
    /first n\/a · total/,
    /stop error$/,
    "Recovered",
    "Left",
    CLOCK,
    "Right",
    CLOCK,
    "Partial",
    /first \S+s · total/,
    /stop aborted$/,
  );
  assert.equal(scratch.stamps().length, 6);
});

for (const tuiMode of ["regular", "fullscreen"]) {
  test(`a session that pi-stamp recorded resumes with its stamps (${tuiMode})`, async (t) => {
    const scratch = await stampScratch(t, { ...EVERYTHING_ON, assistantMetadata: "compact" });
    const text = readFixture("session.jsonl").replace('"/work/project"', JSON.stringify(scratch.project));
    const tui = await open(scratch, {
      tuiMode,
      height: 200,
      args: ["--session", scratch.write("old.jsonl", text)],
    });
    const screen = await waitForRows(
      tui,
      ...[
        "Run the checks",
        "17:06:18",
        "17:06:18 · first 0.9s · total 1.3s",
        "model · 1,050 tok · est $0.0037",
      ],
      ...["tool bash · 1.4s · success", "tool read · <0.1s · success", "tool bash · 0.6s · error", "FIN1"],
      ...[
        "tool codemode · 1.4s · success",
        "Abort me",
        "17:06:27",
        "tool bash · 0.7s · error",
        "17:06:27 · first n/a · total <0.1s",
      ],
    );
    assert.equal(screen.match(/17:06:\d\d/g).length, text.match(/"data":\{"version":\d,"role"/g).length);
  });

  test(`a change in the menu redraws the stamps on screen (${tuiMode})`, async (t) => {
    const scratch = await stampScratch(t, { timeZone: "UTC", toolStamps: true });
    const tui = await resume(scratch, [entries.version1, entries.tool, entries.version3], { tuiMode });
    await waitForRows(tui, "14:32:08", "tool read · 1.3s · success", "14:32:10");
    tui.type("/stamp");
    await tui.waitFor("Choose what the transcript's stamps show");
    tui.submit("");
    await choose(tui, "Settings", "Clock: 24-hour", "12-hour", "Tool stamps: Shown", "Hidden");
    await tui.waitFor(/2:32:08 PM *\n *\n +2:32:10 PM/);
    await choose(tui, "Tool stamps: Hidden", "Shown", "Time zone: UTC", "Other…");
    await tui.waitFor("IANA");
    tui.submit("Asia/Taipei");
    await waitForRows(tui, "10:32:08 PM", "tool read · 1.3s · success", "10:32:10 PM");
    await choose(tui, "Back", "Close");
    assert.doesNotMatch(await tui.waitFor((screen) => !screen.includes("Close")), /14:32|Stamp/);
  });

  test(`tool stamps that were hidden at the start take no room, and show once on (${tuiMode})`, async (t) => {
    const scratch = await stampScratch(t, { timeZone: "UTC" });
    const tui = await resume(scratch, [entries.version1, entries.tool, entries.version3], { tuiMode });
    assert.match(await tui.waitFor("14:32:10"), /14:32:08 *\n *\n +14:32:10/);
    tui.submit("/stamp");
    await choose(tui, "Settings", "Tool stamps: Hidden", "Shown");
    await waitForRows(tui, "14:32:08", "tool read · 1.3s · success", "14:32:10");
  });
}

test("every entry version shows, a malformed one does not, and Ctrl+O opens the debug view", async (t) => {
  const scratch = await stampScratch(t, { ...EVERYTHING_ON, assistantMetadata: "compact" });
  const malformed = [
    null,
    { ...entries.version1, timestamp: "soon" },
    { ...entries.tool, toolName: "\x1b[31mred" },
  ];
  const tui = await resume(scratch, [...malformed, ...Object.values(entries)]);
  const rows = rowsOf(await tui.waitFor("tool read"));
  const expected = [
    ...["Hello", "14:32:08", "2026-12-25 · 14:32:09", "14:32:10 · first 0.8s · total 3.2s"],
    ...["14:32:14 · first n/a · total 2m 05s", "alias → model-2 · 3,050 tok · est $0.018"],
    ...["14:32:15", "m", "tool read · 1.3s · success"],
  ];
  assert.deepEqual(rows.slice(rows.indexOf("Hello")).slice(0, expected.length), expected);
  tui.keys("C-o");
  await waitForRows(tui, "debug · response id msg_1", "debug · fallback");
});

test("stamps on screen follow a change of theme", async (t) => {
  const scratch = await stampScratch(t, { timeZone: "UTC" });
  // Pi's own themes have the same dim colour in a 256-colour terminal.
  const pi = import.meta.resolve("@earendil-works/pi-coding-agent");
  const dark = JSON.parse(readFileSync(new URL("modes/interactive/theme/dark.json", pi), "utf8"));
  scratch.write("agent/themes/red.json", { ...dark, name: "red", colors: { ...dark.colors, dim: 196 } });
  const switcher = scratch.write(
    "red.js",
    'export default (pi) => pi.registerCommand("red", { handler: (_, ctx) => ctx.ui.setTheme("red") });',
  );
  const tui = await resume(scratch, [entries.version1], { extensions: [stampExtension, switcher] });
  await tui.waitFor("14:32:08");
  assert.notEqual(colourOf(tui, "14:32:08"), "[38;5;196m");
  tui.submit("/red");
  await tui.waitFor(() => colourOf(tui, "14:32:08") === "[38;5;196m");
});

test("after going back with /tree, a stamp's predecessor is the one on its own branch", async (t) => {
  const scratch = await stampScratch(t, undefined, { settings: { branchSummary: { skipPrompt: true } } });
  scratch.model.reply("First answer", "Second answer", "Other answer");
  const tui = await open(scratch);
  tui.submit("One");
  await waitForStamps(scratch, 2);
  tui.submit("Two");
  await waitForRows(tui, "Second answer", CLOCK);
  await waitUntilIdle(tui);
  tui.submit("/tree");
  await tui.waitFor("user: Two");
  tui.keys("Up", "Enter");
  await tui.waitFor("Navigated");
  tui.submit(" again");
  await waitForRows(tui, "First answer", CLOCK, "Two again", CLOCK, "Other answer", CLOCK);
  const stamps = scratch.stamps();
  assert.equal(stamps[4].previousTimestamp, stamps[1].timestamp);
});

test("the system locale and zone are the process's", async (t) => {
  const scratch = await stampScratch(t, { locale: "system", dateContext: "always" });
  const tui = await resume(scratch, [entries.version1], {
    env: { LANG: "de_DE.UTF-8", TZ: "Europe/Berlin" },
  });
  assert.match(await tui.waitFor(":32:08"), /25\.12\.2026 · 15:32:08/);
});

test("a wide model name with control characters fits a narrow terminal", async (t) => {
  const scratch = await stampScratch(t, { assistantMetadata: "compact" });
  scratch.model.reply({ text: "Hi", model: "通义千问\x1b\x07\u202e\n🚀模型" });
  const tui = await open(scratch);
  tui.submit("Go");
  await tui.waitFor("model → 通义千问 🚀模型 · 1,050 tok");
  tui.resize(11);
  await waitForRows(tui, /^model →/, /🚀/, /\$0\.0037$/);
  assert.ok(tui.isRunning());
});

test("a running Pi keeps its last valid settings through /reload, until the file is mended", async (t) => {
  const scratch = await stampScratch(t, { timeZone: "UTC", hourCycle: "12h" });
  const tui = await resume(scratch, [entries.version1]);
  await tui.waitFor("2:32:08 PM");
  scratch.write(scratch.settingsPath, { hourCycle: 12 });
  tui.submit("/reload");
  await waitForRows(tui, "2:32:08 PM", /Stamp settings are read-only/, /^Reloaded/);
  scratch.write(scratch.settingsPath, { timeZone: "Asia/Taipei" });
  tui.submit("/reload");
  assert.doesNotMatch(await waitForRows(tui, "22:32:08", /^Reloaded/), /read-only/);
});

test("a new session starts without a predecessor", async (t) => {
  const scratch = await stampScratch(t);
  scratch.model.reply("Answer");
  const tui = await resume(scratch, [entries.version1]);
  await tui.waitFor("Hello");
  tui.submit("/new");
  await tui.waitFor("New session");
  tui.submit("Go");
  await waitForRows(tui, "Go", CLOCK, "Answer", CLOCK);
  const [prompt, ...rest] = scratch.stamps();
  assert.deepEqual(Object.keys(prompt), ["version", "role", "timestamp"]);
  assert.equal(rest.length, 1);
});

const RIVAL = `export default (pi) => {
  pi.registerEntryRenderer("pi-stamp", () => ({ render: () => ["the rival's row"], invalidate() {} }));
  pi.registerCommand("stamp", { handler: async (_, ctx) => ctx.ui.notify("the rival's menu") });
  pi.on("turn_end", () => pi.appendEntry("pi-stamp", { version: 1, role: "assistant", timestamp: 1 }));
};`;

for (const order of ["before", "after"]) {
  test(`loaded ${order} pi-stamp, the extension stands down and says so once`, async (t) => {
    const scratch = await stampScratch(t);
    const extensions = [stampExtension, scratch.write("pi-stamp/index.js", RIVAL)];
    scratch.model.reply("Answer");
    const tui = await open(scratch, {
      extensions: order === "before" ? extensions : extensions.toReversed(),
    });
    await tui.waitFor("pi-tooltime leaves stamps");
    tui.submit("/reload");
    await tui.waitFor("Reloaded");
    tui.submit("Go");
    await waitForRows(tui, "Answer", "the rival's row");
    tui.submit("/stamp");
    assert.doesNotMatch(await tui.waitFor("the rival's menu"), /leaves stamps/);
    assert.deepEqual(scratch.stamps(), [{ version: 1, role: "assistant", timestamp: 1 }]);
  });
}
