// `pi-tooltime report` on traces and on Pi's sessions.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as lab from "pi-tooltime/lab";
import { benchReport, writeLogs } from "./whole-process.js";
import { sessionText, traceLine } from "./workload.js";

function writeTraces(folder, share) {
  const lines = Array.from({ length: 1_000 }, (_, serial) => `${traceLine(lab, serial)}\n`).join("");
  for (let count = 0; count < 50 * share; count++) {
    // Copies of a task would count once, so each thousand has a session of its own.
    appendFileSync(join(folder, "traces.jsonl"), lines.replaceAll('"sessionId":"bench', `$&-${count}`));
  }
  return 50_000 * share;
}

await benchReport("50,000 traces", 0.35, writeTraces);
await benchReport("1 GB of sessions", 0.5, writeLogs(sessionText, 20));
