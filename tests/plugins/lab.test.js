// A set that is registered with lab.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import * as core from "pi-tooltime";
import * as lab from "pi-tooltime/lab";
import { fixture } from "../support/cli.js";
import { recordTask, shell, thawed } from "../support/tasks.js";
import { codesOf, everyCall, runProgram, setOf } from "./support.js";

const judge = (detectorSets, calls = [shell("make", 40_000)]) =>
  recordTask(calls, { api: lab, detectorSets });

async function warningsOf(work) {
  const warnings = [];
  const listener = (warning) => warnings.push(warning.message);
  process.on("warning", listener);
  await work();
  await tick();
  process.off("warning", listener);
  return warnings;
}

test("a registered set is listed, runs where it is named, and can promote its rule", () => {
  const set = setOf("plain", { call: everyCall });
  assert.equal(lab.registerDetectorSet(set), "plain@1");
  assert.equal(lab.registerDetectorSet(set), "plain@1");
  const listed = lab.listDetectorSets().find(({ id }) => id === "plain@1");
  assert.deepEqual([listed.status, listed.default], ["experimental", false]);
  assert.deepEqual(
    [undefined, "recommended"].map((sets) => codesOf(judge(sets))),
    [[], []],
  );

  const trace = judge("core,plain");
  assert.deepEqual([trace.suspectedWasteMs, trace.findings[0].guidance], [40_000, "Mind the rule of plain."]);
  assert.deepEqual(lab.decodeTaskTrace(thawed(trace)), { ok: true, value: trace, warnings: [] });
  const analysis = lab.analyzeTraces([trace, judge("plain"), judge("plain")]);
  assert.match(lab.formatAnalysis(analysis, { audience: "human" }), /The call of plain/);
  assert.match(lab.buildGuidance(analysis, { detectorSets: "plain" }).text, /Mind the rule of plain\./);
});

test("the package root never runs a registered set, nor keeps its findings", () => {
  let runs = 0;
  const check = (task) => ++runs && everyCall(task);
  lab.registerDetectorSet(setOf("core", { extra: check }, { version: 99, status: "stable" }));
  assert.deepEqual(recordTask([shell("make")], { detectorSets: "core@99" }).findings, []);
  assert.equal(runs, 0);
  assert.deepEqual(core.decodeTaskTrace(judge("core@99")).value.findings, []);
  assert.equal(runs, 1);
});

