// What the text report leaves out, and what it calls things.

import assert from "node:assert/strict";
import { test } from "node:test";
import { everyCall, moduleOf } from "../plugins/support.js";
import { scratchFolder } from "../support/cli.js";
import { Script } from "../support/session-script.js";
import { jsonLines, START } from "../support/tasks.js";

function reportOn(t, text) {
  const { run, write } = scratchFolder(t);
  return run(["report", write("a.jsonl", text)]).stdout;
}

/** A Claude Code log of one call, which the model took 66 s to write and which ends 3 s later. */
function claudeCodeLog(name, input, result) {
  const row = (second, type, message) => ({
    type,
    uuid: `row-${second}`,
    sessionId: "session",
    cwd: "/project",
    timestamp: new Date(START + second * 1_000).toISOString(),
    message: { role: type, id: `message-${second}`, ...message },
  });
  return jsonLines([
    row(0, "user", { content: "Go" }),
    row(66, "assistant", { content: [{ type: "tool_use", id: "call", name, input }] }),
    row(69, "user", { content: [{ type: "tool_result", tool_use_id: "call", ...result }] }),
    row(70, "assistant", { content: [{ type: "text", text: "Done" }], stop_reason: "end_turn" }),
  ]);
}

test("tools get rows of their own only if they took a share of the time", (t) => {
  const withCallOf = (ms) => reportOn(t, new Script().user().bash("make", ms).answer({ ms: 100_000 }).text());
  assert.match(withCallOf(2_000), /^ {2}Tools +2.0s +2% .*\n {4}make +2.0s +2% /m);
  assert.match(withCallOf(20), /^ {2}Tools +20ms +<1% .*1 call\n\n/m);
});

test("advice must save a minute, however short the session", (t) => {
  const withErrorOf = (ms) =>
    reportOn(t, new Script().user().answer({ ms, stopReason: "error" }).answer({ ms: 1_000 }).text());
  assert.match(withErrorOf(60_000), /saved most.*\n +1m 00s +Provider errors/);
  assert.match(withErrorOf(59_000), /59s +Provider errors/);
  assert.doesNotMatch(withErrorOf(59_000), /saved most/);
});

test("an overhead's advice names the file that the agent reads", (t) => {
  const refusal = { content: "PreToolUse: rm is not allowed", is_error: true };
  assert.match(reportOn(t, claudeCodeLog("Bash", { command: "rm -r a" }, refusal)), /Say in\s+CLAUDE\.md/);
});

test("a subagent has one name in the table and among the slowest commands", (t) => {
  const report = reportOn(t, claudeCodeLog("Task", { description: "Look around" }, { content: "ok" }));
  assert.match(report, /^ {4}subagent +3.0s .*^ {2}Slowest +~?3.0s +subagent Look around$/ms);
});

test("it fits 45 lines of 80 columns, however wordy a team's own set is", (t) => {
  const { run, write } = scratchFolder(t);
  const script = new Script().user().bash("make", 90_000).bash("make docs", 90_000).answer();
  const words = (word) => `${word} `.repeat(400);
  const set = moduleOf("acme", { a: everyCall })
    .replace("The a of acme", words("title"))
    .replace("Mind the rule of acme.", words("rule").repeat(3));
  const inputs = [write("a.jsonl", script.text()), "--detectors", write("acme.mjs", set)];
  const linesOf = (...command) => run([...command, ...inputs], { env: { COLUMNS: "80" } }).stdout.split("\n");
  const report = linesOf("report");
  assert.match(report.join("\n"), /AGENTS\.md: rule rule .*Where the time went.*title title .*acme\.a/s);
  assert.ok(report.length - 1 <= 45 && linesOf("show", "last").length - 1 <= 60);
});

test("a finding's title is wrapped, and never cut in the middle", (t) => {
  const { run, write } = scratchFolder(t);
  const script = new Script().user().bash("make | tail", 90_000).bash("make | grep error", 90_000).answer();
  for (const command of [["report"], ["show", "last"], ["findings"]]) {
    for (const COLUMNS of ["60", "80"]) {
      const { stdout } = run([...command, write("a.jsonl", script.text())], { env: { COLUMNS } });
      const [list] = stdout.match(/^Findings and overheads.*?\n(\n|$(?!.))/ms);
      assert.match(list, /A slow command rerun .*output/s);
      assert.doesNotMatch(list, /…/);
    }
  }
});
