// Each command's help is true to what the command takes.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { parseInvocation } from "../../lib/cli/arguments.js";
import { COMMAND_NAMES } from "../../lib/cli/commands.js";
import { ALL_FLAGS } from "../../lib/cli/flags.js";
import { scratchFolder } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";
import { Script } from "../support/session-script.js";

/** A project whose sessions are the sample's, with the files and folders that the examples name. */
function exampleProject(t) {
  const folder = scratchFolder(t);
  for (const file of globSync(join(packageRoot, "examples/sample/*.jsonl"))) {
    const text = readFileSync(file, "utf8").replace('"/home/dev/invoices"', JSON.stringify(folder.root));
    for (const place of [".pi/agent/sessions/invoices", "runs", "main", "branch"])
      folder.write(join(place, basename(file)), text);
  }
  // `compare --split` needs a task on each side.
  const earlier = new Script({ cwd: folder.root, at: Date.parse("2026-02-01") })
    .user()
    .bash("ls", 5)
    .answer();
  folder.write(".pi/agent/sessions/invoices/earlier.jsonl", earlier.text());
  folder.write("labels.csv", "callId,avoidable\na,true\n");
  return folder;
}

function takes(command, flag, { value, choices }) {
  try {
    parseInvocation([command, `--${flag}`, ...(value ? [choices?.[0] ?? "1"] : [])]);
    return true;
  } catch (error) {
    return error.message !== `${command} doesn't take --${flag}.`;
  }
}

for (const command of COMMAND_NAMES) {
  test(`the help of ${command} fits 80 columns and lists the flags that it takes, and its examples run`, (t) => {
    const { run } = exampleProject(t);
    const help = run([command, "--help"]).stdout;
    assert.ok(help.startsWith(`Usage: pi-tooltime ${command} `));
    assert.equal(`${parseInvocation(["help", command])}\n`, help);
    assert.doesNotMatch(help, /^.{81}/m);

    const listed = help.match(/(?<=^ {2}(-\w, )?--)[\w-]+/gm);
    const taken = ALL_FLAGS.filter(([name, flag]) => takes(command, name, flag)).map(([name]) => name);
    assert.deepEqual(listed.sort(), taken.sort());

    const examples = help.match(/(?<=^ {2}pi-tooltime ).+/gm);
    assert.ok(examples.length >= 2);
    for (const example of examples) {
      // An experiment needs Pi and a model, which its own tests have.
      if (example.includes("--out")) {
        assert.equal(parseInvocation(example.split(" ")).view.out, "results");
        continue;
      }
      const { status, stderr } = run(example.split(" "));
      assert.equal(status, 0, `${example}: ${stderr}`);
    }
  });
}

test("a wrong call points to its own command's help", (t) => {
  const { run } = scratchFolder(t);
  assert.match(run(["tasks", "--by", "day"]).stderr, /Try `pi-tooltime tasks --help`/);
  assert.match(run(["taks"]).stderr, /Try `pi-tooltime --help`/);
});
