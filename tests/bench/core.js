// Core v1 in one process.

import { createHmac, randomBytes } from "node:crypto";
import * as core from "pi-tooltime";
import { bench, benchReading, each, serials } from "./in-process.js";
import { callsOf, record } from "./workload.js";

const tasks = serials.map(callsOf);
const key = randomBytes(32);
const hashInputs = (calls) =>
  calls.map(({ input }) => createHmac("sha256", key).update(JSON.stringify(input)).digest("hex"));

await bench(
  "Record a task",
  2,
  each(tasks, (calls) => record(core, calls)),
  each(tasks, hashInputs),
);
await benchReading(core, "", 1.2, 0.4);
