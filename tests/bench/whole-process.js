// Measures `pi-tooltime report` as a whole process, at full size and at a tenth.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI } from "../support/cli.js";
import { interleave, TELL_PEAK, tell, timed } from "./measure.js";

const READ_AND_PARSE = `for (const name of fs.readdirSync(process.argv[1]))
  for (const line of fs.readFileSync(path.join(process.argv[1], name), "utf8").split("\\n")) if (line) JSON.parse(line)`;
export const ROUNDS = { rounds: 5, warmUps: 0 };
export const root = mkdtempSync(join(tmpdir(), "tooltime-bench-"));
process.on("exit", () => rmSync(root, { recursive: true }));

export function node(...args) {
  const done = spawnSync(process.execPath, args, { encoding: "utf8", env: { HOME: root } });
  assert.equal(done.status, 0, done.stderr);
  return done;
}

/** A writer of 1 GB of logs, or a share of that. `textOf` gives one log, which has `tasksEach` tasks. */
export const writeLogs = (textOf, tasksEach) => (folder, share) => {
  let files = 0;
  for (let bytes = 0; bytes < 1e9 * share; files++) {
    const text = textOf(files);
    appendFileSync(join(folder, `${files}.jsonl`), text);
    bytes += text.length;
  }
  return files * tasksEach;
};

/** `write` fills a folder with a share of the input, and gives the number of tasks that it wrote. */
export async function benchReport(name, limit, write) {
  const [full, tenth] = [1, 0.1].map((share) => {
    const folder = join(root, `${name} ${share}`);
    mkdirSync(folder);
    const taskCount = write(folder, share);
    assert.equal(JSON.parse(node(CLI, "report", "--json", folder).stdout).taskCount, taskCount);
    return folder;
  });
  const report = (folder) => timed(() => node(CLI, "report", folder));
  tell(
    `report on ${name}`,
    await interleave(
      report(full),
      timed(() => node("-e", READ_AND_PARSE, full)),
      ROUNDS,
    ),
    limit,
    "ms",
  );

  const peakMb = (Number(node("--import", TELL_PEAK, CLI, "report", full).stderr) * 1_024) / 1e6;
  tell("  peak memory, against its cap", { ours: peakMb, floor: 150, ratio: peakMb / 150 }, 1, "MB");
  const startUp = timed(() => node(CLI, "detectors"));
  const pastStartUp = (folder) => async () => (await report(folder)()) - (await startUp());
  tell(
    "  a tenth against the whole, less start-up",
    await interleave(pastStartUp(tenth), pastStartUp(full), ROUNDS),
    0.15,
    "ms",
  );
  rmSync(full, { recursive: true });
}
