// Measures a library in this process. The root and lab each get a process, since either would change how
// V8 compiles the code that they share.

import { setImmediate as tick } from "node:timers/promises";
import { interleave, tell, timed } from "./measure.js";
import { traceLine } from "./workload.js";

export const serials = Array.from({ length: 1_000 }, (_, serial) => serial);

/** Finalizers run between turns of the event loop, so a turn is part of each side's cost. */
const side = (work) => timed(() => tick(work()));
export const each = (items, work) =>
  side(() => {
    for (const item of items) work(item);
  });

/** Milliseconds for a thousand are microseconds for one. */
export const bench = async (name, limit, ours, floor) =>
  tell(name, await interleave(ours, floor, { rounds: 31, warmUps: 5 }), limit, "µs");

export async function benchReading(api, prefix, decodeLimit, analyzeLimit) {
  const lines = Buffer.from(serials.map((serial) => traceLine(api, serial)).join("\n"))
    .toString()
    .split("\n");
  const parsed = lines.map((line) => JSON.parse(line));
  const floor = each(lines, JSON.parse);
  await bench(`${prefix}decodeTaskTrace`, decodeLimit, each(parsed, api.decodeTaskTrace), floor);
  await bench(
    `${prefix}analyzeTraces, for each trace`,
    analyzeLimit,
    side(() => api.analyzeTraces(parsed)),
    floor,
  );
}
