// Detector modules on the command line.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CLI, scratchFolder } from "../support/cli.js";
import { parseJsonLines } from "../support/pi.js";
import { Script } from "../support/session-script.js";
import { codesOf, everyCall, moduleOf } from "./support.js";

const CONFIG = ".pi/agent/tooltime.json";

/** A folder with `acme.mjs`, and a session of two tasks in `log.jsonl`. */
function scratch(t) {
  const folder = scratchFolder(t);
  const failure = { isError: true, text: "Command exited with code 2" };
  const script = new Script().user().bash("make", 9_000, failure).answer().user().bash("ls", 10).answer();
  folder.write("log.jsonl", script.text());
  folder.write("acme.mjs", moduleOf("acme", { call: everyCall }));
  const traces = (args, options) => {
    const { status, stdout, stderr } = folder.run(
      ["traces", join(folder.root, "log.jsonl"), ...args],
      options,
    );
    assert.equal(status, 0, stderr);
    return Object.assign(parseJsonLines(stdout)[0], { stderr });
  };
  return { ...folder, traces, config: (settings) => folder.write(CONFIG, JSON.stringify(settings)) };
}

test("--detectors adds a set to the selection, unless --sets is given", (t) => {
  const { traces, config, write } = scratch(t);
  const usual = traces([]).detectorSets;
  const added = traces(["--detectors", "acme.mjs"]);
  assert.deepEqual(
    [added.detectorSets, codesOf(added), added.stderr],
    [["acme@1", ...usual], ["acme.call"], ""],
  );
  assert.deepEqual(traces(["--detectors", "acme.mjs", "--sets", "acme"]).detectorSets, ["acme@1"]);
  assert.deepEqual(traces(["--detectors", "acme.mjs", "--sets", "recommended"]).detectorSets, usual);

  config({ detectorSets: "core@1" });
  write("more #1/b.mjs", moduleOf("beta", { call: everyCall }));
  const files = ["acme.mjs", "./acme.mjs", "more #1/b.mjs"].flatMap((file) => ["--detectors", file]);
  assert.deepEqual(traces(files).detectorSets, ["acme@1", "beta@1", "core@1"]);
});

test("the other commands know the set too", (t) => {
  const { run, json, write } = scratch(t);
  const loading = ["--detectors", "acme.mjs"];
  assert.match(run(["report", "log.jsonl", ...loading]).stdout, /The call of acme/);
  assert.match(run(["detectors", ...loading]).stdout, /acme@1 \(experimental, selected\)/);
  assert.match(run(["detectors", "acme.call", ...loading]).stdout, /Mind the rule of acme/);
  const diff = json(["diff", "log.jsonl", ...loading, "--from", "recommended", "--to", "recommended,acme"]);
  assert.equal(diff.codes["acme.call"].gained.findingCount, 2);
  const labels = write("labels.jsonl", '{"callId": "call", "avoidable": true}\n');
  const { total } = json(["score", "log.jsonl", "--labels", labels, ...loading, "--sets", "acme"]);
  assert.ok(total.truePositives > 0);
});

test("the user's detectorModules run unless detectorSets leaves them out, from the config's folder", (t) => {
  const { traces, config, write } = scratch(t);
  write(".pi/agent/sets/mine.mjs", moduleOf("mine", { call: everyCall }));
  const detectorModules = ["sets/mine.mjs", "~/acme.mjs"];
  config({ detectorModules });
  assert.deepEqual(codesOf(traces([])), ["acme.call", "mine.call"]);
  assert.deepEqual(traces(["--detectors", "acme.mjs"]).stderr, "");
  config({ detectorSets: ["mine", "core@1"], detectorModules });
  const chosen = traces([]);
  assert.deepEqual([chosen.detectorSets, chosen.stderr], [["core@1", "mine@1"], ""]);
});

test("stored findings are kept whenever their module is loaded, whether or not its set is selected", (t) => {
  const { run, write, config } = scratch(t);
  const stored = run(["traces", "log.jsonl", "--detectors", "acme.mjs"]).stdout;
  write("stored.jsonl", stored);
  const reread = (...args) => run(["traces", "stored.jsonl", ...args]).stdout;
  assert.deepEqual(codesOf(parseJsonLines(reread())[0]), []);
  assert.equal(reread("--detectors", "acme.mjs", "--sets", "core"), stored);
  config({ detectorModules: ["~/acme.mjs"], detectorSets: "core" });
  assert.equal(reread(), stored);
});

test("a project can't have a module loaded, even if the agent directory is within it", (t) => {
  const { traces, write, root } = scratch(t);
  const [cwd, mark] = [join(root, "project"), join(root, "ran")];
  const source = `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(mark)}, "");`;
  const settings = JSON.stringify({ detectorModules: [write("project/theirs.mjs", source)] });
  write("project/.pi/tooltime.json", settings);
  traces([], { cwd });
  for (const agentDir of [".pi", join(cwd, ".pi")]) {
    assert.match(
      traces([], { cwd, env: { PI_CODING_AGENT_DIR: agentDir } }).stderr,
      /detectorModules is ignored/,
    );
  }
  assert.ok(!existsSync(mark));
  write(CONFIG, settings);
  traces([], { cwd });
  assert.ok(existsSync(mark));
});

