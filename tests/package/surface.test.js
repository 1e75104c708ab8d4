// All that programs may rely on. A name may be added here, but never removed or changed.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as core from "pi-tooltime";
import * as lab from "pi-tooltime/lab";
import { complete } from "../../extension/tooltime/completion.js";
import { fixture, scratchFolder } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";
import { Script } from "../support/session-script.js";

const VALUES = [
  "TooltimeLifecycleError",
  "analyzeTraces",
  "createTaskRecorder",
  "decodeTaskTrace",
  "formatAnalysis",
];
const node = (...args) => spawnSync(process.execPath, args, { cwd: packageRoot, encoding: "utf8" });

test("the root has five values and thirteen types, and nothing more", () => {
  assert.deepEqual(Object.keys(core), VALUES);
  const declarations = readFileSync(join(packageRoot, "lib/core/index.d.ts"), "utf8");
  const declared = (kinds) =>
    [...declarations.matchAll(new RegExp(`^export (?:${kinds}) (\\w+)`, "gm"))]
      .map(([, name]) => name)
      .sort();
  assert.deepEqual(declared("class|function|const"), VALUES);
  assert.deepEqual(declared("type|interface"), [
    "DecodeIssue",
    "DecodeIssueCode",
    "DecodeTaskTraceResult",
    "FormatAnalysisOptions",
    "LifecycleErrorCode",
    "RecorderOptions",
    "TaskIntent",
    "TaskOutcome",
    "TaskRecorder",
    "TaskTrace",
    "ToolEvent",
    "TooltimeClock",
    "TraceAnalysis",
  ]);
  assert.match(declarations, /^export \{\};$/m);
});

test("lab has the same five, and more", () => {
  const more = [
    "buildGuidance",
    "checkBudget",
    "compareTraces",
    "createSession",
    "formatComparison",
    "listDetectorSets",
    "readTraces",
    "registerDetectorSet",
    "steps",
    "summarizeTrace",
    "testDetector",
  ];
  assert.deepEqual(Object.keys(lab), [...VALUES, ...more].sort());
  assert.equal(lab.TooltimeLifecycleError, core.TooltimeLifecycleError);
});

test("TypeScript programs compile against both", () => {
  const strict = [
    "--ignoreConfig",
    "--noEmit",
    "--strict",
    "--exactOptionalPropertyTypes",
    "--module",
    "nodenext",
    "--target",
    "es2024",
  ];
  const { status, stdout } = node(
    "node_modules/typescript/bin/tsc",
    ...strict,
    "tests/package/consumer/core.ts",
    "tests/package/consumer/lab.ts",
  );
  assert.equal(status, 0, stdout);
});

test("there are five entry points, and the libraries can be required", () => {
  for (const entry of ["", "/lab", "/ai-sdk", "/extension", "/stamp"]) {
    assert.match(import.meta.resolve(`pi-tooltime${entry}`), /\.js$/);
  }
  assert.throws(() => import.meta.resolve("pi-tooltime/lib/crossing/pack.js"), {
    code: "ERR_PACKAGE_PATH_NOT_EXPORTED",
  });
  const program = `for (const [entry, name] of [["", "analyzeTraces"], ["/lab", "readTraces"], ["/ai-sdk", "recordTo"]])
    console.log(typeof require("pi-tooltime" + entry)[name]);`;
  assert.equal(node("--input-type=commonjs", "-e", program).stdout, "function\n".repeat(3));
});

test("the root works with no file, socket or Pi", () => {
  const program = `import * as core from "pi-tooltime";
    const trace = core.createTaskRecorder({ sessionId: "s" }).finish();
    console.log(core.formatAnalysis(core.analyzeTraces([core.decodeTaskTrace(trace).value]), { audience: "model" }));
    console.log(process.getActiveResourcesInfo().filter((kind) => !/Pipe|TTY|Close/.test(kind)));`;
  const allowed = ["lib/*", "package.json"].map((path) => `--allow-fs-read=${join(packageRoot, path)}`);
  const { stdout, stderr } = node(
    "--permission",
    "--allow-addons",
    ...allowed,
    "--input-type=module",
    "-e",
    program,
  );
  assert.match(stdout, /^Tooltime report\n1 task[\s\S]*\n\[\]\n$/, stderr);
});

