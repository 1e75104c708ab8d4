// An author's whole path, in a copy of the package. Each test builds on the ones before it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import * as core from "pi-tooltime";
import * as lab from "pi-tooltime/lab";
import { addonFile } from "../../lib/addon-file.js";
import { jsonLines, recordTask, shell } from "../support/tasks.js";
import { changedPaths, copyPackage, digestOf, succeeded, withoutKey } from "./support.js";

const CALLS = [
  shell("make deploy", 40_000, { isError: true, result: "REGION is not set" }),
  shell("find / -name x", 2_000),
];
const NEW_FILES = [
  "detectors/faulty_v1/always_panics.rs",
  "detectors/faulty_v1/set.rs",
  "detectors/trial_v1/deploy_slow_failure.rs",
  "detectors/trial_v1/set.rs",
  "detectors/trial_v2/deploy_slow_failure.rs",
  "detectors/trial_v2/set.rs",
];

const copy = copyPackage();
const [sources, ownAddon] = [copy.sources(), digestOf(addonFile)];
const codes = (trace) => trace.findings.map((finding) => finding.code);

function rewrite(path, from, to) {
  const source = readFileSync(join(copy.folder, path), "utf8");
  assert.ok(source.includes(from), `${path} has ${from}`);
  writeFileSync(join(copy.folder, path), source.replace(from, to));
}

/** Runs a function against the copy's build, which must print nothing but the answer. */
function inCopy(work, ...args) {
  const script = `import * as core from "pi-tooltime";
    import * as lab from "pi-tooltime/lab";
    import { recordTask } from "./tests/support/tasks.js";
    console.log(JSON.stringify((${work})(...${JSON.stringify(args)})));`;
  const result = copy.node("--input-type=module", "-e", script);
  assert.equal(result.stderr, "");
  return JSON.parse(succeeded(result));
}

const judgeInCopy = (sets) =>
  inCopy((calls, detectorSets) => recordTask(calls, { api: lab, detectorSets }), CALLS, sets);

before(() => {
  copy.reuseCompiledCrates();
  succeeded(copy.node("scripts/new-detector.js", "trial@1", "deploy.slow-failure"));
  succeeded(copy.node("scripts/new-detector.js", "trial@2", "deploy.slow-failure"));
  succeeded(copy.node("scripts/new-detector.js", "faulty@1", "always.panics"));
  rewrite(NEW_FILES[0], "task.calls.iter()", "task.calls[task.calls.len() + 1..].iter()");
  succeeded(copy.node("scripts/build.js", "--quick"));
});
after(copy.remove);

test("nothing changes outside the new sets' folders", () => {
  const changed = changedPaths(sources, copy.sources());
  const folders = ["detectors/faulty_v1", "detectors/trial_v1", "detectors/trial_v2"];
  assert.deepEqual(changed, [...NEW_FILES, ...folders].sort());
});

test("the new files are formatted, pass clippy and pass their own cases", () => {
  succeeded(copy.run("rustfmt", "--edition", "2024", "--check", ...NEW_FILES));
  // Both `cargo clippy` and a test of one package would compile every dependency again. With the packages of
  // `npm test`, and with clippy as the compiler, only what the new files change is compiled.
  const packages = ["--workspace", "--exclude", "tooltime-addon", "--locked", "--color=never"];
  const withClippy = ["--config", 'build.rustc-wrapper="clippy-driver"'];
  const result = copy.run("cargo", "test", ...packages, ...withClippy, "--lib", "trial_v");
  assert.match(succeeded(result), /ok\. 2 passed/);
  assert.match(result.stderr, /Compiling tooltime-detectors/);
  assert.doesNotMatch(result.stderr, /^warning/m);
});

test("the new set is listed, and the generated page is out of date", () => {
  const sets = JSON.parse(succeeded(copy.node("lib/cli/main.js", "detectors", "--json")));
  const added = sets.find(({ id }) => id === "trial@1");
  assert.deepEqual([added.status, added.default], ["experimental", false]);
  assert.deepEqual(
    added.detectors.map(({ code, guidanceId }) => [code, guidanceId]),
    [["deploy.slow-failure", "deploy-slow-failure"]],
  );
  assert.deepEqual(
    sets.filter(({ name }) => name !== "trial" && name !== "faulty"),
    lab.listDetectorSets(),
  );
  assert.match(copy.node("scripts/detector-docs.js", "--check").stderr, /docs\/detectors.md is out of date/);
});

test("it fires only when selected", () => {
  const trace = judgeInCopy("trial");
  assert.deepEqual(trace.detectorSets, ["trial@2"]);
  assert.deepEqual([codes(trace), trace.suspectedWasteMs], [["deploy.slow-failure"], 40_000]);
  const byDefault = inCopy((calls) => recordTask(calls, { api: lab }), CALLS);
  assert.deepEqual(
    [byDefault.detectorSets, codes(byDefault)],
    [["core@2", "setup@1", "shell@2", "turns@1"], []],
  );
});

test("its rule is promoted on the evidence of three tasks, and only when selected", () => {
  const trace = judgeInCopy("core@1,trial@1");
  const observed = (traces, detectorSets) =>
    inCopy((traces, options) => lab.buildGuidance(lab.analyzeTraces(traces), options), traces, {
      detectorSets,
    })
      .rules.filter(({ source }) => source === "observed")
      .map(({ id }) => id);
  assert.deepEqual(observed([trace, trace, trace], "core@1,trial@1"), ["deploy-slow-failure"]);
  assert.deepEqual(observed([trace, trace], "core@1,trial@1"), []);
  assert.deepEqual(observed([trace, trace, trace], "core@1"), []);
});

test("the package root gives the same trace as it does without the new sets", () => {
  const record = (calls) => recordTask(calls, { api: core, taskId: "task", detectorSets: "trial@1" });
  const trace = inCopy(record, CALLS);
  assert.deepEqual(codes(trace), ["search.broad-scope"]);
  assert.deepEqual(withoutKey(trace), withoutKey(record(CALLS)));
});

test("a detector that panics prints nothing, and loses only its own findings", () => {
  const trace = judgeInCopy("core@1,faulty@1,trial@1");
  assert.deepEqual(trace.detectorSets, ["core@1", "faulty@1", "trial@1"]);
  assert.deepEqual(codes(trace), ["deploy.slow-failure", "search.broad-scope"]);
});

test("a build without the set opens its trace, with the findings that it knows", async () => {
  const file = join(copy.folder, "target", "traces.jsonl");
  writeFileSync(file, jsonLines([judgeInCopy("core@1,trial@1")]));
  const [trace] = await Array.fromAsync(lab.readTraces(file, { onWarning: assert.fail }));
  assert.deepEqual(trace.detectorSets, ["core@1", "trial@1"]);
  assert.deepEqual(
    [codes(trace), trace.suspectedWasteMs, trace.calls.length],
    [["search.broad-scope"], 2_000, 2],
  );
});

test("a clash fails the build and the load, by name", () => {
  rewrite(NEW_FILES[0], 'code: "always.panics"', 'code: "call.timeout"');
  for (const command of [["scripts/build.js", "--quick"], ["lib/core/index.js"]]) {
    const { status, stderr } = copy.node(...command);
    assert.equal(status, 1);
    assert.match(stderr, /the code call.timeout is in two differently named sets, faulty and shell/);
  }
});

test("this tree's addon is as it was", () => {
  assert.equal(digestOf(addonFile), ownAddon);
});
