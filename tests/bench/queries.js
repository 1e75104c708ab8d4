// The commands that answer a question about a history, each as a whole process: its time against the plain
// report's, its time on a tenth of the input, and its memory.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI } from "../support/cli.js";
import { START } from "../support/tasks.js";
import { summarise, takeTurns, tell } from "./measure.js";
import { command, node, ROUNDS, root, tellPeak } from "./whole-process.js";
import { sessionText } from "./workload.js";

const SESSIONS = 1_000;
const TASKS_IN_A_SESSION = 20;
const QUERIES = [
  "report --by day",
  "report --by session --json",
  "report --by command --csv",
  "report --project project --model model --budget callCount=20",
  "tasks --json",
  "show last",
  `compare --split ${new Date(START + 4 * 86_400_000).toISOString()}`,
];

/** As in a real history, most commands are new to each session, so that their number grows with the input. */
function writeSessions(count) {
  const folder = join(root, String(count));
  mkdirSync(folder);
  for (let serial = 0; serial < count; serial++) {
    const text = sessionText(serial).replaceAll(/(module-|total|cart )(?=\d)/g, `$1${serial}-`);
    writeFileSync(join(folder, `${serial}.jsonl`), text);
  }
  const { groups } = JSON.parse(node(CLI, "report", "--by", "agent", "--json", folder).stdout);
  assert.equal(groups[0].taskCount, count * TASKS_IN_A_SESSION);
  return folder;
}

const [full, tenth] = [SESSIONS, SESSIONS / 10].map(writeSessions);
const sides = { report: command("report", full), startUp: command("detectors") };
for (const query of QUERIES) {
  sides[query] = command(...query.split(" "), full);
  sides[`${query}, a tenth`] = command(...query.split(" "), tenth);
}
const samples = await takeTurns(sides, ROUNDS);

for (const query of QUERIES) {
  tell(
    `${query.split(" ").slice(0, 3).join(" ").slice(0, 26)}, against report`,
    summarise(samples.map((ms) => ({ ours: ms[query], floor: ms.report }))),
    1.5,
    "ms",
  );
  const growth = samples.map((ms) => ({
    ours: ms[query] - ms.startUp,
    floor: ms[`${query}, a tenth`] - ms.startUp,
  }));
  tell("  the whole against a tenth, less start-up", summarise(growth), 13, "ms");
  tellPeak(sides[query]);
}
