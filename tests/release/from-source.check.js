// The installs that compile this tree's sources. They need no release, but take minutes.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, globSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { version } from "../../lib/version.js";
import { tooltimeScratch } from "../extension/support.js";
import {
  assertRecords,
  assertWorksIn,
  NPM_INSTALL,
  needsSh,
  newProject,
  run,
  serveGit,
} from "../package/support.js";
import { fixture, scratchFolder } from "../support/cli.js";
import { packageRoot, runPi } from "../support/pi.js";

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
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "Release"], ["tag", `v${version}`]])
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
    run("npm", [...NPM_INSTALL, `git+file://${repository}#v${version}`], project, env);
    assertWorksIn(project);
  });

  await t.test("Pi builds and installs it, with no devDependencies", async (t) => {
    const url = await serveGit(t, folder.root, "owner/pi-tooltime.git");
    const scratch = await tooltimeScratch(t);
    const { code, stderr } = await runPi(scratch, {
      args: ["install", `git:${url}@v${version}`],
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
      assert.match(first.stdout, /no Pi sessions yet[\s\S]*scripted model[\s\S]*Findings and overheads/);
      folder.write(".pi/agent/sessions/a/a.jsonl", readFileSync(fixture("sessions/basic.jsonl")));
      assert.match(start().stdout, /^Tooltime report: all Pi sessions\n3 tasks/);
      assert.equal(start("--version").stdout, `${version}\n`);
    },
  );
});
