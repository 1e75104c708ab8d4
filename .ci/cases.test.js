// Checks the report on small logs whose right figures are known. They are outside data, and not part of the project.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../tests/support/cli.js";

const TOPICS = ["findings", "money", "totals"];

const data = resolve(import.meta.dirname, "../../shared/data/cases");
const parseLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const cases = parseLines(readFileSync(join(data, "cases.jsonl"), "utf8"));

/** Follows a path such as `usage.costUsd` or `overheads[code=cache.miss].totalUsd`. */
function pick(figures, path) {
  let value = figures;
  for (const [, name, key, wanted] of path.matchAll(/(\w+)(?:\[(\w+)=([^\]]+)\])?/g)) {
    value = key ? value?.[name]?.find((row) => row[key] === wanted) : value?.[name];
  }
  return value;
}

function figuresOf(home, input) {
  const report = home.json(["report", input]);
  const traces = parseLines(home.run(["traces", input]).stdout);
  return {
    ...report,
    activeMs: report.taskWallMs - report.userWaitMs,
    findingCodes: report.findings.map(({ code }) => code),
    outcomes: traces.filter((trace) => !trace.betweenTasks).map(({ outcome }) => outcome),
  };
}

for (const topic of TOPICS) {
  const ofTopic = cases.filter((line) => line.topic === topic);
  assert.ok(ofTopic.length > 0, `No case has the topic ${topic}`);
  for (const { input, why, expect } of ofTopic) {
    test(`${topic}, ${input}: ${why}`, (t) => {
      const figures = figuresOf(scratchFolder(t), join(data, input));
      for (const [path, expected] of Object.entries(expect)) {
        const actual = pick(figures, path);
        const message = `${path} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`;
        const isRange = Array.isArray(expected) && typeof expected[0] === "number";
        if (isRange) assert.ok(expected[0] <= actual && actual <= expected[1], message);
        else assert.deepEqual(actual, expected ?? undefined, message);
      }
    });
  }
}
