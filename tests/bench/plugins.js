// `pi-tooltime report` with one detector set in JavaScript, against the same report without it.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI } from "../support/cli.js";
import { interleave, tell } from "./measure.js";
import { command, node, ROUNDS, root, tellPeak, writeLogs } from "./whole-process.js";
import { sessionText } from "./workload.js";

/** Three detectors that use calls, turns and digests. The last finds something in every task. */
const SET = `
import { TWINS } from ${JSON.stringify(import.meta.resolve("../plugins/twins.js"))};
const checks = {
  streak: TWINS["edit.one-at-a-time"],
  repeat: TWINS["repeat.expensive-identical"],
  failure: (task) =>
    task.calls
      .filter((call) => call.isError)
      .map((call) => ({ confidence: "high", calls: [call.sequence], roundTrips: [call.turn] })),
};
export default {
  name: "bench",
  version: 1,
  detectors: Object.entries(checks).map(([name, check]) => ({
    code: "bench." + name,
    title: name,
    confidences: ["high"],
    rule: { id: "bench", text: "Be quick." },
    check,
  })),
};`;
const CAP_MB = 250;

const taskCount = writeLogs(sessionText, 20)(root, 1);
writeFileSync(join(root, "set.mjs"), SET);
const without = ["report", root];
const withSet = [...without, "--detectors", join(root, "set.mjs")];
const { stdout, stderr } = node(CLI, ...withSet, "--json");
const row = JSON.parse(stdout).findings.find(({ code }) => code === "bench.failure");
assert.deepEqual([row.taskCount, stderr], [taskCount, ""]);

const [ours, floor] = [withSet, without].map((args) => command(...args));
tell("report on 1 GB, with a set in JavaScript", await interleave(ours, floor, ROUNDS), 3, "ms");
tellPeak(ours, CAP_MB);
