// Stores tasks as the extension does, but as fast as it can, and prints each one's number once it is stored.
// A task's number is its taskWallMs.

import { writeSync } from "node:fs";
import { addon } from "../../../lib/addon.js";
import { environment } from "../../../lib/crossing/environment.js";
import { pack } from "../../../lib/crossing/pack.js";

const [sessionId, count] = process.argv.slice(2);
const session = addon.createSession(await addon.loadConfig(environment()), sessionId);
for (let number = 1; number <= Number(count); number++) {
  addon.beginTask(session, { mode: "analytics", isRecorded: true, startedAt: Date.now() });
  for (let call = 0; call < 30; call++) {
    const event = { type: "call-started", id: `${call}`, name: "read", tool: {}, input: pack({}) };
    addon.recordEvent(session, { event, offsetMs: 0 });
  }
  const timeline = addon.endTask(session, { outcome: "completed", wallMs: number, completedAt: Date.now() });
  const [trace] = await addon.followSession(session, { lines: [], mode: "analytics" }, timeline);
  await addon.saveTrace(session, trace);
  writeSync(1, `${number}\n`);
  await addon.tidyStore(session);
}
