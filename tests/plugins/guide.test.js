// The set and the test that docs/writing-detectors.md shows, as a reader would save them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";
import { Script } from "../support/session-script.js";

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
  for (const _ of [1, 2, 3]) script.user().bash("npm install", 20_000).bash("npm install", 20_000).answer();
  write(".pi/agent/sessions/a/a.jsonl", script.text());
  const commands = [...guide.matchAll(/^pi-tooltime (.*?)( > labels\.csv)?$/gm)];
  assert.equal(commands.length, 5);
  for (const [, command, savesLabels] of commands) {
    const { status, stdout, stderr } = run(command.split(" "));
    assert.equal(status, 0, stderr);
    assert.match(stdout, /acme\.reinstall|Install dependencies once|Dependencies installed again/, command);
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
