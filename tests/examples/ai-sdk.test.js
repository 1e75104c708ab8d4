import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { createTaskRecorder } from "pi-tooltime";
import { recordTools } from "../../examples/ai-sdk/record-tools.js";
import { createScratch, packageRoot } from "../support/pi.js";

async function runGate(t, commands, budget) {
  const { cwd, env } = (await createScratch(t)).command({ env: { SCRIPT: JSON.stringify(commands) } });
  const provider = ["--import", import.meta.resolve("./scripted-provider.js")];
  const example = [join(packageRoot, "examples/ai-sdk/run.js"), "scripted", "Run the tests", budget];
  return spawnSync(process.execPath, [...provider, ...example], { cwd, env, encoding: "utf8" });
}

test("the AI SDK gate passes a run with nothing avoidable", async (t) => {
  const { status, stdout } = await runGate(t, ["node --test", "false"], "0");
  assert.equal(status, 0);
  assert.match(stdout, /2 tool calls \(1 failed\)/);
});

test("it fails a run over its budget, and passes the same within it", async (t) => {
  const loop = ["node --test", "node --test"];
  const { status, stdout, stderr } = await runGate(t, loop, "0");
  assert.equal(status, 1);
  assert.match(stdout, /test\.full-suite-loop/);
  assert.match(stderr, /look avoidable, and the budget is 0 ms/);
  assert.equal((await runGate(t, loop, "3600")).status, 0);
});

test("it fails a run that recorded no calls, and refuses a budget that is no number", async (t) => {
  const { status, stderr } = await runGate(t, [], "30");
  assert.deepEqual([status, stderr], [1, "Failed: no tool call was recorded.\n"]);
  assert.equal((await runGate(t, [], "30s")).status, 2);
});

test("wrapped tools keep their results, errors and streams", async () => {
  const recorder = createTaskRecorder({ sessionId: "test" });
  const manual = { description: "The client runs this one." };
  const tools = recordTools(
    {
      manual,
      plain: { execute: (input) => input },
      broken: { execute: () => assert.fail("broken") },
      streaming: {
        async *execute() {
          yield* ["working", ""];
        },
      },
    },
    recorder,
  );
  assert.equal(tools.manual, manual);
  assert.equal(await tools.plain.execute("echo", { toolCallId: "1" }), "echo");
  await assert.rejects(tools.broken.execute({}, { toolCallId: "2" }), /broken/);
  assert.deepEqual(await Array.fromAsync(tools.streaming.execute({}, { toolCallId: "3" })), ["working", ""]);
  assert.deepEqual(
    recorder.finish().calls.map((call) => call.resultKind),
    ["nonempty", "error", "empty"],
  );
});
