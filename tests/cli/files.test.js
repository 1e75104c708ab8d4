// Files as people save them, and as accidents leave them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, closeSync, openSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { CLI, fixture, scratchFolder } from "../support/cli.js";
import { createScratch, parseJsonLines, runPi } from "../support/pi.js";
import { Script } from "../support/session-script.js";
import { jsonLines, recordTask, rootSearch, shell, thawed } from "../support/tasks.js";

const session = () => new Script().user().bash("find /", 10).bash("make", 20).answer();
const reversedKeys = (_key, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
const eachLine = (change) => (text) =>
  parseJsonLines(text)
    .map((record) => `${change(record)}\n`)
    .join("");

const SAVED_FORMS = {
  "byte order mark": (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "blank lines": (text) => `\n \n${text.replaceAll("\n", "\n\t\n")}`,
  "no last newline": (text) => text.trimEnd(),
  "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  spaces: eachLine((record) => ` ${JSON.stringify(record, null, 1).replaceAll("\n", "")} `),
  "other key order": eachLine((record) => JSON.stringify(record, reversedKeys)),
  "escaped keys": (text) => text.replaceAll('"type"', '"\\u0074ype"').replaceAll('"mode"', '"\\u006dode"'),
  "a repeated key": (text) => text.replaceAll(/^\{/gm, '{"mode":1,"slowCallMs":null,"type":1,'),
  "integers as floats": (text) => text.replaceAll(/(Ms":\d+)(?=[,}])/g, "$1.0"),
};

for (const [kind, clean] of [
  ["a session", readFileSync(fixture("sessions/codemode-mcp.jsonl"), "utf8")],
  ["a trace file", jsonLines([rootSearch(7), recordTask([shell("make")])])],
]) {
  test(`${kind} gives the same report however it was saved, under any name`, (t) => {
    const folder = scratchFolder(t);
    const report = (name, content) => folder.run(["report", "--json", folder.write(name, content)]);
    const expected = report("clean.jsonl", clean);
    assert.ok(JSON.parse(expected.stdout).taskCount > 1);
    for (const [form, save] of Object.entries(SAVED_FORMS))
      assert.deepEqual(report(`mes données/${form}.txt`, save(clean)), expected, form);
  });
}

test("the config gives the same result however it was saved", (t) => {
  const folder = scratchFolder(t);
  const file = folder.write("a.jsonl", new Script().user().bash("rg a", 10, { text: "" }).text());
  for (const [form, save] of Object.entries(SAVED_FORMS)) {
    folder.write("réglages de Pi/tooltime.json", save('{"mode":"coach","slowCallMs":10}\n'));
    const { findings } = folder.json(["report", file], { env: { PI_CODING_AGENT_DIR: "~/réglages de Pi" } });
    assert.deepEqual(
      findings.map(({ code }) => code),
      ["search.slow-empty"],
      form,
    );
  }
});

test("a config that can't be used is named with its cause, and the report goes on", (t) => {
  const folder = scratchFolder(t);
  const file = folder.write("a.jsonl", session().text());
  for (const [content, cause] of [
    ["{\n// a comment\n}", /is not valid JSON: .*line 2/],
    ["[]", /must hold a JSON object/],
    ["[".repeat(100_000), /is not valid JSON: recursion limit/],
    [`{${" ".repeat(1 << 20)}}`, /is larger than 1 MiB/],
    ['{"slowCallMs": "10"}', /slowCallMs must be a whole number from 0 to 3,600,000/],
  ]) {
    folder.write(".pi/agent/tooltime.json", content);
    const { status, stderr } = folder.run(["report", file]);
    assert.equal(status, 0);
    assert.match(stderr, new RegExp(`tooltime.json: ${cause.source}`));
  }
});

test("a line of whole JSON records is read, and any other is skipped whole and counted", (t) => {
  const folder = scratchFolder(t);
  const lines = session().text().split("\n");
  const [header, , ask] = lines;
  const reportWith = (line) => {
    const file = folder.write("a.jsonl", lines.with(2, line).join("\n"));
    const { stdout, stderr } = folder.run(["report", "--json", file]);
    const { callCount, skippedLineCount } = JSON.parse(stdout);
    return { callCount, skippedLineCount, stderr: stderr.replace(file, "FILE") };
  };
  const extra = (json) => ask.replace("{", `{"extra":${json},`);
  const deep = "[".repeat(100_000) + "]".repeat(100_000);
  for (const line of [
    ask.replace("find /", "find / \\ud83d"),
    ask.replace("find /", "\\udc00\\\\ud83d \\ud83d\\ude00"),
    extra(deep),
    extra("1e999"),
    ask.replace('"command"', `"deep":${deep},"command"`),
    `${header}\n${ask}`,
    header + ask,
  ]) {
    assert.deepEqual(reportWith(line), { callCount: 2, skippedLineCount: 0, stderr: "" }, line.slice(0, 200));
  }
  const stderr = "pi-tooltime: FILE: skipped 1 damaged line, first at line 3 (not one whole JSON record)\n";
  for (const line of [
    ask + ask.slice(0, -9),
    ask.slice(0, -9),
    ask.replace("find", "\\x"),
    extra('"\\q"'),
    extra('"\t"'),
    extra("01"),
    "\0\0\0",
    "[1]",
  ]) {
    assert.deepEqual(reportWith(line), { callCount: 1, skippedLineCount: 1, stderr }, line);
  }
});

test("a giant line is passed over in bounded memory, and the scan goes on", (t) => {
  const folder = scratchFolder(t);
  const [header, ...rest] = session().text().split("\n");
  const file = folder.write("a.jsonl", `${header}\n{"type":"custom","data":"`);
  for (let count = 0; count < 20; count++) appendFileSync(file, Buffer.alloc(20 << 20, "x"));
  appendFileSync(file, `"}\n${rest.join("\n")}`);

  const tellPeak =
    'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
  const { stdout, stderr } = spawnSync(
    process.execPath,
    ["--import", tellPeak, CLI, "report", "--json", file],
    { env: folder.env, encoding: "utf8" },
  );
  const [warning, peakKb] = stderr.split("\n");
  assert.match(warning, /skipped 1 damaged line, first at line 2 \(longer than 32 MiB\)/);
  assert.equal(JSON.parse(stdout).callCount, 2);
  assert.ok(Number(peakKb) < 150_000, peakKb);
});

test("a trace that overshoots its task by 1 ms opens; by 2 ms it is rejected and named", (t) => {
  const folder = scratchFolder(t);
  const overshooting = (ms) => {
    const trace = thawed(recordTask([shell("make", 100)]));
    trace.calls[0].startOffsetMs = ms;
    return trace;
  };
  const { stdout, stderr } = folder.run([
    "report",
    "--json",
    folder.write("a.jsonl", jsonLines([1, 2].map(overshooting))),
  ]);
  const { taskCount, rejectedTraceCount } = JSON.parse(stdout);
  assert.deepEqual([taskCount, rejectedTraceCount], [1, 1]);
  assert.match(stderr, /a\.jsonl: rejected 1 trace, first at line 2 \(inconsistent-trace\)/);
});

test("files have no limit of 100,000 traces", (t) => {
  const folder = scratchFolder(t);
  const trace = recordTask([]);
  const traces = Array.from({ length: 100_001 }, (_, serial) => ({ ...trace, taskId: `task-${serial}` }));
  assert.equal(folder.json(["report", folder.write("a.jsonl", jsonLines(traces))]).taskCount, 100_001);
});

test("a file that is missing, empty or of no known kind is named", (t) => {
  const folder = scratchFolder(t);
  const bad = [
    "missing.jsonl",
    folder.write("empty.jsonl", ""),
    folder.write("\x1b[2J.jsonl", JSON.stringify([rootSearch(1)], null, 2)),
  ];
  const { status, stdout, stderr } = folder.run(["report", ...bad]);
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(
    stderr,
    /missing\.jsonl: No such file.*\n.*empty\.jsonl: is empty\n.*\\u001b\[2J\.jsonl: is not a log of Pi/,
  );
  assert.equal(folder.json(["report", ...bad, folder.write("good.jsonl", session().text())]).taskCount, 1);
});

test("OpenClaw's renamed files and the output of JSON mode are read, and debug copies are not", (t) => {
  const folder = scratchFolder(t);
  for (const [name, taskCount] of Object.entries({
    archived: 3,
    "json-mode-events.jsonl": 1,
    "subagent-artifacts": 1,
  })) {
    const { stdout, stderr } = folder.run(["report", "--json", fixture(`cases/${name}`)]);
    assert.deepEqual([JSON.parse(stdout).taskCount, stderr], [taskCount, ""], name);
  }
});

test("a compressed log is read as a file and in a folder, and named with its remedy when it is piped", (t) => {
  const folder = scratchFolder(t);
  const packed = gzipSync(session().text());
  const plain = folder.json(["report", folder.write("a.jsonl", session().text())]);
  for (const path of [folder.write("logs/a.jsonl.gz", packed), "logs"])
    assert.deepEqual(folder.json(["report", path]), plain);
  const { status, stderr } = folder.run(["report", "-"], { input: packed });
  assert.equal(status, 1);
  assert.match(stderr, /standard input: is compressed with gzip.* gzip -dc FILE \| pi-tooltime report -/);
});

test("Pi's HTML export is named with its remedy", async (t) => {
  const scratch = await createScratch(t);
  const page = join(scratch.root, "session.html");
  await runPi(scratch, { args: ["--export", fixture("sessions/basic.jsonl"), page] });
  const { status, stderr } = scratchFolder(t).run(["report", page]);
  assert.equal(status, 1);
  assert.match(stderr, /session\.html: is Pi's HTML export\. Give the session's \.jsonl file/);
});

test("input that is piped without - is named, and never waited for", (t) => {
  const folder = scratchFolder(t);
  const file = folder.write("a.jsonl", session().text());
  const told = (script) =>
    spawnSync("sh", ["-c", script, process.execPath, CLI, file], { env: folder.env, encoding: "utf8" })
      .stderr;
  const hint = /Standard input was not read\. To read what is piped in, give - as the PATH\./;
  assert.match(told('cat "$2" | "$0" "$1" report'), hint);
  assert.match(told('"$0" "$1" traces < "$2"'), hint);
  assert.match(told('mkfifo "$2.pipe"; "$0" "$1" report 0<> "$2.pipe"'), hint);
  for (const script of ['"$0" "$1" report', '"$0" "$1" report < /dev/null', 'cat "$2" | "$0" "$1" report -'])
    assert.doesNotMatch(told(script), hint, script);
});

test("traces can write into the folder that it reads, and then no task counts twice", (t) => {
  const folder = scratchFolder(t);
  const script = new Script();
  for (let count = 0; count < 2_000; count++) script.wait(9).user().bash("make", 10).answer();
  folder.write("logs/a.jsonl", script.text());
  const all = folder.write("logs/all.jsonl", "");
  const append = (path) => {
    const output = openSync(all, "a");
    const { status, stderr } = folder.run(["traces", path], { stdio: ["ignore", output, "pipe"] });
    closeSync(output);
    return [status, stderr, parseJsonLines(readFileSync(all, "utf8")).length];
  };
  assert.deepEqual(append("logs"), [0, "", 2_000]);
  assert.deepEqual(append("logs"), [0, "", 4_000]);
  assert.deepEqual(append(all), [0, "", 6_000]);
  assert.equal(folder.json(["report", "logs"]).taskCount, 2_000);
});

test("copies of a trace file count once, but each of compare's cohorts has its own", (t) => {
  const folder = scratchFolder(t);
  const traces = jsonLines([rootSearch(7), recordTask([shell("make")])]);
  const files = ["a.jsonl", "b.jsonl"].map((name) => folder.write(name, traces));
  assert.equal(folder.json(["report", ...files]).taskCount, 2);
  const { baselineCount, candidateCount } = folder.json(["compare", ...files]);
  assert.deepEqual([baselineCount, candidateCount], [2, 2]);
});

test("a replayed task yields to its live trace, piped or not, except in diff", (t) => {
  const folder = scratchFolder(t);
  const live = jsonLines([recordTask([shell("make", 25)])]);
  const log = folder.write("session.jsonl", session().text());
  const [imported, stored] = [folder.run(["traces", log]).stdout, folder.write("stored.jsonl", live)];
  for (const [paths, input] of [
    [[log, stored], ""],
    [[log, "-"], live],
    [["-", stored], imported],
  ]) {
    const { taskCount, toolWallMs } = folder.json(["report", ...paths], { input });
    assert.deepEqual([taskCount, toolWallMs], [1, 25]);
  }
  assert.equal(folder.json(["report", "-"], { input: imported + live }).taskCount, 1);
  assert.equal(folder.json(["diff", "--from", "core@1", "--to", "core@2", log, stored]).taskCount, 1);
});

test("--since goes by what a log says, whatever its file's time, and old logs alone are no error", (t) => {
  const folder = scratchFolder(t);
  folder.write("logs/old.jsonl", new Script({ at: Date.parse("2020-01-01") }).user().answer().text());
  assert.equal(folder.json(["report", "logs", "--since", "2d"]).taskCount, 0);
  const recent = new Script({ id: "recent", at: Date.now() }).user().answer();
  utimesSync(folder.write("logs/recent.jsonl", recent.text()), 0, 0);
  assert.equal(folder.json(["report", "logs", "--since", "2d"]).taskCount, 1);
});
