import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { createScratch, packageRoot } from "../support/pi.js";

const FIX = "echo 'module.exports = (a, b) => a + b' > code.cjs";

async function runSuite(t, commands) {
  const { cwd, env } = (await createScratch(t)).command({
    env: { SCRIPT: JSON.stringify(commands), MODEL: "scripted", NO_COLOR: "1" },
  });
  const vitest = [join(packageRoot, "node_modules/vitest/vitest.mjs"), "run", "--configLoader", "native"];
  const config = ["--config", join(import.meta.dirname, "vitest.config.js")];
  const { status, stdout, stderr } = spawnSync(process.execPath, [...vitest, ...config], {
    cwd,
    env,
    encoding: "utf8",
  });
  return { status, output: stdout + stderr };
}

test("the vitest suite passes an agent that tests, edits and tests", async (t) => {
  const { status, output } = await runSuite(t, ["node --test", FIX, "node --test"]);
  assert.equal(status, 0, output);
});

test("it fails one that goes over its budget, and shows the report", async (t) => {
  const slow = (filter) => `node -e 'setTimeout(() => {}, 2100)' | ${filter}`;
  const { status, output } = await runSuite(t, [FIX, slow("tail -1"), slow("head -1")]);
  assert.equal(status, 1);
  assert.match(output, /Looks avoidable[\s\S]*rerun\.refiltered[\s\S]*"name": "avoidableMs"/);
});

test("the examples' types hold under nodenext and under bundler", () => {
  const tsc = [
    join(packageRoot, "node_modules/typescript/bin/tsc"),
    "--ignoreConfig",
    "--noEmit",
    "--strict",
    "--skipLibCheck",
  ];
  const files = ["examples/ai-sdk/agent.eval.js", "tests/package/consumer/lab.ts"];
  for (const [module, resolution] of [
    ["nodenext", "nodenext"],
    ["preserve", "bundler"],
  ]) {
    const options = [
      "--allowJs",
      "--checkJs",
      "--types",
      "node",
      "--target",
      "es2024",
      "--module",
      module,
      "--moduleResolution",
      resolution,
    ];
    const { status, stdout } = spawnSync(process.execPath, [...tsc, ...options, ...files], {
      cwd: packageRoot,
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout);
  }
});
