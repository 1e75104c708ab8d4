import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { packageRoot } from "../support/pi.js";

test("the demo owns up to its script, saves what it foretold, and earns a rule that reaches the model", () => {
  const options = { cwd: packageRoot, encoding: "utf8" };
  const output = execFileSync(process.execPath, ["tests/demo/run.js", "writing"], options);
  assert.match(output, /The model is scripted/);
  const foretold = Number(output.match(/ to \$([\d.]+) +Compact at/)[1]);
  const saved = Number(output.match(/so it saved \$(\d+\.\d+)/)[1]);
  assert.ok(Math.abs(saved - foretold) < 0.15 * foretold, `saved ${saved}, foretold ${foretold}`);
  assert.match(output, /capture-once: promoted \(3 tasks/);
  assert.match(output, /was sent:\nTool economy:\n- Save a slow command's output/);
});
