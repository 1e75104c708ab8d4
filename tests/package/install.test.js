// The package as users get it: from a tarball, and through `pi install`.
// The installs that compile it are in tests/release/from-source.check.js.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startPi, tooltimeScratch } from "../extension/support.js";
import { scratchFolder } from "../support/cli.js";
import { packageRoot, runPi } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import {
  assertRecords,
  assertWorksIn,
  NPM_INSTALL,
  needsSh,
  newProject,
  noRust,
  PROGRAM,
  run,
} from "./support.js";

test("from a tarball", needsSh, async (t) => {
  const folder = scratchFolder(t);
  const [{ filename, files }] = JSON.parse(
    run("npm", ["pack", "--json", "--ignore-scripts", "--pack-destination", folder.root], packageRoot),
  );
  const project = newProject(folder, "my project");
  const installed = join(project, "node_modules/pi-tooltime");

  await t.test("it installs and works with no Rust and no Pi", () => {
    assert.deepEqual(
      files.filter(({ path }) => /(^|\/)target\/|^tests\//.test(path)),
      [],
    );
    assert.ok(files.some(({ path }) => path === "CHANGELOG.md"));
    run("npm", [...NPM_INSTALL, join(folder.root, filename)], project, noRust);
    assertWorksIn(project);
  });

  await t.test("Pi installs it from a local path", async (t) => {
    const scratch = await tooltimeScratch(t);
    assert.equal((await runPi(scratch, { args: ["install", installed] })).code, 0);
    await assertRecords(scratch);
  });

  await t.test("a build with a broken cargo keeps the addon that is there", () => {
    const { status, stderr } = spawnSync("npm", ["run", "build"], {
      cwd: installed,
      env: noRust,
      encoding: "utf8",
    });
    assert.equal(status, 0, stderr);
    assert.match(stderr, /no working cargo/);
    assertWorksIn(project);
  });

  await t.test("with no addon either, each way in says what to install, and Pi carries on", async (t) => {
    for (const addon of globSync(join(installed, "lib/*.node"))) rmSync(addon);
    for (const args of [
      ["--input-type=module", "-e", PROGRAM],
      [join(installed, "lib/cli/main.js"), "report"],
      [join(installed, "scripts/build.js"), "--install"],
    ]) {
      const { status, stderr } = spawnSync(process.execPath, args, {
        cwd: project,
        env: noRust,
        encoding: "utf8",
      });
      assert.equal(status, 1);
      assert.match(stderr, /Install Rust .*rustup\.rs/);
    }
    const pi = await startPi(await tooltimeScratch(t), { extensions: [installed] });
    await pi.task([bash("true")]);
    await pi.send({ type: "new_session" });
    await pi.task();
    assert.equal((await pi.send({ type: "get_last_assistant_text" })).data.text, "Done");
    assert.match(pi.notices(), /^Tooltime is not recording\. .*Install Rust [^\n]*$/);
  });
});
