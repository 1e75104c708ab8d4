// `pi-tooltime report` beside aiburn, the fastest peer, on Claude Code's and Codex's logs. BENCH_HOME can name a
// home folder of real logs. The peer is another's program, so it runs with no network, which takes Linux.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../lib/addon-file.js";
import { CLI } from "../support/cli.js";
import { claudeCodeText, codexText, TASKS } from "./agent-logs.js";
import { summarise, takeTurns, tell, timed } from "./measure.js";
import { command, node, root, tellPeak, writeLogs } from "./whole-process.js";

const PEER = "aiburn==0.4.5";
/** Each agent's folder, its logs, and how many gigabytes of them are written. */
const FOLDERS = [
  [".claude/projects/project", claudeCodeText, 0.7],
  [".codex/sessions", codexText, 0.18],
];
const LIMIT = 1.5;
const REPORT = ["report", "--all", "--agent", "all"];

function install() {
  const folder = join(packageRoot, "target", PEER);
  const program = join(folder, "bin", "aiburn");
  const args = ["-m", "pip", "install", "--quiet", "--only-binary=:all:", "--target", folder, PEER];
  if (!existsSync(program)) execFileSync("python3", args);
  return program;
}

function fillHome(realHome) {
  for (const [folder, textOf, share] of FOLDERS) {
    const [top] = folder.split("/");
    if (realHome) {
      symlinkSync(join(realHome, top), join(root, top));
    } else {
      mkdirSync(join(root, folder), { recursive: true });
      writeLogs(textOf, TASKS)(join(root, folder), share);
    }
  }
}

async function compare(program, realHome) {
  const env = { HOME: root, PATH: process.env.PATH };
  const peer = (...args) => execFileSync("unshare", ["--map-root-user", "--net", program, ...args], { env });
  fillHome(realHome);

  // A side that passed over some of the logs would be quick for nothing.
  const theirs = JSON.parse(peer("monthly", "--json")).groups.reduce((sum, row) => sum + row.output, 0);
  const ours = JSON.parse(node(CLI, ...REPORT, "--json").stdout).usage.outputTokens;
  assert.ok(Math.abs(ours / theirs - 1) < 0.05, `We count ${ours} output tokens, and the peer ${theirs}.`);

  const sides = { ours: command(...REPORT), floor: timed(() => peer()) };
  const samples = await takeTurns(sides, { rounds: 7, warmUps: 0 });
  tell(
    `report on ${realHome ? "real logs" : "880 MB of logs"}, against aiburn`,
    summarise(samples),
    LIMIT,
    "ms",
  );
  tellPeak(sides.ours);
}

if (process.platform === "linux") await compare(install(), process.env.BENCH_HOME);
else console.log("The peer is left out: only on Linux can it be run with no network.");
