// What lab adds to Core v1.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as lab from "pi-tooltime/lab";
import { fixture, scratchFolder } from "../support/cli.js";
import { isDeeplyFrozen, jsonLines, recordTask, rootSearch, START, shell, thawed } from "../support/tasks.js";

const timedOut = (ms) => shell("make", ms, { isError: true, result: "Command timed out after 9 seconds" });
const times = (count, make) => Array.from({ length: count }, make);
const guidanceOn = (traces, options) => lab.buildGuidance(lab.analyzeTraces(traces), options);
const idsOf = ({ rules }) => rules.map(({ id }) => id);
const BASELINE = ["source-routing", "targeted-validation", "reassess-after-empty"];

test("the recorder runs the default sets, or those given", () => {
  const judged = (detectorSets) => {
    const trace = recordTask([timedOut(9_000)], { api: lab, detectorSets });
    return [trace.detectorSets.join(), trace.findings.length, trace.calls[0].program];
  };
  assert.deepEqual(judged(), ["core@2,setup@1,shell@2,turns@1", 1, "make"]);
  assert.deepEqual(judged(["experimental", "core@2"]), ["core@2,experimental@1", 0, "make"]);
  assert.deepEqual(judged("shell, core"), ["core@2,shell@2", 1, "make"]);
  for (const sets of [[], ["nope"], "core@1,core@2"])
    assert.throws(() => judged(sets), /This build has: .*core@1/);
  assert.throws(() => judged("shell@1"), /shell@1 has been removed: use shell@2/);
  assert.throws(() => judged([1]), TypeError);
});

test("guidance is a heading and a line for each rule, and its version is their hash", () => {
  const guidance = guidanceOn([]);
  assert.deepEqual(idsOf(guidance), BASELINE);
  assert.equal(guidance.text, ["Tool economy:", ...guidance.rules.map(({ text }) => `- ${text}`)].join("\n"));
  const hashed = guidance.rules.map(({ id, text }) => `${id}\0${text}`).join("\n");
  assert.equal(guidance.policyVersion, createHash("sha256").update(hashed).digest("hex").slice(0, 12));
  assert.ok(isDeeplyFrozen(guidance));
});

test("a rule needs three tasks and 30 seconds; the costliest comes first, and none twice", () => {
  // Most of these traces are Core v1's.
  const detectorSets = "core@1,shell@2";
  const observed = (traces, options) =>
    idsOf(guidanceOn(traces, { includeBaselineGuidance: false, detectorSets, ...options }));
  assert.deepEqual(observed(times(3, () => rootSearch(10_000))), ["target-first"]);
  assert.deepEqual(observed(times(3, () => rootSearch(9_999))), []);
  assert.deepEqual(observed(times(2, () => rootSearch(99_000))), []);

  assert.equal(idsOf(guidanceOn(times(3, () => rootSearch(10_000))))[0], "target-first");

  const misrouted = (intent, ms) => recordTask([shell("rg a", ms)], { intent });
  const mixed = times(3, () => [
    misrouted("web", 20_000),
    misrouted("database", 15_000),
    recordTask([timedOut(60_000)], { api: lab }),
  ]).flat();
  assert.deepEqual(idsOf(guidanceOn(mixed, { detectorSets })), [
    "bound-long-commands",
    "source-routing",
    "targeted-validation",
  ]);
  assert.deepEqual(observed(mixed, { detectorSets: ["core@1"] }), ["source-routing"]);
});

test("a rule that would overflow is skipped whole", () => {
  assert.deepEqual(idsOf(guidanceOn([], { maxPromptRules: 1 })), BASELINE.slice(0, 1));
  assert.deepEqual(idsOf(guidanceOn([], { maxPromptChars: 120 })), ["targeted-validation"]);
  assert.equal(guidanceOn([], { includeBaselineGuidance: false }).text, "");
  assert.throws(() => guidanceOn([], { minTasks: 0 }), { name: "RangeError", message: /minTasks must be/ });
  assert.throws(() => guidanceOn([], { minTask: "1" }), /minTask is not a known key/);
  assert.throws(() => lab.buildGuidance({ findings: [] }), TypeError);
});

