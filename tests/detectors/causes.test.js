// Each loss gets its own cause and remedy, is charged once, and can be listed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.js";
import { parseJsonLines } from "../support/pi.js";
import { Script } from "../support/session-script.js";
import { NOT_FOUND, session } from "./sessions.js";

const failing = (text) => ({ text, isError: true });
const edit = (id, path, result) => [id, "edit", { path }, 5, result];
const GUARDED = [
  edit("a", "a.ts", failing("Write a failing test for a.ts first.")),
  edit("b", "b.ts", failing("Write a failing test for b.ts first.")),
  edit("c", "c.ts", failing("This folder is frozen.")),
  edit("d", "d.ts", failing("BLOCKED: the old text was not found in d.ts")),
  edit("e", "e.ts", failing("EACCES: permission denied, open 'e.ts'")),
];

/** Gives the command line on one log. */
function onLog(t, text) {
  const { write, run, json } = scratchFolder(t);
  const log = write("log.jsonl", text);
  const stored = (...args) => write("stored.jsonl", run(["traces", log, ...args]).stdout);
  return { log, stored, json, text: (args) => run(args, { env: { COLUMNS: "200" } }).stdout };
}

test("each cause of a failed edit has its own rule", (t) => {
  const { log, json } = onLog(
    t,
    session([
      edit("a", "a.ts", NOT_FOUND),
      edit("b", "b.ts", failing("Found 2 occurrences of the text in b.ts. The text must be unique.")),
      edit("c", "c.ts", failing('Validation failed for tool "edit":')),
      edit("d", "d.ts", failing("Sorry: you must read the file before you edit it.")),
    ]),
  );
  const rules = json(["findings", log]).map((it) => [it.calls[0].callId, it.code, it.guidanceId]);
  assert.deepEqual(rules.sort(), [
    ["a", "edit.failed", "reread-before-edit"],
    ["b", "edit.ambiguous", "unique-edit-text"],
    ["c", "edit.malformed", "well-formed-edits"],
    ["d", "edit.unread", "read-before-edit"],
  ]);
});

test("a guard's own words are a refusal, and findings counts and lists overheads too", (t) => {
  const { log, json, text } = onLog(t, session(GUARDED));
  const listed = json(["findings", "--code", "call.refused", log]);
  assert.deepEqual(
    listed.map(({ ms, calls }) => [calls[0].callId, ms]),
    ["a", "b", "c"].map((id) => [id, 5_005]),
  );
  assert.match(text(["findings", "--code", "call.refused", log]), /^3 overheads of call\.refused/);
  assert.match(text(["findings", log]), /call\.refused\n.*edit\.failed\n.*--code CODE\.\n\n1 finding\n/);
});

test("report --by failure groups by tool and cause, with the commonest messages of a log", (t) => {
  const { log, stored, json, text } = onLog(t, session(GUARDED));
  const groupsOf = (file) =>
    json(["report", "--by", "failure", file]).groups.map(({ toolName, failure, callCount, messages }) => [
      `${toolName} ${failure} ${callCount}`,
      ...messages.map(({ count, text }) => `${count} ${text}`),
    ]);
  const groups = groupsOf(log);
  assert.deepEqual(groups, [
    ["edit refused 3", "2 Write a failing test for a.ts first.", "1 This folder is frozen."],
    ["edit text-not-found 1", "1 BLOCKED: the old text was not found in d.ts"],
    ["edit other 1", "1 EACCES: permission denied, open 'e.ts'"],
  ]);
  assert.deepEqual(
    groupsOf(stored()),
    groups.map(([heading]) => [heading]),
  );
  assert.match(text(["report", "--by", "failure", log]), /15s +3 +edit: refused\n +2 +Write a failing test/);
  assert.doesNotMatch(text(["traces", log]), /frozen|failing test/);
});

test("a failed edit's turn that missed the cache is paid for once", (t) => {
  const usage = (input, cacheRead) => {
    const cost = { input: input * 1e-5, cacheRead: cacheRead * 1e-6, output: 0 };
    return { input, cacheRead, output: 10, cost: { ...cost, total: cost.input + cost.cacheRead } };
  };
  const script = new Script().user();
  script.asks([["a", "read", { path: "a.ts" }]], { ms: 3_000, usage: usage(1_000, 99_000) }).result("a", 0);
  script.asks([["b", "edit", { path: "a.ts" }]], { ms: 3_000, usage: usage(100_000, 0) });
  const { log, json } = onLog(t, script.result("b", 0, NOT_FOUND).answer().text());
  const { findings, overheads } = json(["report", log]);
  assert.deepEqual([findings[0].wasteUsd, overheads[0].totalUsd], [0.1, 0.9]);
});

test("a result is charged in each task that carries it, also at list prices", (t) => {
  const script = new Script();
  const turn = (input, cacheRead) => ({
    ms: 1_000,
    model: "claude-fable-5",
    usage: { input, cacheRead, output: 0 },
  });
  script.user("").asks([["a", "bash", { command: "rg config" }]], turn(0, 1_000));
  script.result("a", 0, { text: "x".repeat(40_000) }).answer(turn(10_000, 1_000));
  script.user("").answer(turn(0, 11_000));
  const { log, stored, json, text } = onLog(t, script.text());
  const sets = ["--sets", "context"];

  const [first, second] = parseJsonLines(text(["traces", log, ...sets]));
  assert.deepEqual([Math.round(first.findings[0].resultTokens / 100), second.findings], [100, []]);
  assert.deepEqual(Object.keys(second.carriedWaste[0]), ["code", "confidence", "costShare"]);
  for (const file of [log, stored(...sets)]) {
    const [{ code, occurrenceCount, wasteUsd }] = json(["report", file, ...sets]).findings;
    assert.deepEqual([code, occurrenceCount, wasteUsd.toFixed(3)], ["result.oversized", 1, "0.110"]);
  }
  assert.equal(json(["findings", log, ...sets])[0].wasteUsd.toFixed(3), "0.110");
});
