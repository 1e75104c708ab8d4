// What must stay quick on a history of 20,000 sessions, against a report that reads them all.

import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { startPi, tooltimeScratch } from "../extension/support.js";
import { CLI } from "../support/cli.js";
import { interleave, tell, timed } from "./measure.js";
import { node, ROUNDS } from "./whole-process.js";
import { sessionText } from "./workload.js";

const HOUR = 3_600_000;
const SESSIONS = 20_000;

const scratch = await tooltimeScratch();
const folder = join(scratch.agentDir, "sessions", "--project--");
const report = (...args) => timed(() => node(CLI, "report", folder, ...args));

/** One session in a hundred is of today, and the others are a week old or more. */
function writeSessions() {
  // The clock is read once, because tasks that start in the same millisecond would be taken for copies.
  const now = Date.now();
  return Array.from({ length: SESSIONS }, (_, serial) => {
    const at = now - (serial % 100 === 0 ? HOUR + serial : (7 * 24 + serial) * HOUR);
    const path = scratch.write(join(folder, `${serial}.jsonl`), sessionText(serial, { taskCount: 1, at }));
    return { path, endedAt: new Date(at + 600_000) };
  });
}

async function benchSince(name) {
  const { taskCount } = JSON.parse(node(CLI, "report", "--json", "--since", "2d", folder).stdout);
  assert.equal(taskCount, SESSIONS / 100);
  tell(name, await interleave(report("--since", "2d"), report(), ROUNDS), 0.2, "ms");
}

/** The store is empty and the sessions are another project's, so the search for some to import is the longest. */
async function firstStatus() {
  const pi = await startPi(scratch);
  await pi.tooltime("help");
  const ms = await timed(async () => assert.match(await pi.tooltime("status"), /Mode: analytics/))();
  await pi.stop();
  return ms;
}

try {
  const files = writeSessions();
  await benchSince("--since 2d on 20,000 sessions, just copied");
  tell("/tooltime status beside them", await interleave(firstStatus, report(), ROUNDS), 0.05, "ms");
  for (const { path, endedAt } of files) utimesSync(path, endedAt, endedAt);
  await benchSince("--since 2d, with the file times that Pi leaves");
} finally {
  await scratch.cleanUp();
}
