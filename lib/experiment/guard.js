// A process that outlives an experiment, even one that was killed, just long enough to clear up after it.

import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { addon } from "../addon.js";
import { endMarked } from "./processes.js";
import { remove } from "./scratch.js";

const [lockFile, folder, mark] = process.argv.slice(2);

while (!addon.lockUntilExit(lockFile)) await sleep(50);
process.stdout.on("error", () => {}).write("ready\n");
// The input ends when the experiment does.
await text(process.stdin).catch(() => {});
await endMarked(mark);
remove(folder);
