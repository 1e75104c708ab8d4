// What stamps add to the CPU time of a keystroke in a long session.
//
// Two real Pis show the same session, one with every stamp option on and one without the extension. They take
// turns key by key, so that a busy machine slows both.

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  EVERYTHING_ON,
  messageEntry,
  readFixture,
  sessionArgs,
  stampEntry,
  stampExtension,
  stampScratch,
  textContent,
} from "../stamp/support.js";
import { waitUntil } from "../support/pi.js";
import { startTui } from "../support/tui.js";
import { summarise, tell } from "./measure.js";

// One Pi's cost differs from the next one's by up to half for as long as it runs, so each round starts two more.
const ROUNDS = 5;
const EXCHANGES = 300;
const WARM_UP_LINES = 2;
const LINES = 4;
const LINE = "#abcdefghijklmnopqr";
const LIMIT = 1.5;

const ANSWER =
  "The folder holds **one** file.\n\n- read it\n- change it\n- test it\n\n```js\nconst a = 1;\n```\n\n";
const stamps = JSON.parse(readFixture("entries.json"));

const CPU_PROBE = `
import { renameSync, writeFileSync } from "node:fs";
export default () => void process.on("SIGUSR2", () => {
  const { user, system } = process.cpuUsage();
  writeFileSync("cpu.tmp", String((user + system) / 1000));
  renameSync("cpu.tmp", "cpu");
});`;

/** A prompt, a tool call and an answer, with their four stamps. */
function exchange(number) {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  const origin = { api: "openai-completions", provider: "scripted", model: "model" };
  const reply = { ...origin, usage: { ...cost, totalTokens: 0, cost } };
  const call = { type: "toolCall", id: `call_${number}`, name: "bash", arguments: { command: "ls" } };
  return [
    messageEntry("user", textContent(`Question ${number}`)),
    stampEntry(stamps.version2),
    messageEntry("assistant", [call], { ...reply, stopReason: "toolUse" }),
    messageEntry("toolResult", textContent("README.md"), { toolCallId: call.id, toolName: "bash" }),
    stampEntry(stamps.version4),
    stampEntry(stamps.tool),
    messageEntry("assistant", textContent(`${ANSWER}Answer ${number}`), { ...reply, stopReason: "stop" }),
    stampEntry(stamps.version4),
  ];
}

async function cpuMs(scratch, tui) {
  const report = join(scratch.project, "cpu");
  rmSync(report, { force: true });
  process.kill(tui.pid, "SIGUSR2");
  await waitUntil(() => existsSync(report));
  return Number(readFileSync(report, "utf8"));
}

/** Waits for each key to show, or Pi would draw several in one frame. */
async function typeLines(tuis, count) {
  for (let line = 0; line < count; line++) {
    for (const [at, key] of [...LINE].entries()) {
      for (const tui of tuis) {
        tui.type(key);
        await tui.waitFor(LINE.slice(0, at + 1));
      }
    }
    for (const tui of tuis) {
      tui.keys("C-u");
      await tui.waitFor((screen) => !screen.includes(LINE));
    }
  }
}

async function compare(tuiMode) {
  const scratch = await stampScratch(undefined, EVERYTHING_ON);
  try {
    const entries = Array.from({ length: EXCHANGES }, (_, at) => exchange(at + 1)).flat();
    const probe = scratch.write("cpu-probe.mjs", CPU_PROBE);
    const open = (...extensions) =>
      startTui(scratch, {
        tuiMode,
        width: 120,
        extensions: [probe, ...extensions],
        args: sessionArgs(scratch, entries),
      });
    const alone = await open();
    const stamped = await open(stampExtension);
    await alone.waitFor(`Answer ${EXCHANGES}`);
    await stamped.waitFor(new RegExp(`Answer ${EXCHANGES}[^]*est cost`));

    const tuis = [alone, stamped];
    const readCpu = async () => [await cpuMs(scratch, alone), await cpuMs(scratch, stamped)];
    await typeLines(tuis, WARM_UP_LINES);
    const before = await readCpu();
    await typeLines(tuis, LINES);
    const keystrokes = LINES * (LINE.length + 1);
    const [floor, ours] = (await readCpu()).map((ms, at) => (ms - before[at]) / keystrokes);
    return { ours, floor };
  } finally {
    await scratch.cleanUp();
  }
}

for (const tuiMode of ["fullscreen", "regular"]) {
  const samples = [];
  for (let round = 0; round < ROUNDS; round++) samples.push(await compare(tuiMode));
  tell(`A keystroke with stamps, ${tuiMode}`, summarise(samples), LIMIT, "ms");
}
