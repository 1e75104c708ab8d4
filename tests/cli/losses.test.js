// No finding and no input drops out of a command's figures unseen.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readTraces } from "pi-tooltime/lab";
import { scratchFolder } from "../support/cli.js";
import { parseJsonLines } from "../support/pi.js";
import { Script } from "../support/session-script.js";

const MISS = { isError: true, text: "Could not find the exact text in it." };

/** One task with many sleeps of 30 s, then many failed edits of 2 s. */
function longTask({ sleeps, misses }) {
  const script = new Script().user();
  const call = (name, input, ms, more) =>
    script
      .asks([["call", name, input]], { ms: 2_000 })
      .wait(ms)
      .result("call", ms, more);
  for (let count = 0; count < sleeps; count++) {
    call("bash", { command: "sleep 30" }, 30_000);
    call("write", { path: `made-${count}` }, 0);
  }
  for (let count = 0; count < misses; count++) call("edit", { path: `file-${count}` }, 0, MISS);
  return script.answer().text();
}

const totalsOf = (report, code) => {
  const { occurrenceCount, totalWasteMs, modelWasteMs } = report.findings.find((row) => row.code === code);
  return [occurrenceCount, totalWasteMs + (modelWasteMs ?? 0)];
};

for (const maxCallsPerTask of [10, 500, 5_000]) {
  test(`a long task keeps the count and the time of each kind of finding, in ${maxCallsPerTask} stored calls`, (t) => {
    const { write, run, json } = scratchFolder(t);
    write(".pi/agent/tooltime.json", JSON.stringify({ maxCallsPerTask }));
    const log = write("log.jsonl", longTask({ sleeps: 1_100, misses: 833 }));
    const traces = run(["traces", log]).stdout;
    const stored = write("stored.jsonl", traces);
    const [{ calls, findings }] = parseJsonLines(traces);
    assert.ok(calls.length <= maxCallsPerTask && findings.length <= 1_000);

    for (const file of [log, stored]) {
      const report = json(["report", file]);
      assert.deepEqual(totalsOf(report, "edit.failed"), [833, 833 * 2_000]);
      assert.deepEqual(totalsOf(report, "wait.blind-sleep"), [1_100, 1_100 * 30_000]);
      assert.match(
        run(["findings", "--code", "edit.failed", file]).stdout,
        /of 833 findings of edit\.failed/,
      );
    }
    const listed = json(["findings", "--code", "edit.failed", log]);
    assert.deepEqual(
      listed.map(({ modelWasteMs, calls }) => [modelWasteMs, calls[0].command]),
      Array.from({ length: 833 }, (_, index) => [2_000, `file-${index}`]),
    );
    const counts = json(["findings", "--code", "edit.failed", stored]).map((it) => 1 + (it.foldedCount ?? 0));
    assert.equal(
      counts.reduce((sum, count) => sum + count),
      833,
    );
  });
}

test("findings gives a program all of them, unless it sets a limit", (t) => {
  const { write, run, json } = scratchFolder(t);
  const log = write("log.jsonl", longTask({ sleeps: 0, misses: 25 }));
  assert.deepEqual([json(["findings", log]).length, json(["findings", "--limit", "3", log]).length], [25, 3]);
  assert.equal(run(["findings", "--csv", log]).stdout.trimEnd().split("\n").length, 26);
  assert.match(run(["findings", log]).stdout, /The 10 costliest of 25 findings/);
});

test("each JSON object names the input that was passed over, and only if there was any", (t) => {
  const { root, write, json } = scratchFolder(t);
  const text = longTask({ sleeps: 1, misses: 1 });
  write("logs/good.jsonl", text);
  const commands = [["report"], ["show", "last"], ["prompt"], ["diff", "--from", "core@1", "--to", "turns"]];
  const passedOver = (command) => json([...command, `${root}/logs`]).passedOver;
  for (const command of commands) assert.equal(passedOver(command), undefined);

  write("logs/good.jsonl", `${text}{"torn`);
  write("logs/other.jsonl", "not a log\n");
  for (const command of commands) {
    const [unread, damaged, ...rest] = passedOver(command);
    assert.match(`${unread} ${damaged}`, /other\.jsonl: is not a log.*good\.jsonl: skipped 1 damaged line/);
    assert.deepEqual(rest, []);
  }
});

test("the same problem in many files is one line, and a program is still told of each", async (t) => {
  const { root, write, run } = scratchFolder(t);
  for (let index = 0; index < 200; index++) {
    const log = new Script({ id: `s${index}` })
      .wait(index * 60_000)
      .user()
      .answer()
      .text();
    write(`logs/torn-${index}.jsonl`, log + '{"torn\n'.repeat(1 + (index % 3)));
    write(`logs/empty-${index}.jsonl`, "");
  }
  write("logs/other.jsonl", "not a log\n");
  const logs = `${root}/logs`;
  for (const command of [["report"], ["tasks"], ["traces"], ["report", "--json"]]) {
    const [empty, other, torn, ...rest] = run([...command, logs])
      .stderr.trimEnd()
      .split("\n");
    assert.match(empty, /200 files have the same problem.*empty-0\.jsonl: is empty/);
    assert.match(other, /other\.jsonl: is not a log/);
    assert.match(torn, /200 files have the same problem.*torn-0\.jsonl: skipped 1 damaged line/);
    assert.deepEqual(rest, []);
  }
  const { passedOver } = JSON.parse(run(["report", "--json", logs]).stdout);
  assert.equal(new Set(passedOver).size, 401);

  const told = [];
  await Array.fromAsync(readTraces(logs, { onWarning: (warning) => told.push(warning) }));
  assert.deepEqual(told, passedOver);
});