test("a check that goes wrong loses only its own findings, and is warned of once, by its code", async () => {
  const flag = (fields) => () => [{ confidence: "high", calls: [1], ...fields }];
  const cases = {
    throws: [(task) => task.nothing.here, /it threw TypeError: Cannot read.* \(lab\.test\.js:\d+\)$/],
    "throws-no-error": [() => assert.fail(Object.assign(new Error(), { toString: null })), /it threw /],
    "gives-nothing": [() => {}, /no list of flags/],
    async: [() => Promise.reject(new Error("late")), /can't be async/],
    "changes-the-facts": [(task) => task.calls.pop(), /it threw TypeError/],
    "changes-a-call": [(task) => [Object.assign(task.calls[0], { sequence: 9 })], /read only/],
    "gives-null": [() => [null], /bad flag: .*expected a flag/],
    "gives-calls": [(task) => flag({ calls: task.calls })(), /calls\[0\]: .*expected a sequence number/],
    misspelt: [flag({ roundtrips: [1] }), /unknown field `roundtrips`/],
    "no-confidence": [flag({ confidence: undefined }), /missing field `confidence`/],
    undeclared: [flag({ confidence: "medium" }), /a confidence that it does not declare/],
    "unseen-call": [flag({ related: [2] }), /a call that it was not shown/],
    "unseen-turn": [flag({ turns: [1] }), /a turn that it was not shown/],
    "only-turns": [flag({ calls: [], turns: [1] }), /names turns but no call/],
    "not-json": [flag({ calls: [1n] }), /BigInt/],
    "lone-surrogate": [flag({ confidence: "\ud800" }), /bad flag/],
  };
  const checks = Object.fromEntries(Object.entries(cases).map(([key, [check]]) => [key, check]));
  lab.registerDetectorSet(setOf("faulty", { ...checks, sound: flag({ roundTrips: [undefined] }) }));
  const warnings = await warningsOf(() => {
    for (const _ of [1, 2]) assert.deepEqual(codesOf(judge("faulty")), ["faulty.sound"]);
  });
  assert.equal(warnings.length, Object.keys(cases).length);
  for (const [key, [, cause]] of Object.entries(cases)) {
    assert.match(
      warnings.find((line) => line.startsWith(`The detector faulty.${key} failed: `)),
      cause,
    );
  }
});

test("a malformed or clashing set is refused with the cause, and leaves the catalog as it was", () => {
  const withDetector = (fields) => ({
    ...setOf("bad", {}),
    detectors: [{ ...setOf("bad", { one: everyCall }).detectors[0], ...fields }],
  });
  const before = lab.listDetectorSets();
  for (const [set, cause] of [
    [undefined, /must be an object with a name/],
    [setOf("bad", {}), /bad@1 has no detectors/],
    [setOf("Bad", { one: everyCall }), /"Bad" is not a valid name/],
    [setOf("recommended", { one: everyCall }), /name of a selection/],
    [setOf("turns", { one: everyCall }), /both called turns@1/],
    [setOf("shell", { one: everyCall }), /shell@1 has been replaced by shell@2/],
    [setOf("bad", { one: everyCall }, { version: "1" }), /version: .*expected a whole number/],
    [setOf("bad", { one: everyCall }, { default: true }), /unknown field `default`/],
    [withDetector({ check: undefined }), /detectors\[0\]\.check must be a function/],
    [withDetector({ title: undefined }), /detectors\[0\]: missing field `title`/],
    [withDetector({ title: "a\nb" }), /title of bad\.one must be one line/],
    [withDetector({ confidences: [] }), /at least one confidence/],
    [withDetector({ confidences: ["low"] }), /confidences\[0\]: expected one of high, medium/],
    [withDetector({ code: "call.timeout" }), /call\.timeout is in two differently named sets/],
    [withDetector({ rule: { id: "bound-long-commands", text: "Other." } }), /two texts/],
    [withDetector({ rule: { id: "new-rule" } }), /needs a text/],
    [withDetector({ rule: { id: "new-rule", text: "One.\nTwo." } }), /one line/],
  ]) {
    assert.throws(() => lab.registerDetectorSet(set), { name: "TypeError", message: cause });
  }
  assert.deepEqual(lab.listDetectorSets(), before);
});

test("a check may use lab, but can't have its own set run", async () => {
  const nested = (task) => judge("core@1,reentrant").findings.length === 0 && everyCall(task);
  lab.registerDetectorSet(setOf("reentrant", { nested }));
  const warnings = await warningsOf(async () => {
    assert.deepEqual(codesOf(judge("reentrant")), ["reentrant.nested"]);
    const reading = lab.readTraces(fixture("sessions/basic.jsonl"), { detectorSets: "reentrant" });
    assert.deepEqual(codesOf((await Array.fromAsync(reading))[0]), ["reentrant.nested"]);
  });
  assert.match(warnings.join(), /^The detector reentrant\.nested failed: a check of its own set/);
});

test("a set's detectors share one crossing for each task, also with more readers than Node has threads", async () => {
  const seen = [];
  const look = (task) => seen.push(task) && [];
  lab.registerDetectorSet(setOf("pair", { first: look, second: look }));
  const read = () =>
    Array.fromAsync(lab.readTraces(fixture("sessions"), { detectorSets: "pair", onWarning() {} }));
  const taskCount = (await Promise.all(Array.from({ length: 9 }, read))).flat().length;
  assert.ok(taskCount > 9);
  assert.equal(seen.length, 2 * new Set(seen).size);
  assert.ok(new Set(seen).size >= taskCount);
});

const READ = `lab.readTraces("tests/fixtures/sessions", { detectorSets: "mine", onWarning() {} })`;

test("the process ends: by itself, with a reading left open, and from within a check", () => {
  const register = (check) => `lab.registerDetectorSet(setOf("mine", { check: ${check} }));`;
  for (const [program, expected] of [
    [register("everyCall"), 0],
    [`${register("everyCall")} await ${READ}.next();`, 0],
    [`${register("everyCall")} ${READ}.next(); process.exit(7);`, 7],
    [`${register("() => process.exit(8)")} await ${READ}.next();`, 8],
  ]) {
    const { status, stderr } = runProgram(program);
    assert.equal(status, expected, `${program}\n${stderr}`);
  }
});

test("each worker has a catalog of its own, and can be stopped in the middle of a check", () => {
  const inWorker = `import("pi-tooltime/lab").then(async (lab) => {
    const { setOf } = await import("./tests/plugins/support.js");
    const { parentPort } = await import("node:worker_threads");
    lab.registerDetectorSet(setOf("mine", { spin() { parentPort.postMessage("checking"); for (;;); } }));
    await ${READ}.next();
  })`;
  const { status, stdout, stderr } = runProgram(`
    import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    lab.registerDetectorSet(setOf("mine", { call: everyCall }));
    const worker = new Worker(${JSON.stringify(inWorker)}, { eval: true });
    console.log(...(await once(worker, "message")));
    await worker.terminate();
    console.log((await ${READ}.next()).value.findings[0].code);`);
  assert.deepEqual([status, stdout], [0, "checking\nmine.call\n"], stderr);
});
