// Another extension's hooks in the real Pi, live and from its log.

import assert from "node:assert/strict";
import { test } from "node:test";
import { helper, startPi, tooltimeScratch } from "../extension/support.js";
import { scratchFolder } from "../support/cli.js";
import { bash } from "../support/scripted-model.js";

test("slow hooks and a guard's refusal are overheads, and a rewritten result is neither", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch, { after: [helper("guards")] });
  const write = (path) => ({ name: "write", args: { path, content: "a" } });
  const edit = { name: "edit", args: { path: "a", edits: [{ oldText: "a", newText: "b" }] } };
  await pi.task([write("a"), edit, write("b"), bash("true"), write("c")]);
  assert.match(await pi.tooltime("report --by failure"), /edit: refused 1 Write a failing test first\./);
  await pi.stop();

  const { json } = scratchFolder(t);
  for (const files of [scratch.storeFiles(), scratch.sessionFiles()]) {
    const callsOf = (code) => json(["findings", "--code", code, ...files]).flatMap((it) => it.callSequences);
    assert.deepEqual(callsOf("call.refused"), [2]);
    assert.deepEqual(callsOf("tool.slow-hook").sort(), [1, 3, 5]);
  }
});