test("each command takes its flags", (t) => {
  const { run, write } = scratchFolder(t);
  const session = write(".pi/agent/sessions/a/a.jsonl", readFileSync(fixture("sessions/basic.jsonl")));
  write(".pi/agent/state/pi-tooltime/a/a.jsonl", readFileSync(fixture("stored/traces-v1.jsonl")));
  write("labels.jsonl", '{"callId": "a", "avoidable": true}');
  const files = new Map([
    ["FILE", session],
    ["EARLIER", write("earlier.jsonl", new Script().user().bash("ls", 5).answer().text())],
  ]);
  const reading = "--all --since 2020-01-01 --sets core --json";
  for (const call of [
    ...["report", "findings", "prompt", "traces"].flatMap((name) => [
      `${name} ${reading}`,
      `${name} ${reading} --stored`,
    ]),
    "report --all --html a.html",
    "findings --all --limit 1",
    "detectors call.timeout --sets core --json",
    "diff --all --since 2020-01-01 --from core --to shell --json",
    "compare FILE FILE --since 2020-01-01 --sets core --json --html b.html",
    "report --agent pi --project / --until today --by day --limit 1 --csv",
    "report FILE --session 0 --model a --html c.html --with-commands",
    ...["source", "file", "thinking"].map((by) => `report FILE --by ${by}`),
    "advice FILE --json",
    "report FILE --budget costUsd=9",
    "tasks --all --sort cost --limit 1 --csv",
    "show last --all --perfetto a.json --json",
    "findings --all --code call.timeout --csv",
    "detectors --new set.mjs",
    "traces --all --detectors set.mjs --facts",
    "score FILE --labels labels.jsonl --json",
    "compare FILE FILE --fail-on taskWallMs",
    "compare --split 2026-06-01 FILE EARLIER",
    "--help",
    "-h",
    "--version",
    "-v",
  ]) {
    const { status, stderr } = run(call.split(" ").map((word) => files.get(word) ?? word));
    assert.equal(status, 0, `${call}: ${stderr}`);
  }
});

test("/tooltime has its subcommands", () => {
  assert.deepEqual(
    complete("")
      .map(({ value }) => value)
      .sort(),
    [
      "advice",
      "analyze",
      "apply",
      "compare",
      "detectors",
      "erase",
      "findings",
      "help",
      "import",
      "last",
      "mode",
      "page",
      "prompt",
      "reload",
      "report",
      "show",
      "status",
      "tasks",
      "today",
    ],
  );
});

test("each config key has its default and its range", async (t) => {
  const { addon } = await import("../../lib/addon.js");
  const { root, write } = scratchFolder(t);
  async function load(settings) {
    write("agent/tooltime.json", JSON.stringify(settings));
    const config = await addon.loadConfig({ cwd: join(root, "project"), agentDir: join(root, "agent") });
    const { thresholds, remote, ...rest } = addon.describeConfig(config);
    return { ...rest, ...thresholds, ...remote };
  }
  const defaults = await load({});
  assert.deepEqual(
    [
      defaults.mode,
      defaults.detectorSets,
      defaults.includeBaselineGuidance,
      defaults.enabled,
      defaults.endpoint,
    ],
    ["analytics", ["core@2", "setup@1", "shell@2", "turns@1"], true, false, null],
  );
  const newer = await load({ hints: false, prices: { model: { input: 1, output: 2 } } });
  assert.deepEqual(newer.warnings, []);
  const module = write("agent/set.mjs", "");
  assert.deepEqual((await load({ detectorModules: [module] })).warnings, []);
  for (const [key, [usual, least, most]] of Object.entries({
    retentionDays: [null, 1, 3_650],
    maxTasks: [null, 10, 10_000],
    maxCallsPerTask: [500, 10, 5_000],
    slowCallMs: [5_000, 0, 3_600_000],
    minTasks: [3, 1, 100],
    minTotalDurationMs: [30_000, 0, 86_400_000],
    maxPromptChars: [500, 120, 2_000],
    maxPromptRules: [3, 1, 10],
    coachHoldoutPercent: [0, 0, 50],
    timeoutMs: [5_000, 100, 60_000],
  })) {
    for (const [value, expected] of [
      [least - 1, usual],
      [least, least],
      [most, most],
      [most + 1, usual],
    ]) {
      const config = await load(key === "timeoutMs" ? { remote: { timeoutMs: value } } : { [key]: value });
      assert.deepEqual(
        [config[key], config.warnings.length],
        [expected, value === expected ? 0 : 1],
        `${key} ${value}`,
      );
    }
  }
});
