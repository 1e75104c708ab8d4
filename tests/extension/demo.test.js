import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { packageRoot } from "../support/pi.js";

test("the demo owns up to its script, shows the report, and earns a rule that reaches the model", () => {
  const output = execFileSync(process.execPath, ["examples/demo/run.js"], {
    cwd: packageRoot,
    encoding: "utf8",
  });
  assert.match(output, /The model is scripted/);
  assert.match(output, /rerun\.refiltered[\s\S]*capture-once: promoted \(3 tasks/);
  assert.match(output, /were you given\?\nTool economy:\n- Save a slow command's output/);
});
