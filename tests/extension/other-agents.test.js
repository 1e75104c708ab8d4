// Pi's extension beside the logs of other agents.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fixture } from "../support/cli.js";
import { Script } from "../support/session-script.js";
import { startPi, tooltimeScratch } from "./support.js";

test("import takes only Pi's sessions, whatever else is in their folder", async (t) => {
  const scratch = await tooltimeScratch(t);
  const at = Date.now() - 2 * 86_400_000;
  scratch.write("agent/sessions/a/pi.jsonl", new Script({ cwd: scratch.project, at }).user().answer().text());
  for (const name of ["claude-main", "codex-direct"]) {
    const log = readFileSync(fixture(`agent-logs/${name}.jsonl`), "utf8")
      .replaceAll("/work/project", JSON.stringify(scratch.project).slice(1, -1))
      .replaceAll("2026-12-26", new Date(at).toISOString().slice(0, 10));
    scratch.write(`agent/sessions/a/${name}.jsonl`, log);
  }
  const pi = await startPi(scratch);
  assert.match(await pi.tooltime("import"), /Imported 1 task\./);
});
