// One very long session: how a report's time grows with its turns, and what resuming it adds to Pi's wait.

import assert from "node:assert/strict";
import { join } from "node:path";
import { TOOLTIME, tooltimeScratch } from "../extension/support.js";
import { parseJsonLines, startRpc } from "../support/pi.js";
import { jsonLines } from "../support/tasks.js";
import { interleave, summarise, takeTurns, tell } from "./measure.js";
import { command, tellPeak } from "./whole-process.js";
import { sessionText } from "./workload.js";

const TASKS_IN_50_MB = 1_000;
const ROUNDS = { rounds: 9, warmUps: 1 };

const scratch = await tooltimeScratch();

async function benchGrowth() {
  const [full, tenth] = [4, 0.4].map((share) =>
    command("report", scratch.write(`${share}.jsonl`, sessionText(0, { taskCount: share * TASKS_IN_50_MB }))),
  );
  const samples = await takeTurns({ full, tenth, startUp: command("detectors") }, ROUNDS);
  const growth = samples.map((ms) => ({ ours: ms.full - ms.startUp, floor: ms.tenth - ms.startUp }));
  tell("84,000 turns against a tenth, less start-up", summarise(growth), 13, "ms");
  tellPeak(full);
}

/** It ends in a compaction, as it must if a model is to take what is left of it. */
function sessionToResume() {
  const [header, ...entries] = parseJsonLines(sessionText(0, { taskCount: TASKS_IN_50_MB }));
  const { id, timestamp } = entries.at(-1);
  entries.push({
    type: "compaction",
    id: "last",
    timestamp,
    summary: "Done.",
    firstKeptEntryId: id,
    tokensBefore: 1,
  });
  const chained = entries.map((entry, index) => ({ ...entry, parentId: entries[index - 1]?.id ?? null }));
  return jsonLines([{ ...header, cwd: scratch.project }, ...chained]);
}

/** The time from Pi's start to the end of its first task. */
const resume = (extension, text) => async () => {
  const args = ["--session", scratch.write("resumed.jsonl", text)];
  scratch.model.reply("Resumed");
  const start = performance.now();
  const pi = await startRpc(scratch, { extensions: [extension], args });
  const events = await pi.prompt("Go on");
  const ms = performance.now() - start;
  assert.match(JSON.stringify(events), /Resumed/);
  await pi.stop();
  return ms;
};

try {
  await benchGrowth();
  // Any extension makes Pi load its extension loader, which is Pi's cost and not ours.
  const idle = scratch.write(join("idle", "index.js"), "export default () => {};");
  scratch.write(join("idle", "package.json"), { type: "module" });
  const text = sessionToResume();
  tell(
    "Resuming 50 MB, to the first answer",
    await interleave(resume(TOOLTIME, text), resume(idle, text), ROUNDS),
    1.1,
    "ms",
  );
} finally {
  await scratch.cleanUp();
}
