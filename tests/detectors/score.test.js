// `pi-tooltime score`, and the label files that it reads.

import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.js";
import { jsonLines, rootSearch, START } from "../support/tasks.js";
import { MIXED, session } from "./sessions.js";

function withSession(t) {
  const folder = scratchFolder(t);
  const file = folder.write("a.jsonl", session(MIXED));
  const args = (labels, ...more) => ["score", file, "--labels", folder.write("labels", labels), ...more];
  return { ...folder, file, args, score: (labels, ...more) => folder.json(args(jsonLines(labels), ...more)) };
}

const counts = (tally) => [tally.truePositives, tally.falsePositives, tally.falseNegatives, tally.unlabelled];

test("flagged calls count, related ones don't, and a share with nothing to divide by is absent", (t) => {
  const { score, run, args } = withSession(t);
  const labels = [
    { callId: "again", avoidable: true },
    { callId: "first", avoidable: true, note: "only related" },
    { callId: "miss", avoidable: false },
    { callId: "redo", avoidable: false },
    { callId: "nowhere", avoidable: true },
  ];
  const { total, codes, disagreements, unmatchedLabels } = score(labels);
  assert.deepEqual([counts(total), total.precision, total.recall], [[1, 1, 1, 1], 0.5, 0.5]);
  const none = { truePositives: 0, falsePositives: 0, falseNegatives: 0, unlabelled: 0 };
  assert.deepEqual(codes, {
    "edit.failed": { ...none, falsePositives: 1, precision: 0 },
    "rerun.refiltered": { ...none, truePositives: 1, precision: 1, recall: 1 },
    "search.broad-scope": { ...none, unlabelled: 1 },
  });
  assert.deepEqual(
    disagreements.map(({ callId, flaggedBy }) => [callId, flaggedBy]),
    [
      ["first", []],
      ["miss", ["edit.failed"]],
    ],
  );
  assert.deepEqual(unmatchedLabels, labels.slice(4));
  const { stdout } = run(args(jsonLines(labels)));
  assert.match(stdout, /All +0\.50 +0\.50 +1 +1 +1 +1\n/);
  assert.match(
    stdout,
    /Missed\n.*npm test \| tail\n +first: only related\n\n1 label matched no call\n +nowhere/,
  );
});

test("a label with a code speaks only of that code, and one without counts once in the total", (t) => {
  const { score } = withSession(t);
  const labels = [
    { callId: "again", avoidable: true, code: "call.timeout" },
    { callId: "miss", avoidable: false, code: "call.invalid" },
    { callId: "root", avoidable: true },
  ];
  // Of all the sets, only core@1 names a call that another has named.
  const { total, codes } = score(labels, "--sets", "core@1,shell@2,turns@1");
  assert.deepEqual(counts(total), [1, 0, 1, 2]);
  assert.deepEqual(counts(codes["call.timeout"]), [0, 0, 1, 0]);
  assert.deepEqual(counts(codes["edit.failed"]), [0, 0, 0, 1]);
  assert.deepEqual([codes["search.slow"].recall, codes["search.broad-scope"].recall], [1, 1]);
});

test("--sets chooses what is scored", (t) => {
  const { total } = withSession(t).score([{ callId: "miss", avoidable: true }], "--sets", "shell@2");
  assert.deepEqual(counts(total), [0, 0, 1, 2]);
});

test("an id that two sessions share is warned of, until a sessionId narrows it", (t) => {
  const { run, args, write } = withSession(t);
  const other = write("b.jsonl", session(MIXED, { id: "other", at: START + 86_400_000 }));
  const scored = (label) => run(args(jsonLines([label]), other, "--json"));
  const wide = scored({ callId: "miss", avoidable: true });
  assert.equal(JSON.parse(wide.stdout).total.truePositives, 2);
  assert.match(wide.stderr, /1 label matched several calls.*"miss"/);
  const narrow = scored({ callId: "miss", avoidable: true, sessionId: "other" });
  assert.deepEqual([JSON.parse(narrow.stdout).total.truePositives, narrow.stderr], [1, ""]);
});

test("a call past the limit on a trace's details is still scored", (t) => {
  const { write, json } = scratchFolder(t);
  const steps = Array.from({ length: 700 }, (_, at) => [`c${at}`, "edit", { path: `${at}.ts` }, 10]);
  const labels = write("labels.csv", "callId,avoidable\nc699,true\n");
  const { total } = json(["score", write("a.jsonl", session(steps)), "--labels", labels]);
  assert.deepEqual(counts(total), [1, 0, 0, 698]);
});

test("labels give the same score however they were saved", (t) => {
  const { json, args } = withSession(t);
  for (const labels of [
    '\ufeff{"callId": "again", "avoidable": true, "code": null}\r\n\r\n{"callId": "miss", "avoidable": false}',
    'Note;Avoidable;CallID\r\n"two\nlines; here";TRUE;again\r\n; FALSE ;miss\r\n;;\r\n;;root\r\n',
    Buffer.from("\ufeffcallId\tavoidable\nagain\tyes\nagain\t1\nmiss\tno\n", "utf16le"),
    Buffer.from("sep=,\nMy labels\n\ncallId,avoidable,note\nagain,true,café\nmiss,false\n", "latin1"),
  ]) {
    assert.deepEqual(counts(json(args(labels)).total), [1, 1, 0, 1], String(labels));
  }
});

test("a bad label file is refused with its line and the cause", (t) => {
  const { run, args, file } = withSession(t);
  const refusal = (call) => {
    const { status, stdout, stderr } = run(call);
    assert.deepEqual([status, stdout], [2, ""]);
    return stderr;
  };
  for (const [labels, message] of [
    ["callId,avoidable\r\na,true\r\n\r\nb,maybe\r\n", /line 4 has "maybe" for avoidable/],
    ["callId,avoidable\na,true\na,false\n", /lines 2 and 3 disagree/],
    ["id,verdict\na,true\n", /headings callId and avoidable/],
    ['{"callId": "a", "avoidable": true}\n{"callId": "b"', /line 2 is not one whole JSON object/],
    ['[{"callId": "a", "avoidable": true}]', /one JSON list/],
    ['{"avoidable": true}', /line 1 has no callId/],
  ]) {
    assert.match(refusal(args(labels)), message);
  }
  assert.match(refusal(["score", file, "--labels", "absent.csv"]), /Can't read the labels in absent\.csv/);
  assert.match(refusal(["score", file]), /needs --labels/);
});

test("traces can't be scored, since they keep no call ids", (t) => {
  const { run, write } = scratchFolder(t);
  const labels = write("labels.csv", "callId,avoidable\ncall,true\n");
  const { status, stderr } = run(["score", write("a.jsonl", jsonLines([rootSearch(1)])), "--labels", labels]);
  assert.equal(status, 1);
  assert.match(stderr, /score needs session files/);
});