test("a trace records its guidance, and sums up to a flat row", () => {
  const guidance = guidanceOn([]);
  const trace = recordTask([timedOut(9_000), shell("ls", 50)], { api: lab, guidance: thawed(guidance) });
  assert.equal(trace.mode, "coach");
  assert.deepEqual(lab.summarizeTrace(trace), {
    // Only the call that timed out failed, and only its time is suspect.
    tool_calls: 2,
    tool_failures: 1,
    suspected_tool_waste_ms: 9_000,
    // The calls ran back to back and filled the task, so all three measures agree.
    tool_call_ms: 9_050,
    tool_wall_ms: 9_050,
    task_wall_ms: 9_050,
    // With no evidence, the guidance was the baseline.
    tool_policy_rule_ids: BASELINE,
    tool_policy_version: guidance.policyVersion,
    task_id: trace.taskId,
    session_id: "session",
    outcome: "completed",
    avoidable_ms: 9_000,
    user_wait_ms: 0,
    // It was recorded with no case, score or turns.
    case_id: null,
    score: null,
    turns: null,
    model_wall_ms: null,
    model_waste_ms: null,
    input_tokens: null,
    output_tokens: null,
    reasoning_tokens: null,
    cache_read_tokens: null,
    cache_write_tokens: null,
    cost_usd: null,
  });
  assert.equal(lab.summarizeTrace(rootSearch(1)).tool_policy_version, null);
  assert.throws(() => lab.summarizeTrace({}), TypeError);
  for (const forged of [
    "text",
    { ...guidance, policyVersion: "SECRET" },
    { ...guidance, rules: [{ id: "SECRET" }] },
  ]) {
    assert.throws(() => recordTask([], { api: lab, guidance: forged }), TypeError);
  }
});

test("a trace from a set that this build lacks opens without those findings", () => {
  const trace = { ...thawed(rootSearch(9)), detectorSets: ["acme@3"] };
  trace.findings[0].code = "acme.slow";
  const { value } = lab.decodeTaskTrace(trace);
  assert.deepEqual([value.detectorSets, value.findings, value.suspectedWasteMs], [["acme@3"], [], 0]);
  assert.match(
    lab.formatAnalysis(lab.analyzeTraces([trace]), { audience: "human" }),
    /This build lacks acme@3/,
  );
});

test("readTraces streams frozen traces, warns of damage, and can be left early", async (t) => {
  const read = (...args) => Array.fromAsync(lab.readTraces(...args));
  const traces = times(3_000, (_, minute) => rootSearch(1, { at: START + minute * 60_000 }));
  const file = scratchFolder(t).write("a.jsonl", `${jsonLines(traces)}{`);
  const warnings = [];
  const options = { onWarning: (warning) => warnings.push(warning) };
  assert.deepEqual(await read([pathToFileURL(file)], options), traces);
  assert.match(warnings.join(), /first at line 3001/);
  assert.equal((await read(file, { ...options, since: new Date(START + 2_990 * 60_000) })).length, 10);
  for await (const trace of lab.readTraces(file)) {
    assert.ok(isDeeplyFrozen(trace));
    break;
  }

  assert.deepEqual(await read([]), []);
  assert.deepEqual(
    (await read(fixture("sessions/basic.jsonl"), { detectorSets: ["shell"] }))[0].detectorSets,
    ["shell@2"],
  );
  await assert.rejects(read("missing.jsonl"), /missing\.jsonl: No such file/);
  await assert.rejects(read(file, { slowCallMs: -1 }), RangeError);
  await assert.rejects(read(1), TypeError);
});

test("a task ends as its last turn did, unless an event or the caller says otherwise", () => {
  const turn = (stopReason) => [{ type: "turn-start" }, { type: "turn-finish", stopReason }];
  const stated = { type: "outcome", outcome: "aborted" };
  for (const [events, given, expected] of [
    [turn("error"), undefined, "error"],
    [[...turn("error"), ...turn("tool-use")], undefined, "completed"],
    [[...turn("stop"), { type: "turn-start" }], undefined, "aborted"],
    [[...turn("tool-use"), stated], undefined, "aborted"],
    [[stated, ...turn("stop")], undefined, "completed"],
    [[...turn("error"), stated], "completed", "completed"],
  ]) {
    const task = lab.createTaskRecorder({ sessionId: "s" });
    for (const event of events) task.record(event);
    assert.throws(() => task.record({ type: "outcome", outcome: "fine" }), /outcome must be completed/);
    assert.equal(task.finish(given).outcome, expected);
  }
});
