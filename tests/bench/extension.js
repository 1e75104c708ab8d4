// The extension in real Pi, with a full store.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import * as lab from "pi-tooltime/lab";
import { startPi, TOOLTIME, tooltimeScratch } from "../extension/support.js";
import { bash } from "../support/scripted-model.js";
import { interleave, median, tell, timed } from "./measure.js";
import { traceLine } from "./workload.js";

const START_UP_ROUNDS = 30;

const scratch = await tooltimeScratch();
const lines = Array.from({ length: 5_000 }, (_, serial) => traceLine(lab, serial));
scratch.write(join(scratch.store, "full.jsonl"), `${lines.join("\n")}\n`);
// Any extension makes Pi load its extension loader, which is Pi's cost and not ours.
const idle = scratch.write("idle/index.js", "export default () => {};");
scratch.write("idle/package.json", { type: "module" });

/** The time until Pi answers its first request. */
const startUp = (extension, mode) => async () => {
  const { argv, cwd, env } = scratch.command({
    extensions: [extension],
    args: ["--mode", "rpc"],
    env: { PI_TOOLTIME_MODE: mode },
  });
  const start = performance.now();
  const pi = spawn(argv[0], argv.slice(1), { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  pi.stdin.write('{"type":"get_state"}\n');
  for await (const chunk of pi.stdout) if (chunk.includes('"get_state"')) break;
  const ms = performance.now() - start;
  pi.kill("SIGKILL");
  await once(pi, "exit");
  return ms;
};

async function longestHolds() {
  const pi = await startPi(scratch, {
    extensions: [join(import.meta.dirname, "timed-tooltime.js")],
    env: { PI_TOOLTIME_MODE: "coach" },
  });
  const write = { name: "write", args: { path: "big.txt", content: "é".repeat(1e6) } };
  for (let task = 0; task < 3; task++)
    await pi.task([write, ...Array(19).fill(bash("cd . && seq 20000 | tail -n 9000"))]);
  for (const command of ["status", "report", "findings", "prompt", "last"]) await pi.tooltime(command);
  const [{ message }] = pi.uiRequests("notify", await pi.prompt("/held"));
  await pi.stop();
  return JSON.parse(message);
}

try {
  for (const mode of ["analytics", "coach"]) {
    tell(
      `Pi's start-up, ${mode}`,
      await interleave(startUp(TOOLTIME, mode), startUp(idle, mode), { rounds: START_UP_ROUNDS, warmUps: 2 }),
      1.1,
      "ms",
    );
  }

  const megabyte = `[${lines.slice(0, Math.round(1e6 / lines[0].length))}]`;
  const [runs, floors] = [[], []];
  for (let run = 0; run < 7; run++) {
    runs.push(await longestHolds());
    floors.push(await timed(() => JSON.parse(megabyte))());
  }
  const holds = Object.keys(runs[0]).map((name) => [name, median(runs.map((run) => run[name]))]);
  const [[name, ours]] = holds.sort((a, b) => b[1] - a[1]);
  const floor = median(floors);
  tell(`Longest hold of Pi's thread (${name})`, { ours, floor, ratio: ours / floor }, 1, "ms");
} finally {
  await scratch.cleanUp();
}
