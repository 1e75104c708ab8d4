// A live trace and the replay of its session file tell the same story.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readTraces } from "pi-tooltime/lab";
import { runPi } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { helper, startPi, tooltimeScratch } from "./support.js";

const replay = (paths) => Array.fromAsync(readTraces(paths));
const edit = (oldText, newText) => ({ name: "edit", args: { path: "a.txt", edits: [{ oldText, newText }] } });

/** All but the times, which are read from different clocks. */
const story = ({ outcome, turnCount, usage, turns, calls }) => ({
  outcome,
  turnCount,
  usage,
  turns: turns.map(({ startOffsetMs, durationMs, ...turn }) => turn),
  calls: calls.map(({ toolName, turn, isError, failure }) => ({ toolName, turn, isError, failure })),
});

test("live and replayed agree on a run with retries, an abort and a compaction", async (t) => {
  const settings = { compaction: { keepRecentTokens: 1 } };
  const scratch = await tooltimeScratch(t, undefined, { settings });
  const { model } = scratch;
  scratch.write("project/a.txt", "one two two\n");
  const pi = await startPi(scratch, { after: [helper("hooks")], onDialog: () => false });

  const failing = [
    [edit("three", "x"), "text-not-found"],
    [edit("two", "x"), "text-not-unique"],
    [edit("one", "one"), "no-change"],
    [{ name: "read", args: {} }, "invalid-input"],
    [{ name: "made_up" }, "invalid-input"],
    [{ name: "read", args: { path: "absent" } }, "path-missing"],
    [bash("no-such-program"), "program-missing"],
    [bash("exit 3"), "exit"],
    [{ name: "bash", args: { command: "sleep 30", timeout: 1 } }, "timeout"],
    [bash("ls # ask"), "refused"],
  ];
  model.reply(
    { status: 500 },
    { status: 503, delayMs: 200 },
    { thinking: 'Let me "see".\n😀', text: "Trying.", tools: failing.map(([call]) => call), delayMs: 300 },
    "Done",
  );
  await pi.prompt("Fail in every way");

  // The context is all but full, so Pi compacts it before it asks the model again.
  model.reply({ tools: [bash("true")], usage: { input: 999_000 } });
  model.reply(...Array(3).fill({ text: "Summary", delayMs: 300, usage: { input: 70, output: 7 } }));
  await pi.prompt("Fill the context");
  model.clear();

  for (const [reply, event] of [
    [{ tools: [bash("echo begun; sleep 30")] }, (event) => event.partialResult?.content.length > 0],
    [{ text: "Half an ans", hang: true }, "message_update"],
  ]) {
    const since = pi.events.length;
    model.reply(reply);
    const settled = pi.prompt("Be interrupted");
    await pi.waitFor(event, since);
    await pi.send({ type: "abort" });
    await settled;
  }
  const live = await scratch.waitForTraces(4);
  const { data: totals } = await pi.send({ type: "get_session_stats" });
  await pi.stop();

  const replayed = await replay(scratch.sessionFiles());
  assert.deepEqual(replayed.map(story), live.map(story));

  const [retried, compacted, ...aborted] = replayed;
  assert.deepEqual(
    retried.turns.map(({ stopReason }) => stopReason),
    ["error", "error", "tool-use", "stop"],
  );
  assert.deepEqual(
    retried.calls.map(({ failure }) => failure),
    failing.map(([, cause]) => cause),
  );
  assert.deepEqual(
    aborted.map(({ outcome, calls }) => [outcome, ...calls.map(({ failure }) => failure)]),
    [["aborted", "aborted"], ["aborted"]],
  );
  const outputOf = (parts) => parts.reduce((sum, { usage }) => sum + (usage?.outputTokens ?? 0), 0);
  assert.ok(compacted.usage.outputTokens > outputOf(compacted.turns), "the compaction's tokens count");
  assert.equal(outputOf(replayed), totals.tokens.output);

  const lengths = (traces) => traces.flatMap(({ turns }) => turns.map(({ durationMs }) => durationMs));
  const [measured, read] = [lengths(live), lengths(replayed)];
  assert.ok(
    read.every((ms, index) => Math.abs(ms - measured[index]) <= 50),
    `${read} against ${measured}`,
  );

  const sources = (await replay(scratch.agentDir)).map(({ source }) => source);
  assert.deepEqual(sources, Array(4).fill(undefined), "beside its live trace, a task counts once");
});

test("the output of JSON mode tells what its session file does", async (t) => {
  const scratch = await tooltimeScratch(t);
  scratch.model.reply({ status: 500 }, { tools: [bash("sleep 0.2"), bash("exit 1")] }, "Done", "Again");
  const { stdout } = await runPi(scratch, { args: ["--mode", "json", "Go", "Once more"] });
  const output = scratch.write("output.jsonl", stdout);

  const [printed, saved] = [await replay(output), await replay(scratch.sessionFiles())];
  assert.deepEqual(printed.map(story), saved.map(story));
  assert.deepEqual(
    printed.map(({ turnCount }) => turnCount),
    [3, 1],
  );
  assert.equal((await replay([output, ...scratch.sessionFiles()])).length, 2);
});
