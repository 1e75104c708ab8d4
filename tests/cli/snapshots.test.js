// What each command prints for fixed input, so that no change to it goes unseen.
// After a change that is meant, run `node --test --test-update-snapshots` on this file and read the diff.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, scratchFolder } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";
import { jsonLines } from "../support/tasks.js";

const INPUTS = {
  SAMPLE: join(packageRoot, "examples/sample"),
  SESSIONS: fixture("sessions"),
  STORED: fixture("stored/traces-v1.jsonl"),
  ENVELOPES: fixture("stored/envelopes-v1.jsonl"),
  // Three agents and three projects, with subagents, and with and without prices.
  MIXED: [join(packageRoot, "examples/sample"), ...["sessions", "agent-logs", "cases/subagent"].map(fixture)],
};

/** Of the sample's calls: two right, one wrong, one missed, one rightly left alone, and one that isn't there. */
const LABELS = [
  { callId: "tool:1798577441032:uhnpl2si97", avoidable: true },
  { callId: "tool:1798577441032:t4xo9qmv4js", avoidable: true, code: "rerun.refiltered" },
  { callId: "tool:1798577441032:m83w2hefjuq", avoidable: false, note: "The last run before the answer." },
  { callId: "tool:1798577441032:1m7nm7hxfwti", avoidable: true, note: "It was never used." },
  { callId: "tool:1798577441032:xwx8574opgh", avoidable: false },
  { callId: "no-such-call", avoidable: true },
];

/** A call's snapshots in text and in these other formats. */
const inFormats = (name, call, ...formats) => ({
  [`${name}.txt`]: call,
  ...Object.fromEntries(formats.map((format) => [`${name}.${format}`, `${call} --${format}`])),
});

const GROUPS = ["day", "week", "project", "session", "model", "agent", "command"];

const CALLS = {
  "report.txt": "report SAMPLE",
  "report.json": "report SAMPLE --json",
  "report-sessions.txt": "report SESSIONS",
  "report-stored.txt": "report STORED ENVELOPES",
  "report-stored.json": "report STORED ENVELOPES --json",
  "findings.txt": "findings SAMPLE",
  "findings.json": "findings SAMPLE --json",
  "prompt.txt": "prompt SAMPLE",
  "prompt.json": "prompt SAMPLE --json",
  "traces.jsonl": "traces SESSIONS",
  "traces-stored.jsonl": "traces STORED ENVELOPES",
  "detectors.txt": "detectors",
  "diff.txt": "diff SAMPLE --from core@1 --to core@2,shell",
  "diff.json": "diff SAMPLE --from core@1 --to core@2,shell --json",
  "compare.txt": "compare SAMPLE SESSIONS",
  "compare.json": "compare SAMPLE SESSIONS --json",
  "report.html": "report SAMPLE --html report.html",
  "compare.html": "compare SAMPLE SESSIONS --html compare.html",
  "help.txt": "--help",
  "help-report.txt": "report --help",
  "help-compare.txt": "compare --help",
  "help-detectors.txt": "detectors --help",
  "findings.csv": "findings SAMPLE --csv",
  ...inFormats("tasks", "tasks MIXED --limit 50", "json", "csv"),
  "tasks-by-cost.txt": "tasks SAMPLE --sort cost --limit 3",
  "tasks-by-avoidable.txt": "tasks SAMPLE --sort avoidable --limit 3",
  "tasks-stored.txt": "tasks STORED ENVELOPES",
  ...inFormats("show", "show c149dfa5 SAMPLE", "json"),
  "show-folded.txt": "show c149dfa5 SAMPLE --limit 3",
  "show-parent.txt": "show 419e7c74 MIXED",
  "show-stored.txt": "show b2ffe45b STORED",
  ...inFormats("score", "score SAMPLE --labels labels.jsonl", "json"),
  ...Object.assign(
    {},
    ...GROUPS.map((group) => inFormats(`by-${group}`, `report MIXED --by ${group}`, "json", "csv")),
  ),
};

for (const [name, call] of Object.entries(CALLS)) {
  test(call, (t) => {
    const { root, run, write } = scratchFolder(t);
    write("labels.jsonl", jsonLines(LABELS));
    const args = call.split(" ").flatMap((word) => INPUTS[word] ?? word);
    const { status, stdout, stderr } = run(args, { env: { COLUMNS: "80" } });
    assert.equal(status, 0, stderr);
    // A page is one line, which would make a poor diff; and a fingerprint's key dies with its process.
    const output = name.endsWith(".html")
      ? readFileSync(join(root, name), "utf8").replaceAll("><", ">\n<")
      : stdout.replaceAll(/h1:[0-9a-f]{64}/g, "h1:…");
    t.assert.fileSnapshot(output, join(packageRoot, "tests/snapshots", name), { serializers: [String] });
  });
}
