// The set and the test that docs/writing-detectors.md shows, as a reader would save them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startPi, tooltimeScratch } from "../extension/support.js";
import { scratchFolder } from "../support/cli.js";
import { packageRoot, parseJsonLines } from "../support/pi.js";
import { Script } from "../support/session-script.js";
import { COST, setUpWork } from "../support/work.js";

const guide = readFileSync(join(packageRoot, "docs/writing-detectors.md"), "utf8");

function readersFolder(t) {
  const folder = scratchFolder(t);
  for (const [, source, file] of guide.matchAll(/```js\n(\/\/ (\S+)\n.*?)```/gs)) folder.write(file, source);
  mkdirSync(join(folder.root, "node_modules"));
  symlinkSync(packageRoot, join(folder.root, "node_modules/pi-tooltime"), "junction");
  const node = (...args) =>
    spawnSync(process.execPath, args, { cwd: folder.root, env: folder.env, encoding: "utf8" });
  return { ...folder, node };
}

test("the guide's test passes, and its commands find the set's finding", (t) => {
  const { node, run, write } = readersFolder(t);
  assert.match(node("--test", "--test-reporter=tap", "acme.test.mjs").stdout, /# pass 1\n# fail 0/);

  const script = new Script();
  for (const _ of [1, 2, 3]) script.user().call("read", { path: "a.ts" }, 10).answer();
  write(".pi/agent/sessions/a/a.jsonl", script.text());
  const commands = [...guide.matchAll(/^pi-tooltime (.*?)( > labels\.csv)?$/gm)];
  assert.equal(commands.length, 4);
  for (const [, command, savesLabels] of commands) {
    const { status, stdout, stderr } = run(command.split(" "));
    assert.equal(status, 0, stderr);
    assert.match(stdout, /acme\.reread|A file read again in a later task/, command);
    if (savesLabels) write("labels.csv", "callId,avoidable\ncall,true\n");
  }
});

test("the guide's set and the one that --new writes pass the type checker, and a wrong fact doesn't", (t) => {
  const { node, run, write, root } = readersFolder(t);
  run(["detectors", "--new", "fresh.mjs"]);
  write("wrong.mjs", readFileSync(join(root, "fresh.mjs"), "utf8").replace("call.isError", "call.command"));
  write(
    "cases.mts",
    `import { steps, testDetector } from "pi-tooltime/lab";
    import set from "./fresh.mjs";
    testDetector(set, "fresh.slow-failure").fires("slow", [steps.bash("make").after(2).secs(9).fails("")], [1]);`,
  );
  const options =
    "--ignoreConfig --noEmit --strict --allowJs --checkJs --module nodenext --target es2024".split(" ");
  const tsc = join(packageRoot, "node_modules/typescript/bin/tsc");
  const { stdout } = node(tsc, ...options, "acme.mjs", "fresh.mjs", "wrong.mjs", "cases.mts");
  assert.match(stdout, /^wrong\.mjs.*'command' does not exist on type.*\n$/);
});

test("live Pi and its log agree on the guide's set, across a resume and a compaction", async (t) => {
  const { root, run, json } = readersFolder(t);
  const set = join(root, "acme.mjs");
  const config = { detectorModules: [set], detectorSets: ["acme"] };
  const scratch = await tooltimeScratch(t, config, {
    modelFields: { cost: COST },
    settings: { compaction: { keepRecentTokens: 1 } },
  });
  const meter = setUpWork(scratch);
  const read = (number) => ({ name: "read", args: { path: `src/m${number}.js` } });

  let pi = await startPi(scratch);
  await pi.task([read(1)]);
  await pi.task([read(1), read(2)]);
  await pi.task();
  await pi.stop();
  pi = await startPi(scratch, { args: ["-c"] });
  await pi.task([read(3), read(2)]);
  await pi.task([read(4)]);
  assert.ok((await pi.send({ type: "compact" })).success);
  await pi.task([read(1)]);
  await pi.stop();

  const options = ["--detectors", set, "--sets", "acme"];
  const [live, replayed] = [
    scratch.traces(),
    parseJsonLines(run(["traces", ...options, ...scratch.sessionFiles()]).stdout),
  ].map((traces) =>
    traces
      .filter((trace) => !trace.betweenTasks)
      .map(({ findings, carriedWaste = [] }) => ({ findings, carriedWaste })),
  );
  assert.deepEqual(live, replayed);
  assert.deepEqual(
    live.map(({ findings, carriedWaste }) => [
      findings.flatMap((it) => it.callSequences),
      carriedWaste.length,
    ]),
    [
      [[], 0],
      [[1], 0],
      [[], 1],
      [[2], 1],
      [[], 1],
      [[], 0],
    ],
  );

  // Each copy is sent fresh once. The first is then cached for seven turns, and the second for two.
  const [first, second] = live.flatMap(({ findings }) => findings.map((it) => it.resultTokens));
  const expected =
    (first * (COST.input + 7 * COST.cacheRead) + second * (COST.input + 2 * COST.cacheRead)) / 1e6;
  for (const files of [scratch.storeFiles(), scratch.sessionFiles()]) {
    const [{ wasteUsd }] = json(["report", ...options, ...files]).findings;
    assert.ok(Math.abs(wasteUsd - expected) < 0.01 * expected, `${wasteUsd} for ${expected}`);
    assert.ok(wasteUsd < meter.bySource["result:read"] / 2);
  }
});