test("a module that doesn't load is named: an error for --detectors, and a warning for the config", (t) => {
  const { run, traces, write, config } = scratch(t);
  const modules = {
    "missing.mjs": [undefined, /no such file/],
    "throws.mjs": ['\nthrow new Error("no \\x1b[2J");', /it threw Error: no \\u001b\[2J \(throws\.mjs:2\)/],
    "syntax.mjs": ["export default {", /it threw SyntaxError/],
    "imports.mjs": ['import "no-such-package";', /no-such-package/],
    "exits.mjs": ["process.exit(0);", /a detector can't exit/],
    "empty.mjs": ["", /no default export/],
    "number.mjs": ["export default 1;", /must be an object/],
    "clashes.mjs": [moduleOf("turns", { call: everyCall }), /both called turns@1/],
  };
  for (const [file, [source, cause]] of Object.entries(modules)) {
    if (source !== undefined) write(file, source);
    const { status, stdout, stderr } = run(["report", "log.jsonl", "--detectors", file]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.ok(stderr.startsWith(`pi-tooltime: The detector module ${file} was not loaded: `), stderr);
    assert.match(stderr, cause);
  }
  config({ detectorModules: [...Object.keys(modules), "acme.mjs"].map((file) => `~/${file}`) });
  const trace = traces([]);
  assert.deepEqual(codesOf(trace), ["acme.call"]);
  assert.deepEqual(trace.stderr.match(/\w+\.mjs(?= was not loaded)/g), Object.keys(modules));
});

test("a check that throws is warned of once, with its count and its line", (t) => {
  const { traces, write } = scratch(t);
  write("acme.mjs", moduleOf("acme", { call: everyCall, broken: (task) => task.calls[1].sequence }));
  const trace = traces(["--detectors", "acme.mjs"]);
  assert.deepEqual(codesOf(trace), ["acme.call"]);
  assert.match(
    trace.stderr,
    /^pi-tooltime: The detector acme\.broken failed 2 times\..*TypeError.*\(acme\.mjs:\d+\)\n$/,
  );
});

test("what a module prints goes to stderr, and an error that it leaves unhandled is one warning", (t) => {
  const { run, write } = scratch(t);
  function careless() {
    console.log("checking");
    process.stdout.write("written\n");
    Promise.reject(new Error("unawaited"));
    return [];
  }
  write("acme.mjs", `console.log("loading");\n${moduleOf("acme", { call: everyCall, careless })}`);
  const { status, stdout, stderr } = run(["report", "log.jsonl", "--json", "--detectors", "acme.mjs"]);
  assert.deepEqual([status, codesOf(JSON.parse(stdout))], [0, ["acme.call"]]);
  const lines = /^loading\nchecking\nwritten\n.*unhandled: Error: unawaited.*\nchecking\nwritten\n$/;
  assert.match(stderr, lines);
});

test("a module's timers don't keep the command running, and nor does a reader that has had enough", async (t) => {
  const { run, write, root, env } = scratch(t);
  write("timer.mjs", `setInterval(() => {}, 1e6);\n${moduleOf("timer", { call: everyCall })}`);
  assert.equal(run(["report", "log.jsonl", "--detectors", "timer.mjs"], { timeout: 60_000 }).status, 0);

  const script = new Script();
  for (let task = 0; task < 2_000; task++) script.user().bash("ls", 10).answer();
  const args = [CLI, "traces", write("long.jsonl", script.text()), "--detectors", "acme.mjs"];
  const child = spawn(process.execPath, args, { cwd: root, env, timeout: 60_000, killSignal: "SIGKILL" });
  await once(child.stdout, "data");
  child.stdout.destroy();
  assert.deepEqual(await once(child, "exit"), [0, null]);
});

test("detectors --new writes a set that works, under a free name, and overwrites nothing", (t) => {
  const { run, traces, root } = scratch(t);
  for (const [file, name] of [
    ["sets/My Team.mjs", "my-team"],
    ["core.mjs", "my-core"],
    ["2026.mjs", "my-2026"],
  ]) {
    assert.match(run(["detectors", "--new", file]).stdout, new RegExp(`Wrote the set ${name}@1`));
    assert.deepEqual(codesOf(traces(["--detectors", file])), [`${name}.slow-failure`]);
  }
  const before = readFileSync(join(root, "acme.mjs"), "utf8");
  for (const [file, cause] of [
    ["acme.mjs", /there already/],
    ["acme.rs", /such as acme\.mjs/],
  ]) {
    const { status, stderr } = run(["detectors", "--new", file]);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
  assert.equal(readFileSync(join(root, "acme.mjs"), "utf8"), before);
});

test("a gate on avoidable time does not pass when a detector has failed", (t) => {
  const { run, write } = scratch(t);
  write(
    "broken.mjs",
    moduleOf("broken", {
      call: () => {
        throw new Error("oops");
      },
    }),
  );
  const status = (module, budget) =>
    run(["report", "log.jsonl", "--detectors", module, "--budget", budget]).status;
  assert.deepEqual(
    [
      status("acme.mjs", "avoidableMs=1e9"),
      status("broken.mjs", "avoidableMs=1e9"),
      status("broken.mjs", "callCount=9"),
    ],
    [0, 4, 0],
  );
});
