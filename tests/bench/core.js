// Core v1 in one process.

import { createHmac, randomBytes } from "node:crypto";
import { setImmediate as tick } from "node:timers/promises";
import * as core from "pi-tooltime";
import { interleave, tell, timed } from "./measure.js";
import { callsOf, record, traceLine } from "./workload.js";

const TASKS = 1_000;
const serials = Array.from({ length: TASKS }, (_, serial) => serial);
const tasks = serials.map(callsOf);
const lines = Buffer.from(serials.map((serial) => traceLine(core, serial)).join("\n"))
  .toString()
  .split("\n");
const parsed = lines.map((line) => JSON.parse(line));
const key = randomBytes(32);

/** Finalizers run between turns of the event loop, so a turn is part of each side's cost. */
const side = (work) => timed(() => tick(work()));
const each = (items, work) =>
  side(() => {
    for (const item of items) work(item);
  });
const hashInputs = (calls) =>
  calls.map(({ input }) => createHmac("sha256", key).update(JSON.stringify(input)).digest("hex"));

for (const [name, limit, ours, floor] of [
  ["Record a task", 1.5, each(tasks, (calls) => record(core, calls)), each(tasks, hashInputs)],
  ["decodeTaskTrace", 1.2, each(parsed, core.decodeTaskTrace), each(lines, JSON.parse)],
  ["analyzeTraces, for each trace", 0.4, side(() => core.analyzeTraces(parsed)), each(lines, JSON.parse)],
]) {
  // Milliseconds for a thousand are microseconds for one.
  tell(name, await interleave(ours, floor, { rounds: 31, warmUps: 5 }), limit, "µs");
}
