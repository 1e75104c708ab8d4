// What `--html` writes, and where it won't.

import assert from "node:assert/strict";
import { closeSync, globSync, linkSync, mkdirSync, openSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cohort, createFolder, SLOW, sample } from "../compare/support.js";
import { scratchFolder } from "../support/cli.js";
import { parseJsonLines } from "../support/pi.js";
import { Script } from "../support/session-script.js";
import { runs } from "./support.js";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test("the terminal result is still printed, as text or JSON", (t) => {
  const { root, tooltime } = createFolder(t);
  for (const call of [
    ["report", sample],
    ["report", sample, "--json"],
    ["compare", sample, sample],
  ]) {
    const { status, stdout } = tooltime([...call, "--html", "page.html"]);
    assert.deepEqual([status, stdout], [0, tooltime(call).stdout]);
    assert.match(
      readFileSync(join(root, "page.html"), "utf8"),
      new RegExp(`<title>Tooltime ${call[0].slice(0, 6)}`),
    );
  }
});

test("no prompt, command, path or id is in a page", (t) => {
  const { root, tooltime } = createFolder(t);
  const traces = parseJsonLines(tooltime(["traces", sample]).stdout);
  const secrets = [
    ...traces.flatMap(({ taskId, sessionId }) => [taskId, sessionId]),
    ...["h1:", "/home/dev", "invoices", "money.js", "grep FAIL", "npm run dev", "discounts", root, sample],
  ];
  const part = globSync(join(sample, "r*.jsonl"))
    .map((file) => readFileSync(file, "utf8"))
    .join("");
  assert.match(
    tooltime(["compare", sample, "-", "--html", "compare.html"], { input: part }).stdout,
    /Unmatched: /,
  );
  tooltime(["report", sample, "--html", "report.html"]);
  for (const name of ["report.html", "compare.html"]) {
    const page = readFileSync(join(root, name), "utf8").replaceAll("<wbr>", "");
    assert.match(page, /npm test/);
    assert.deepEqual(
      secrets.filter((secret) => page.includes(secret)),
      [],
    );
  }
});

test("a case's id is in a page only with --with-commands", (t) => {
  const { root, write, tooltime } = createFolder(t);
  const file = write("cases.jsonl", cohort(SLOW, { caseId: "billing-refund" }));
  for (const flags of [[], ["--with-commands"]]) {
    assert.equal(tooltime(["compare", file, file, "--html", "page.html", ...flags]).status, 0);
    const page = readFileSync(join(root, "page.html"), "utf8");
    assert.deepEqual(
      ["billing-refund", "cases.jsonl"].map((it) => page.includes(it)),
      Array(2).fill(flags.length > 0),
    );
  }
});

test("20,000 tasks stay under 2 MB, and the page says what it left out", (t) => {
  const { root, write, run } = scratchFolder(t);
  const script = new Script();
  for (let task = 0; task < 20_000; task++) {
    script.wait(3_600_000).user("<".repeat(200));
    // Every fortieth task is long, and full of findings and of text that grows when it is escaped.
    const callCount = task === 0 ? 1_000 : task % 40 === 0 ? 30 : 0;
    for (let call = 0; call < callCount; call++) {
      runs(script, call % 9 === 1 ? `find / -name ${call}` : `ls '${"&".repeat(200)}'`, 30_000);
    }
    script.answer({ ms: 1_000 });
  }
  const file = write("many.jsonl", script.text());
  for (const call of [
    ["report", file],
    ["compare", file, file, "--with-commands"],
  ]) {
    assert.equal(run([...call, "--html", "page.html"]).status, 0);
    const page = readFileSync(join(root, "page.html"), "utf8");
    assert.ok(Buffer.byteLength(page) < 2_000_000);
    const number = (pattern) => [...page.matchAll(pattern)].map(([, it]) => Number(it.replace(",", "")));
    const leftOut = number(/Left out: ([\d,]+) tasks of 20,000/g);
    const listedCount = page.split('<details class="task"').length - 1;
    assert.equal(sum(leftOut) + listedCount, 20_000 * leftOut.length);
    assert.match(page, /Left out: [\d,]+ of [\d,]+, for lack of room/);

    const [longest] = page.match(/<ol class="steps">.*?<\/ol>/s);
    const skipped = [...longest.matchAll(/([\d,]+) steps? left out/g)].map(([, it]) =>
      Number(it.replace(",", "")),
    );
    assert.equal(sum(skipped) + longest.split("<time>").length - 1, 2_001);
  }
});

test("days are local", (t) => {
  const { root, write, tooltime } = createFolder(t);
  const file = write("late.jsonl", cohort([500], { at: "2026-03-01T23:30:00Z" }));
  for (const [TZ, day] of [
    ["UTC", "2026-03-01"],
    ["JST-9", "2026-03-02"],
  ]) {
    tooltime(["report", file, "--html", "page.html"], { env: { TZ } });
    assert.deepEqual(
      new Set(readFileSync(join(root, "page.html"), "utf8").match(/2026-\d\d-\d\d/g)),
      new Set([day]),
    );
  }
});

test("an input or a .jsonl file is never overwritten", (t) => {
  const { root, write, tooltime } = createFolder(t);
  mkdirSync(join(root, "folder"));
  const files = ["traces.txt", "folder/a.jsonl", "other.jsonl"].map((name) =>
    join(root, write(name, cohort(SLOW))),
  );
  const contents = () => files.map((file) => readFileSync(file, "utf8"));
  const before = contents();
  linkSync(files[1], join(root, "twin.html"));
  symlinkSync(files[2], join(root, "link.html"));
  const stdin = openSync(files[0]);
  t.after(() => closeSync(stdin));

  for (const [args, message] of [
    [["report", "traces.txt", "--html", "./traces.txt"], /one of the inputs/],
    [["report", "-", "--html", "traces.txt"], /one of the inputs/],
    [["compare", "traces.txt", "folder", "--html", "twin.html"], /one of the inputs/],
    [["report", "--html", "other.jsonl", "folder"], /\.jsonl is for sessions/],
    [["report", "folder", "--html", "new.JSONL"], /\.jsonl is for sessions/],
    [["report", "folder", "--html", "link.html"], /\.jsonl is for sessions/],
  ]) {
    const { status, stderr } = tooltime(args, { stdio: [stdin] });
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
  assert.deepEqual(contents(), before);
});

test("a file that can't be written is a clear error", (t) => {
  const { tooltime } = createFolder(t);
  for (const [args, message] of [
    [["report", "--html", "missing/page.html"], /Can't write the page to missing\/page\.html: No such file/],
    [["report", "--html", "."], /Can't write the page to \.: Is a directory/],
    [["report", "--html", "-"], /needs the name of a file/],
    [["findings", "--html", "page.html"], /doesn't take --html/],
  ]) {
    const { status, stderr } = tooltime([...args, sample]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
