// Files as people save them, and as accidents leave them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { CLI, fixture, scratchFolder } from "../support/cli.js";
import { parseJsonLines } from "../support/pi.js";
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

test("a line that JSON.parse takes is read, and one that it rejects is skipped whole and counted", (t) => {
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
  ]) {
    assert.deepEqual(reportWith(line), { callCount: 2, skippedLineCount: 0, stderr: "" }, line.slice(0, 200));
  }
  const stderr = "pi-tooltime: FILE: skipped 1 damaged line, first at line 3 (not one whole JSON record)\n";
  for (const line of [
    ask + ask,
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
    /missing\.jsonl: No such file.*\n.*empty\.jsonl: is empty\n.*\\u001b\[2J\.jsonl: is not a Pi session/,
  );
  assert.equal(folder.json(["report", ...bad, folder.write("good.jsonl", session().text())]).taskCount, 1);
});
