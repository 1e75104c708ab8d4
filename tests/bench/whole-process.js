// Measures `pi-tooltime` as a whole process, at full size and at a tenth.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI } from "../support/cli.js";
import { summarise, takeTurns, tell, timed } from "./measure.js";

const READ_AND_PARSE = `for (const name of fs.readdirSync(process.argv[1]))
  for (const line of fs.readFileSync(path.join(process.argv[1], name), "utf8").split("\\n")) if (line) JSON.parse(line)`;
/** Given to `node --import`, it prints the process's peak memory in KiB as it exits. */
const TELL_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
export const ROUNDS = { rounds: 3, warmUps: 0 };
export const root = mkdtempSync(join(tmpdir(), "tooltime-bench-"));
process.on("exit", () => rmSync(root, { recursive: true }));

export function node(...args) {
  const done = spawnSync(process.execPath, args, {
    encoding: "utf8",
    env: { HOME: root },
    maxBuffer: 1 << 28,
  });
  assert.equal(done.status, 0, done.stderr);
  return done;
}

/** A side that runs `pi-tooltime`. Its `peakMb` is the most memory that any of its runs took. */
export function command(...args) {
  const side = timed(() => {
    const kibibytes = Number(
      node("--import", TELL_PEAK, CLI, ...args)
        .stderr.trim()
        .split("\n")
        .at(-1),
    );
    side.peakMb = Math.max(side.peakMb ?? 0, (kibibytes * 1_024) / 1e6);
  });
  return side;
}

export const tellPeak = ({ peakMb }, capMb = 150) =>
  tell("  peak memory, against its cap", { ours: peakMb, floor: capMb, ratio: peakMb / capMb }, 1, "MB");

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
  const sides = {
    floor: timed(() => node("-e", READ_AND_PARSE, full)),
    ours: command("report", full),
    tenth: command("report", tenth),
    startUp: command("detectors"),
  };
  const samples = await takeTurns(sides, ROUNDS);
  tell(`report on ${name}`, summarise(samples), limit, "ms");
  tellPeak(sides.ours);
  const growth = samples.map(({ ours, tenth, startUp }) => ({
    ours: tenth - startUp,
    floor: ours - startUp,
  }));
  tell("  a tenth against the whole, less start-up", summarise(growth), 0.15, "ms");
  rmSync(full, { recursive: true });
}
