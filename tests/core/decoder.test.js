import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeTaskTrace } from "pi-tooltime";
import { isDeeplyFrozen, recordTask, shell, thawed } from "../support/tasks.js";

const sound = recordTask([shell("find / -name a", 600), shell("grep -r a /usr", 400)], {
  prompt: "in the repo",
});

/** Sets each dotted path, or deletes it for `undefined`. */
function changed(changes) {
  const trace = thawed(sound);
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split(".");
    const owner = keys.slice(0, -1).reduce((object, key) => object[key], trace);
    if (value === undefined) delete owner[keys.at(-1)];
    else owner[keys.at(-1)] = value;
  }
  return trace;
}

function assertRejected(code, values) {
  for (const [index, value] of values.entries()) {
    const decoded = decodeTaskTrace(value);
    assert.deepEqual(decoded, { ok: false, issues: [{ code }] }, `case ${index}`);
    assert.ok(isDeeplyFrozen(decoded));
  }
}

test("a sound trace comes back equal and frozen, and the caller's stays as it was", () => {
  const mine = thawed(sound);
  const decoded = decodeTaskTrace(mine);
  assert.deepEqual(decoded, { ok: true, value: sound, warnings: [] });
  assert.ok(isDeeplyFrozen(decoded) && !Object.isFrozen(mine) && !Object.isFrozen(mine.calls[0]));
  assert.deepEqual(mine, sound);
  assert.deepEqual(
    decodeTaskTrace(changed({ mode: "off", policyVersion: "abc123", injectedRuleIds: ["avoid-repeat"] }))
      .warnings,
    [],
  );
});

test("invalid-trace", () => {
  const throwing = Object.defineProperty(thawed(sound), "calls", { get: () => assert.fail("SECRET") });
  const totals = ["taskWallMs", "toolWallMs", "toolCallMs", "suspectedWasteMs", "droppedCallCount"];
  assertRejected("invalid-trace", [
    undefined,
    null,
    1,
    "text",
    [],
    [sound],
    throwing,
    ...[
      { startedAt: "soon" },
      { completedAt: 5 },
      { startedAt: "2026-02-30T10:00:00Z" },
      { outcome: "won" },
      { mode: undefined },
    ].map(changed),
    ...totals.flatMap((total) =>
      [-1, 0.5, "1", undefined, 2 ** 53, Number.NaN].map((value) => changed({ [total]: value })),
    ),
  ]);
});

test("unsupported-schema", () => {
  assertRejected(
    "unsupported-schema",
    [2, 0, "1", undefined].map((schemaVersion) => changed({ schemaVersion })),
  );
});

test("inconsistent-trace", () => {
  assertRejected(
    "inconsistent-trace",
    [
      { completedAt: "2026-03-01T09:59:59.999Z" },
      { suspectedWasteMs: 1_001 },
      { toolWallMs: 1_001 },
      { "calls.1.sequence": 1 },
      { "calls.1.startOffsetMs": 601 },
      { "calls.0.isError": true },
      { toolCallMs: 999 },
      { "findings.0.callSequences": [3] },
      { "findings.0.callSequences": [] },
      { "findings.0.suspectedWasteMs": 1_001 },
    ].map(changed),
  );
});

test("normalized-trace", () => {
  for (const [given, expected = {}] of [
    [{ prompt: "SECRET" }],
    [{ "calls.0.input": "SECRET" }],
    [{ "findings.0.evidence": "SECRET" }],
    [{ userWaitMs: 0, source: "pi-session", "calls.0.program": "find", detectorSets: ["core@1"] }],
    [{ startedAt: "2026-03-01T11:00:00+01:00" }],
    [{ taskId: "a b/é\ud800" }, { taskId: "a-b---" }],
    [{ taskId: "a".repeat(999) }, { taskId: "a".repeat(128) }],
    [
      { taskId: undefined, sessionId: 7 },
      { taskId: "legacy-task", sessionId: "legacy-session" },
    ],
    [{ intent: "SECRET" }, { intent: undefined }],
    [{ intent: null }, { intent: undefined }],
    [{ policyVersion: "SECRET" }],
    [{ policyVersion: "abc12" }],
    [{ injectedRuleIds: "SECRET" }],
    [{ injectedRuleIds: ["SECRET", "capture-once", "target-first"] }, { injectedRuleIds: ["target-first"] }],
    [
      { injectedRuleIds: Array(101).fill("target-first") },
      { injectedRuleIds: Array(100).fill("target-first") },
    ],
    [{ "calls.0.family": "SECRET" }, { "calls.0.family": "other" }],
    [{ "calls.0.operation": "SECRET" }, { "calls.0.operation": "unknown", "calls.0.mutates": true }],
    [{ "calls.0.operation": "interact" }, { "calls.0.operation": "interact", "calls.0.mutates": true }],
    [{ "calls.0.resultKind": "SECRET" }, { "calls.0.resultKind": "unknown" }],
    [{ "calls.0.scope": "SECRET" }, { "calls.0.scope": undefined }],
    [{ "calls.0.toolName": "SECRET" }, { "calls.0.toolName": "repository" }],
    [
      { "calls.0.toolName": "SECRET", "calls.0.family": "test" },
      { "calls.0.toolName": "other", "calls.0.family": "test" },
    ],
    [{ "calls.2": { sequence: 3, durationMs: -1, startOffsetMs: 0 }, "calls.3": null, "calls.4": "SECRET" }],
    [
      {
        "findings.0.signature": "SECRET",
        "findings.0.guidanceId": "avoid-repeat",
        "findings.1.guidance": "SECRET",
      },
    ],
    [{ "findings.0.code": "call.timeout" }, { findings: [sound.findings[1]], suspectedWasteMs: 400 }],
    [{ "findings.1.confidence": "low" }, { findings: [sound.findings[0]], suspectedWasteMs: 600 }],
    [
      { calls: {}, findings: null },
      { calls: [], findings: [], suspectedWasteMs: 0 },
    ],
  ]) {
    const wanted = { ok: true, value: changed(expected), warnings: [{ code: "normalized-trace" }] };
    assert.deepEqual(decodeTaskTrace(changed(given)), wanted, Object.keys(given).join());
  }
});

test("bad fingerprints become valid ones that match no other", () => {
  const { value } = decodeTaskTrace(
    changed({ "calls.0.fingerprint": "SECRET", "calls.1.fingerprint": "SECRET" }),
  );
  const [first, second] = value.calls.map(({ fingerprint }) => fingerprint);
  assert.match(first, /^h1:[0-9a-f]{64}$/);
  assert.notEqual(first, second);
});

test("lists are cut at their caps, however long they claim to be", () => {
  const calls = Array.from({ length: 5_001 }, (_, index) => ({
    ...sound.calls[0],
    sequence: index + 1,
    durationMs: 0,
  }));
  calls.length = 2 ** 32 - 1;
  const { value, warnings } = decodeTaskTrace(
    changed({ calls, findings: Array(1_001).fill(sound.findings[0]) }),
  );
  assert.deepEqual([value.calls.length, value.findings.length, warnings.length], [5_000, 1_000, 1]);
});

test("a getter that decodes another trace disturbs neither", () => {
  const other = recordTask([shell("make")]);
  const trace = Object.defineProperty(thawed(sound), "findings", {
    get() {
      assert.deepEqual(decodeTaskTrace(other).value, other);
      return sound.findings;
    },
  });
  assert.deepEqual(decodeTaskTrace(trace).value, sound);
});
