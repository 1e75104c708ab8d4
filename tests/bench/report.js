// `pi-tooltime report` as a whole process: at full size, at a tenth, and with `--since`.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as lab from "pi-tooltime/lab";
import { CLI } from "../support/cli.js";
import { interleave, tell, timed } from "./measure.js";
import { sessionText, traceLine } from "./workload.js";

const READ_AND_PARSE = `for (const name of fs.readdirSync(process.argv[1]))
  for (const line of fs.readFileSync(path.join(process.argv[1], name), "utf8").split("\\n")) if (line) JSON.parse(line)`;
const TELL_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
const ROUNDS = { rounds: 5, warmUps: 0 };
const HOUR = 3_600_000;
const root = mkdtempSync(join(tmpdir(), "tooltime-bench-"));

function node(...args) {
  const done = spawnSync(process.execPath, args, { encoding: "utf8", env: { HOME: root } });
  assert.equal(done.status, 0, done.stderr);
  return done;
}

/** Gives the number of tasks that it wrote. */
function writeTraces(folder, share) {
  const lines = Array.from({ length: 1_000 }, (_, serial) => `${traceLine(lab, serial)}\n`).join("");
  for (let count = 0; count < 50 * share; count++) appendFileSync(join(folder, "traces.jsonl"), lines);
  return 50_000 * share;
}

function writeSessions(folder, share) {
  let files = 0;
  for (let bytes = 0; bytes < 1e9 * share; files++) {
    const text = sessionText(files);
    appendFileSync(join(folder, `${files}.jsonl`), text);
    bytes += text.length;
  }
  return files * 20;
}

/** One session in a hundred is of today, and the others are a week old or more. */
async function measureSince() {
  const folder = join(root, "20,000 sessions");
  mkdirSync(folder);
  const files = Array.from({ length: 20_000 }, (_, serial) => {
    const at = Date.now() - (serial % 100 === 0 ? HOUR + serial : (7 * 24 + serial) * HOUR);
    const path = join(folder, `${serial}.jsonl`);
    appendFileSync(path, sessionText(serial, { taskCount: 1, at }));
    return { path, endedAt: new Date(at + 600_000) };
  });
  async function measure(name) {
    assert.equal(JSON.parse(node(CLI, "report", "--json", "--since", "2d", folder).stdout).taskCount, 200);
    const report = (...args) => timed(() => node(CLI, "report", folder, ...args));
    tell(name, await interleave(report("--since", "2d"), report(), ROUNDS), 0.2, "ms");
  }
  await measure("--since 2d on 20,000 sessions, just copied");
  for (const { path, endedAt } of files) utimesSync(path, endedAt, endedAt);
  await measure("  with the file times that Pi leaves");
}

try {
  for (const [name, limit, write] of [
    ["50,000 traces", 0.35, writeTraces],
    ["1 GB of sessions", 0.5, writeSessions],
  ]) {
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
  await measureSince();
} finally {
  rmSync(root, { recursive: true });
}
