// Stores tasks as the extension does, but as fast as it can, and prints each one's number once it is stored.
// A task's number is its taskWallMs.

import { writeSync } from "node:fs";
import { addon } from "../../../lib/addon.js";
import { pack } from "../../../lib/pack.js";
import { surroundings } from "../../../lib/surroundings.js";

const [sessionId, count] = process.argv.slice(2);
const tracker = addon.createTracker(await addon.loadConfig(JSON.stringify(surroundings())), sessionId);
for (let number = 1; number <= Number(count); number++) {
  addon.beginTask(tracker, "analytics", undefined, Date.now());
  for (let call = 0; call < 30; call++)
    addon.callStarted(tracker, `${call}`, undefined, "read", "{}", pack({}), 0);
  await addon.saveTrace(tracker, addon.endTask(tracker, "completed", number, Date.now()));
  writeSync(1, `${number}\n`);
  await addon.expireStore(tracker);
}
