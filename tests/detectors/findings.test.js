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

test("--code takes only the code of a finding", (t) => {
  const { run, file } = withSession(t);
  for (const [code, message] of [
    ["edit.faild", /Unknown detector "edit\.faild".*edit\.failed/s],
    ["cache.miss", /finds overheads/],
  ]) {
    const { status, stderr } = run(["findings", file, "--code", code]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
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
  assert.equal(rows.length, 16);

  assert.match(run(["score", file, "--labels", write("empty.csv", stdout)]).stderr, /has no verdicts/);
  const filled = [
    headings,
    ...rows.map((row, at) => (at < 12 ? row.replace(",,", at < 9 ? ",TRUE," : ",no,") : row)),
  ];
  assert.deepEqual(json(["score", file, "--labels", write("filled.csv", filled.join("\r\n"))]).total, {
    truePositives: 9,
    falsePositives: 3,
    falseNegatives: 0,
    unlabelled: 4,
    precision: 0.75,
    recall: 1,
  });
});

test("diff counts model time, and shows a finding that changed as changed", (t) => {
  const short = ["short", "bash", { command: "npm test | wc -l" }, 3_000];
  const { run, json, file } = withSession(t, [...MIXED.slice(0, 2), short, ...MIXED.slice(2)]);
  const args = ["diff", file, "--from", "shell@1", "--to", "shell@2,turns@1"];
  const { codes } = json(args);
  assert.deepEqual(codes["edit.failed"].gained, {
    findingCount: 1,
    suspectedWasteMs: 10,
    modelWasteMs: 5_000,
  });
  const { gained, lost, changed } = codes["rerun.refiltered"];
  assert.deepEqual(gained, { findingCount: 1, suspectedWasteMs: 3_000, modelWasteMs: 4_000 });
  assert.deepEqual(lost, { findingCount: 1, suspectedWasteMs: 0 });
  assert.deepEqual(changed, { findingCount: 1, fromMs: 20_000, toMs: 27_000 });
  assert.match(run(args).stdout, /rerun\.refiltered +1 · 20s +1 · 27s +- +- +1 · 20s → 27s/);
});

test("a finding with the same calls and a new price is neither gained nor lost", (t) => {
  const { json, file } = withSession(t, MIXED.slice(0, 2));
  const { gained, lost, changed } = json(["diff", file, "--from", "shell@1", "--to", "shell@2"]).total;
  assert.deepEqual([gained.findingCount, lost.findingCount, changed.findingCount], [0, 0, 1]);
});
