// What `findings` and `diff` show.

import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.js";
import { MIXED, session } from "./sessions.js";

const TIMEOUT = { text: "Command timed out after 3 seconds", isError: true };

function withSession(t, steps = MIXED) {
  const folder = scratchFolder(t);
  return { ...folder, file: folder.write("a.jsonl", session(steps)) };
}

test("a finding shows the first run beside the repeat, with the log's ids and the model's share", (t) => {
  const { run, json, file } = withSession(t);
  const [finding, ...others] = json(["findings", file, "--code", "rerun.refiltered"]);
  const ids = (calls) => calls.map(({ callId }) => callId);
  assert.deepEqual([ids(finding.calls), ids(finding.relatedCalls), others], [["again"], ["first"], []]);
  assert.deepEqual([finding.suspectedWasteMs, finding.modelWasteMs], [20_000, 2_000]);

  const { stdout } = run(["findings", file]);
  assert.match(
    stdout,
    /22s: A slow command rerun.*\n.*\n +\(#1\) +20s +npm test \| tail\n +#2 +20s +npm test/,
  );
  assert.match(stdout, /2\.0s of the model in 1 turn, and 20s of tools/);
  assert.match(stdout, /#3 +10ms +edit a\.ts · text not found/);
});

test("findings are ranked by tool and model time together", (t) => {
  const { json, file } = withSession(t, [
    ...MIXED.slice(2, 4),
    ["t", "bash", { command: "make" }, 3_000, TIMEOUT],
  ]);
  assert.deepEqual(
    json(["findings", file]).map(({ code }) => code),
    ["edit.failed", "call.timeout"],
  );
});

test("--code takes only a known code", (t) => {
  const { run, file } = withSession(t);
  const { status, stderr } = run(["findings", file, "--code", "edit.faild"]);
  assert.equal(status, 2);
  assert.match(stderr, /Unknown detector "edit\.faild".*edit\.failed/s);
  assert.match(run(["findings", file, "--code", "cache.miss"]).stdout, /^No overheads of cache\.miss/);
});

test("--csv has a row for every flagged call, and is a label file once it is filled in", (t) => {
  const timeouts = Array.from({ length: 12 }, (_, at) => [
    `-t${at}`,
    "bash",
    { command: `make ${at}` },
    3_000,
    TIMEOUT,
  ]);
  const { run, json, write, file } = withSession(t, [...MIXED, ...timeouts]);
  const { stdout } = run(["findings", file, "--csv"]);
  const [headings, ...rows] = stdout.trimEnd().split("\n");
  assert.match(headings, /^callId,avoidable,code,sessionId,note,/);
  assert.match(
    rows[0],
    /^again,,rerun\.refiltered,session,,1,high,npm test,npm test \| grep FAIL,,20000,22000,2000,/,
  );
  assert.equal(rows.length, 15);

  assert.match(run(["score", file, "--labels", write("empty.csv", stdout)]).stderr, /has no verdicts/);
  const filled = [
    headings,
    ...rows.map((row, at) => (at < 12 ? row.replace(",,", at < 9 ? ",TRUE," : ",no,") : row)),
  ];
  assert.deepEqual(json(["score", file, "--labels", write("filled.csv", filled.join("\r\n"))]).total, {
    truePositives: 9,
    falsePositives: 3,
    falseNegatives: 0,
    unlabelled: 3,
    precision: 0.75,
    recall: 1,
  });
});

test("diff counts model time, and counts a finding that changed only as changed", (t) => {
  const failed = { text: "1 failed\n\nCommand exited with code 1", isError: true };
  const suite = (id, result) => [id, "bash", { command: "npm test" }, 20_000, result];
  const steps = [
    suite("a", failed),
    ...MIXED.slice(2, 4),
    suite("b", failed),
    ["c", "edit", { path: "b.ts" }, 10],
    suite("d"),
  ];
  const { run, json, file } = withSession(t, steps);
  const args = ["diff", file, "--from", "core@1", "--to", "core@2,turns@1"];
  const { codes, total } = json(args);
  const failedEdit = { findingCount: 1, suspectedWasteMs: 10, modelWasteMs: 5_000 };
  assert.deepEqual([codes["edit.failed"].gained, total.gained], [failedEdit, failedEdit]);
  const { gained, lost, changed } = codes["test.full-suite-loop"];
  assert.deepEqual([gained, lost, total.lost], Array(3).fill({ findingCount: 0, suspectedWasteMs: 0 }));
  assert.deepEqual(changed, { findingCount: 1, fromMs: 40_000, toMs: 20_000 });
  assert.match(run(args).stdout, /test\.full-suite-loop +1 · 40s +1 · 20s +- +- +1 · 40s → 20s/);
});

test("a finding with the same calls and a new price is neither gained nor lost", (t) => {
  const { json, file, write } = withSession(t, MIXED.slice(0, 1));
  const modules = [[], [1]].flatMap((roundTrips, at) => [
    "--detectors",
    write(
      `${at}.mjs`,
      `export default { name: "own", version: ${at + 1}, detectors: [{
        code: "own.first", title: "First", confidences: ["high"], rule: { id: "own", text: "Be quick." },
        check: () => [{ confidence: "high", calls: [1], roundTrips: [${roundTrips}] }],
      }] };`,
    ),
  ]);
  const { gained, lost, changed } = json([
    "diff",
    file,
    ...modules,
    "--from",
    "own@1",
    "--to",
    "own@2",
  ]).total;
  assert.deepEqual([gained.findingCount, lost.findingCount], [0, 0]);
  assert.deepEqual(changed, { findingCount: 1, fromMs: 20_000, toMs: 22_000 });
});
