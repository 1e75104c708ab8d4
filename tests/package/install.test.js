// The package as users get it: from a tarball, from git, and through `pi install`.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, globSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { startPi, tooltimeScratch } from "../extension/support.js";
import { fixture, scratchFolder } from "../support/cli.js";
import { packageRoot, runPi } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import {
  assertRecords,
  assertWorksIn,
  needsSh,
  newProject,
  noRust,
  PROGRAM,
  run,
  serveGit,
} from "./support.js";

const NPM_INSTALL = ["install", "--no-audit", "--no-fund", "--prefer-offline"];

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

test("from git", needsSh, async (t) => {
  const folder = scratchFolder(t);
  const repository = join(folder.root, "owner/pi-tooltime.git");
  const sources = run(
    "git",
    ["ls-files", "-z", "--cached", "--others", "--exclude-standard"],
    packageRoot,
  ).split("\0");
  for (const path of sources.filter((path) => path && existsSync(join(packageRoot, path))))
    cpSync(join(packageRoot, path), join(repository, path));
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "Release"], ["tag", "v1.1.0"]])
    run("git", args, repository);

  // Real builds from source, but unoptimised and sharing their dependencies, to keep the test short.
  const env = {
    ...process.env,
    CARGO_TARGET_DIR: join(folder.root, "target"),
    CARGO_PROFILE_RELEASE_OPT_LEVEL: "0",
    CARGO_PROFILE_RELEASE_LTO: "off",
    CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "16",
  };
  // For when the home is a scratch one.
  const tools = {
    CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    npm_config_userconfig: process.env.npm_config_userconfig ?? join(homedir(), ".npmrc"),
  };

  await t.test("npm builds and installs a pinned tag", () => {
    const project = newProject(folder, "project");
    run("npm", [...NPM_INSTALL, `git+file://${repository}#v1.1.0`], project, env);
    assertWorksIn(project);
  });

  await t.test("Pi builds and installs it, with no devDependencies", async (t) => {
    const url = await serveGit(t, folder.root, "owner/pi-tooltime.git");
    const scratch = await tooltimeScratch(t);
    const { code, stderr } = await runPi(scratch, {
      args: ["install", `git:${url}@v1.1.0`],
      env: { ...env, ...tools, ...scratch.command().env },
    });
    assert.equal(code, 0, stderr);
    assert.equal(globSync(join(scratch.agentDir, "git/**/lib/*.node")).length, 1);
    assert.deepEqual(globSync(join(scratch.agentDir, "git/**/node_modules/typescript")), []);
    await assertRecords(scratch);
  });

  await t.test(
    "npm start in a fresh clone reports on the sample, and then on the user's own sessions",
    () => {
      const start = (...args) =>
        spawnSync("npm", ["start", "--silent", "--", ...args], {
          cwd: repository,
          env: { ...env, ...tools, HOME: folder.root, PI_CODING_AGENT_DIR: "" },
          encoding: "utf8",
        });
      const first = start();
      assert.equal(first.status, 0, first.stderr);
      assert.match(first.stdout, /no Pi sessions yet[\s\S]*scripted model[\s\S]*Looks avoidable/);
      folder.write(".pi/agent/sessions/a/a.jsonl", readFileSync(fixture("sessions/basic.jsonl")));
      assert.match(start().stdout, /^Tooltime report: all Pi sessions\n3 tasks/);
      assert.equal(start("--version").stdout, "1.1.0\n");
    },
  );
});
