// The shapes that leave the engine, each against keys that are written out here.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as core from "pi-tooltime";
import * as lab from "pi-tooltime/lab";
import { fixture } from "../support/cli.js";
import { thawed } from "../support/tasks.js";

/** Every field has a value of its own, so that no two can change places unseen. */
const full = JSON.parse(readFileSync(fixture("stored/traces-v1-turns.jsonl"), "utf8"));

const CORE_V1 = {
  trace:
    "schemaVersion taskId sessionId startedAt completedAt outcome mode intent policyVersion injectedRuleIds taskWallMs toolWallMs toolCallMs suspectedWasteMs calls findings droppedCallCount",
  call: "toolName fingerprint family operation scope mutates sequence startOffsetMs durationMs isError resultKind",
  finding: "code signature confidence callSequences suspectedWasteMs guidanceId guidance",
};
const pick = (object, keys) => Object.fromEntries(keys.split(" ").map((key) => [key, object[key]]));

test("a trace with every field opens whole in lab", async () => {
  assert.deepEqual(lab.decodeTaskTrace(full), { ok: true, value: full, warnings: [] });
  assert.deepEqual(await Array.fromAsync(lab.readTraces(fixture("stored/traces-v1-turns.jsonl"))), [full]);
});

test("the root shows just Core v1's fields of it, each with its own value", () => {
  const expected = {
    ...pick(full, CORE_V1.trace),
    calls: full.calls.map((call) => pick(call, CORE_V1.call)),
    findings: full.findings.map((finding) => pick(finding, CORE_V1.finding)),
  };
  assert.equal(JSON.stringify(core.decodeTaskTrace(full).value), JSON.stringify(expected));
  assert.deepEqual(core.decodeTaskTrace(expected).warnings, []);
  const analysis = core.analyzeTraces([full]);
  const keys = (object) => Object.keys(object).join(" ");
  assert.equal(
    keys(analysis),
    "taskCount taskWallMs toolWallMs toolCallMs suspectedWasteMs callCount failureCount tools findings modes rejectedTraceCount droppedCallCount",
  );
  assert.equal(
    keys(analysis.findings[0]),
    "code signature confidence guidanceId guidance taskCount occurrenceCount totalWasteMs lastSeenAt",
  );
});

test("text in any field but caseId is removed or refused, and never passed on", () => {
  const places = (object) =>
    Object.entries(object).flatMap(([key, value]) => [
      [object, key],
      ...(Object(value) === value ? places(value) : []),
    ]);
  for (let index = 0; index < places(full).length; index++) {
    for (const junk of ["A secret!", { secret: "A secret!" }, ["A secret!"]]) {
      const trace = thawed(full);
      const [owner, key] = places(trace)[index];
      if (key === "caseId" || key.endsWith("Id")) continue;
      owner[key] = junk;
      const { ok, value, warnings } = lab.decodeTaskTrace(trace);
      assert.doesNotMatch(JSON.stringify(value ?? ""), /secret/, key);
      assert.ok(!ok || warnings.length === 1, key);
    }
  }
});

test("a reference to a turn or call that isn't stored is dropped, and the trace stays", () => {
  const { value } = lab.decodeTaskTrace({ ...full, turns: [], calls: full.calls.slice(1) });
  assert.deepEqual(
    [
      value.calls[0].turn,
      value.calls[0].parent,
      value.findings[0].turnSequences,
      value.findings[0].relatedSequences,
    ],
    Array(4).fill(undefined),
  );
  assert.deepEqual(
    [value.turnCount, value.findings[0].modelWasteMs],
    [full.turnCount, full.findings[0].modelWasteMs],
  );
  const { models, modelParts, modelWallMs } = lab.analyzeTraces([value]);
  assert.deepEqual(
    [models[0].modelMs, Object.values(modelParts).reduce((sum, ms) => sum + ms)],
    [modelWallMs, modelWallMs],
  );
});

test("a buffer is refused without a look at its bytes", () => {
  // Listing this many keys is more than V8 allows, so a decoder that tried would fail in another way.
  const buffer = Buffer.alloc(200 << 20);
  for (const api of [core, lab]) {
    assert.equal(api.decodeTaskTrace(buffer).ok, false);
    assert.deepEqual(api.decodeTaskTrace({ ...full, calls: [buffer, ...full.calls] }).value.calls.length, 2);
  }
});
