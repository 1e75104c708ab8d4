// One detector, written in Rust and in JavaScript, gives the same traces.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import * as lab from "pi-tooltime/lab";
import { scratchFolder } from "../support/cli.js";
import { Script } from "../support/session-script.js";
import { START } from "../support/tasks.js";
import { TWINS, twinOf } from "./twins.js";

const MISSING = { isError: true, text: "not found\n\nCommand exited with code 127" };
const fileCalls = [..."abcdefghijkl"].map((stem, at) => [at % 2 ? "write" : "edit", { path: `${stem}.ts` }]);
const repeatable = [
  ["bash", { command: "rg total" }],
  ["read", { path: "a.ts" }],
];
const failing = [
  ["bash", { command: "python a.py" }, MISSING],
  ["bash", { command: "which rg" }, MISSING],
  ["edit", { path: "a.ts" }, { isError: true, text: "Could not find the exact text in a.ts." }],
];
const lengths = fc.constantFrom(0, 150, 999, 2_000, 7_000);

/** Seeded sessions, half of them from a Pi that gave no call its own length. */
async function sessionsOf(calls, seed) {
  const call = fc.tuple(fc.constantFrom(...calls), lengths);
  const turn = fc.tuple(lengths, fc.constantFrom(1, 1, 1, 2), fc.tuple(call, call));
  const samples = await fc.sample(fc.array(turn, { maxLength: 14, size: "max" }), { seed, numRuns: 150 });
  return samples.map((turns, index) => {
    const serial = seed * 100 + index;
    const script = new Script({
      id: `s${serial}`,
      at: START + serial * 1e6,
      isTimed: index % 2 === 0,
    }).user();
    turns.forEach(([ms, count, both], place) => {
      const made = both
        .slice(0, count)
        .map(([kind, callMs], at) => [`c${serial}-${place}-${at}`, kind, callMs]);
      script.asks(
        made.map(([id, [name, input]]) => [id, name, input]),
        { ms },
      );
      const cost = { input: 0.001, cacheRead: 0.01, output: 0.002, total: 0.013 };
      script.entries.at(-1).message.usage = { input: 9, cacheRead: 30_000, output: 1 + ms / 50, cost };
      for (const [id, [, , more], callMs] of made) script.wait(callMs).result(id, callMs, more);
    });
    return script.answer({ ms: 2_500 }).text();
  });
}

/** Each case's calls leave the set's other detectors nothing to find. */
for (const [id, calls, codes] of [
  ["turns@1", [...fileCalls, ...failing.slice(0, 2)], ["call.program-missing", "edit.one-at-a-time"]],
  ["core@1", [...repeatable, ...repeatable, fileCalls[0], ...failing], ["repeat.expensive-identical"]],
]) {
  test(`the twin of ${id} gives identical traces`, async (t) => {
    const { root, write } = scratchFolder(t);
    for (const [index, text] of (await sessionsOf(calls, id.length)).entries()) write(`${index}.jsonl`, text);
    const twin = lab.registerDetectorSet(twinOf(lab.listDetectorSets().find((set) => set.id === id)));
    const judgedBy = async (detectorSets) => {
      const traces = await Array.fromAsync(lab.readTraces(root, { detectorSets }));
      assert.ok(traces.every((trace) => trace.detectorSets.join() === detectorSets));
      return traces.map(({ detectorSets: _, ...rest }) => rest);
    };
    const inRust = await judgedBy(id);
    assert.deepEqual(await judgedBy(twin), inRust);

    const found = inRust.flatMap((trace) => trace.findings);
    for (const code of codes) {
      assert.ok(code in TWINS && found.filter((finding) => finding.code === code).length >= 10, code);
    }
  });
}
