// What each command prints for fixed input, so that no change to it goes unseen.
// After a change that is meant, run `node --test --test-update-snapshots` on this file and read the diff.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, scratchFolder } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";

const INPUTS = {
  SAMPLE: join(packageRoot, "examples/sample"),
  SESSIONS: fixture("sessions"),
  STORED: fixture("stored/traces-v1.jsonl"),
  ENVELOPES: fixture("stored/envelopes-v1.jsonl"),
};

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
};

for (const [name, call] of Object.entries(CALLS)) {
  test(call, (t) => {
    const { root, run } = scratchFolder(t);
    const args = call.split(" ").map((word) => INPUTS[word] ?? word);
    const { stdout } = run(args, { env: { COLUMNS: "80" } });
    // A page is one line, which would make a poor diff; and a fingerprint's key dies with its process.
    const output = name.endsWith(".html")
      ? readFileSync(join(root, name), "utf8").replaceAll("><", ">\n<")
      : stdout.replaceAll(/h1:[0-9a-f]{64}/g, "h1:…");
    t.assert.fileSnapshot(output, join(packageRoot, "tests/snapshots", name), { serializers: [String] });
  });
}
