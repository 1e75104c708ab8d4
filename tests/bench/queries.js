// The commands that answer a question about a history, each as a whole process: its time against the plain
// report's, its time on a tenth of the input, and its memory.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI } from "../support/cli.js";
import { START } from "../support/tasks.js";
import { interleave, TELL_PEAK, tell, timed } from "./measure.js";
import { sessionText } from "./workload.js";

const SESSIONS = 1_000;
const TASKS_IN_A_SESSION = 20;
const ROUNDS = { rounds: 3, warmUps: 0 };
const QUERIES = [
  "report --by day",
  "report --by session --json",
  "report --by command --csv",
  "report --project project --model model --budget callCount=20",
  "tasks --json",
  "show last",
  `compare --split ${new Date(START + 4 * 86_400_000).toISOString()}`,
];
const root = mkdtempSync(join(tmpdir(), "tooltime-bench-"));

/** Runs the command line, and gives its output and its peak memory. */
function tooltime(query, ...paths) {
  const args = ["--import", TELL_PEAK, CLI, ...query.split(" "), ...paths];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    encoding: "utf8",
    env: { HOME: root },
    maxBuffer: 1 << 28,
  });
  assert.equal(status, 0, stderr);
  return { stdout, peakMb: (Number(stderr.trim().split("\n").at(-1)) * 1_024) / 1e6 };
}

/** As in a real history, most commands are new to each session, so that their number grows with the input. */
function writeSessions(count) {
  const folder = join(root, String(count));
  mkdirSync(folder);
  for (let serial = 0; serial < count; serial++) {
    const text = sessionText(serial).replaceAll(/(module-|total|cart )(?=\d)/g, `$1${serial}-`);
    writeFileSync(join(folder, `${serial}.jsonl`), text);
  }
  const { groups } = JSON.parse(tooltime("report --by agent --json", folder).stdout);
  assert.equal(groups[0].taskCount, count * TASKS_IN_A_SESSION);
  return folder;
}

try {
  const [full, tenth] = [SESSIONS, SESSIONS / 10].map(writeSessions);
  const startUp = timed(() => tooltime("detectors"));
  for (const query of QUERIES) {
    let peakMb = 0;
    const on = (folder) =>
      timed(() => {
        peakMb = Math.max(peakMb, tooltime(query, folder).peakMb);
      });
    const pastStartUp = (folder) => async () => (await on(folder)()) - (await startUp());
    const report = timed(() => tooltime("report", full));
    tell(
      `${query.split(" ").slice(0, 3).join(" ").slice(0, 26)}, against report`,
      await interleave(on(full), report, ROUNDS),
      1.5,
      "ms",
    );
    tell(
      "  the whole against a tenth, less start-up",
      await interleave(pastStartUp(full), pastStartUp(tenth), ROUNDS),
      13,
      "ms",
    );
    tell("  peak memory, against its cap", { ours: peakMb, floor: 150, ratio: peakMb / 150 }, 1, "MB");
  }
} finally {
  rmSync(root, { recursive: true });
}
