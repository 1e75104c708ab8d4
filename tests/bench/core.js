// Core v1 and lab in one process.

import { createHmac, randomBytes } from "node:crypto";
import { setImmediate as tick } from "node:timers/promises";
import * as core from "pi-tooltime";
import * as lab from "pi-tooltime/lab";
import { interleave, tell, timed } from "./measure.js";
import { callsOf, record, traceLine } from "./workload.js";

const TASKS = 1_000;
const serials = Array.from({ length: TASKS }, (_, serial) => serial);
const tasks = serials.map(callsOf);
const [lines, labLines] = [core, lab].map((api) =>
  Buffer.from(serials.map((serial) => traceLine(api, serial)).join("\n"))
    .toString()
    .split("\n"),
);
const [parsed, labParsed] = [lines, labLines].map((all) => all.map((line) => JSON.parse(line)));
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
  ["Lab's decodeTaskTrace", 2.5, each(labParsed, lab.decodeTaskTrace), each(labLines, JSON.parse)],
  [
    "Lab's analyzeTraces, for each trace",
    2.5,
    side(() => lab.analyzeTraces(labParsed)),
    each(labLines, JSON.parse),
  ],
]) {
  // Milliseconds for a thousand are microseconds for one.
  tell(name, await interleave(ours, floor, { rounds: 31, warmUps: 5 }), limit, "µs");
}
