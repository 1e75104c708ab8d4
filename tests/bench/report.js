// `pi-tooltime report` on traces, on Pi's sessions, and with `--since`.

import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import * as lab from "pi-tooltime/lab";
import { CLI } from "../support/cli.js";
import { interleave, tell, timed } from "./measure.js";
import { benchReport, node, ROUNDS, root, writeLogs } from "./whole-process.js";
import { sessionText, traceLine } from "./workload.js";

const HOUR = 3_600_000;

function writeTraces(folder, share) {
  const lines = Array.from({ length: 1_000 }, (_, serial) => `${traceLine(lab, serial)}\n`).join("");
  for (let count = 0; count < 50 * share; count++) {
    // Copies of a task would count once, so each thousand has a session of its own.
    appendFileSync(join(folder, "traces.jsonl"), lines.replaceAll('"sessionId":"bench', `$&-${count}`));
  }
  return 50_000 * share;
}

/** One session in a hundred is of today, and the others are a week old or more. */
async function measureSince() {
  const folder = join(root, "20,000 sessions");
  mkdirSync(folder);
  // Tasks that start in the same millisecond would be taken for copies.
  const now = Date.now();
  const files = Array.from({ length: 20_000 }, (_, serial) => {
    const at = now - (serial % 100 === 0 ? HOUR + serial : (7 * 24 + serial) * HOUR);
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

await benchReport("50,000 traces", 0.35, writeTraces);
await benchReport("1 GB of sessions", 0.5, writeLogs(sessionText, 20));
await measureSince();
