// What users have stored must open, whole, in every later release. Never edit these fixtures; add new ones.
// tests/stamp has those of stamps.

import assert from "node:assert/strict";
import { cpSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readTraces } from "pi-tooltime/lab";
import { startPi, TOOLTIME, tooltimeScratch } from "../extension/support.js";
import { fixture, scratchFolder } from "../support/cli.js";
import { parseJsonLines } from "../support/pi.js";
import { startTui } from "../support/tui.js";

const read = (name) => readFileSync(fixture(`stored/${name}`), "utf8");
const open = (name) => Array.fromAsync(readTraces(fixture(`stored/${name}`), { onWarning: assert.fail }));

test("traces, version 1, with and without the additions", async () => {
  assert.deepEqual(await open("traces-v1.jsonl"), parseJsonLines(read("traces-v1.jsonl")));
});

test("a trace of the removed set shell@1 keeps a finding of each of its codes", async (t) => {
  const name = "traces-v1-shell-1.jsonl";
  const [stored] = parseJsonLines(read(name));
  assert.deepEqual(await open(name), [stored]);
  const { run, json } = scratchFolder(t);
  const report = ["report", fixture(`stored/${name}`)];
  const codes = ({ findings }) => findings.map(({ code }) => code).sort();
  assert.deepEqual([codes(json(report)), stored.findings.length], [codes(stored), 5]);
  const { stdout, stderr } = run(report);
  assert.doesNotMatch(stdout + stderr, /shell@1/);
});

test("a project's folder of the store, as 1.1 wrote it, opens whole and is kept however old", async (t) => {
  const stored = read("store-v1/session-0.jsonl");
  // A finding is read with the present text of its rule, and one rule has been reworded.
  const reworded = stored.replaceAll(
    "Before editing lines that an edit, a formatter or a command may have changed, read them again.",
    "Copy an edit's old text from a read of those lines; read them again if anything may have changed them.",
  );
  assert.deepEqual(await open("store-v1/session-0.jsonl"), parseJsonLines(reworded));
  const scratch = await tooltimeScratch(t);
  cpSync(fixture("stored/store-v1"), scratch.store, { recursive: true });
  utimesSync(scratch.storeFiles()[0], 0, 0);
  for (const cwd of [scratch.home, scratch.project]) await (await startPi(scratch, { cwd })).stop();
  assert.equal(readFileSync(scratch.storeFiles()[0], "utf8"), stored);

  const pi = await startPi(scratch);
  assert.doesNotMatch(await pi.tooltime("status"), /warning|error/);
  assert.match(await pi.tooltime("report"), /\b14 tasks/);
  const report = scratchFolder(t).json(["report", "--stored"], scratch.command());
  // These are the figures of 1.1's own report, but for 442 ms in which a subagent worked beside its parent.
  // They now count once, and the subagent's tools and model give them up in proportion.
  const figures = {
    taskCount: 14,
    taskWallMs: 291141 - 442,
    toolWallMs: 143912 - 181,
    modelWallMs: 138467 - 261,
    userWaitMs: 8009,
    avoidableMs: 109235,
    callCount: 36,
    failureCount: 7,
    turnCount: 44,
    rejectedTraceCount: 0,
  };
  for (const [name, figure] of Object.entries(figures)) assert.equal(report[name], figure, name);
  assert.deepEqual(
    [report.usage.outputTokens, report.findings.length, report.overheads.length],
    [1_932, 8, 3],
  );
});

test("envelopes, version 1", async () => {
  const [{ taskId, sessionId, ...trace }] = await open("envelopes-v1.jsonl");
  const less = (key) => (row) => Object.fromEntries(Object.entries(row).filter(([name]) => name !== key));
  const sent = {
    ...trace,
    calls: trace.calls.map(less("fingerprint")),
    findings: trace.findings.map(less("guidance")),
  };
  assert.deepEqual(sent, JSON.parse(read("envelopes-v1.jsonl")).trace);
});

test("a config with every key of version 1.0", async (t) => {
  const pi = await startPi(await tooltimeScratch(t, read("tooltime-v1.json")));
  const status = await pi.tooltime("status");
  const notice = /detectorSets names shell@1, which has been removed, so shell@2 runs in its place/;
  assert.match(status, notice);
  assert.equal(status.match(/warning/g).length, 1);
  assert.match(pi.uiRequests("notify")[0].message, notice);
  const {
    remote,
    testCommands,
    readOnlyCommands,
    userTools,
    detectorSets,
    mode,
    coachHoldoutPercent,
    ...numbers
  } = JSON.parse(read("tooltime-v1.json"));
  for (const pair of Object.entries(numbers)) assert.ok(status.includes(pair.join(" ")), pair[0]);
  assert.match(status, /Mode: coach .*Holdout: 20% .*sets: core@2, shell@2/);
});

test("a config that names a detector module", async (t) => {
  const scratch = await tooltimeScratch(t, read("tooltime-v1-modules.json"));
  scratchFolder(t).run(["detectors", "--new", join(scratch.agentDir, "acme.mjs")]);
  const status = await (await startPi(scratch)).tooltime("status");
  assert.doesNotMatch(status, /warning/);
  assert.match(status, /sets: .*acme@1/);
});

test("a session's mode and report entries, version 1; a damaged report draws nothing", async (t) => {
  const scratch = await tooltimeScratch(t);
  const session = scratch.write(
    "session.jsonl",
    read("session-entries-v1.jsonl").replace('"/project"', JSON.stringify(scratch.project)),
  );
  const tui = await startTui(scratch, { extensions: [TOOLTIME], args: ["--session", session] });
  const screen = await tui.waitFor("tooltime: coach");
  assert.match(
    screen,
    /Tooltime report: this project\n[\s\S]*Tools +\S.* █+[\s\S]*#2 +\S+ +npm test[\s\S]*call\.timeout +A call that timed out/,
  );
  assert.doesNotMatch(screen, /error|failed to/i);
});
