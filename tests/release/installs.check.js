// Every way to install a release, with a cargo on PATH that fails.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { globSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, test } from "node:test";
import { addonName, packageRoot } from "../../lib/addon-file.js";
import { cache } from "../../scripts/release/folders.js";
import { tooltimeScratch } from "../extension/support.js";
import { assertRecords, assertWorksIn, newProject, noRust, run, serveGit } from "../package/support.js";
import { scratchFolder } from "../support/cli.js";
import { runPi } from "../support/pi.js";
import { bunProgram, npmProgram, pnpmProgram } from "./runtimes.js";
import { branchRepository, tarball, unpack } from "./support.js";

const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "linux-x64-musl", "win32-x64"];
const MANAGERS = { npm: npmProgram, pnpm: pnpmProgram, Bun: bunProgram };
const QUIET = {
  CI: "true",
  DO_NOT_TRACK: "1",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};

/** A scratch Pi whose packages this manager installs. */
async function piWith(t, manager) {
  const npmCommand = [MANAGERS[manager]()];
  const scratch = await tooltimeScratch(t, undefined, { settings: { npmCommand } });
  const pi = async (...args) => {
    const { code, stdout, stderr } = await runPi(scratch, { args, env: { ...QUIET, PATH: noRust.PATH } });
    assert.equal(code, 0, stdout + stderr);
  };
  return { scratch, pi };
}

/** A repository as it is once published: sources on `main`, and the release on its own branch. */
async function publish(t) {
  const { root } = scratchFolder(t);
  const repository = join(root, "owner/pi-tooltime.git");
  const git = (...args) =>
    run("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], repository).trim();
  run("git", ["init", "--bare", "--initial-branch=main", repository]);
  git("branch", "main", git("commit-tree", "-m", "Sources", git("write-tree")));
  run("git", ["push", "--force", repository, "release"], branchRepository);
  return { git, url: await serveGit(t, root, "owner/pi-tooltime.git") };
}

test("the tarball has six addons and no install script, and the branch is the same tree in one commit", (t) => {
  const root = unpack(t);
  const addons = globSync(join(root, "**/*.node")).map((file) => basename(file));
  assert.deepEqual(addons.sort(), PLATFORMS.map(addonName).sort());
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  assert.deepEqual(Object.keys(manifest.scripts), ["build", "start", "docs", "new-detector"]);
  assert.deepEqual([manifest.dependencies, manifest.devDependencies], [undefined, undefined]);

  const git = (...args) => run("git", [`--git-dir=${branchRepository}`, "--work-tree=.", ...args], root);
  assert.equal(git("status", "--porcelain", "--ignored"), "");
  assert.equal(git("rev-list", "--count", "release"), "1\n");
});

for (const [manager, program] of Object.entries(MANAGERS)) {
  describe(manager, () => {
    test("it adds the tarball to a project", (t) => {
      const folder = scratchFolder(t);
      const project = newProject(folder, "my project");
      run(program(), ["add", tarball], project, { ...QUIET, PATH: noRust.PATH, HOME: folder.root });
      assertWorksIn(project);
    });

    test("Pi installs the tarball with it, and records a task", async (t) => {
      const { scratch, pi } = await piWith(t, manager);
      await pi("install", `npm:pi-tooltime@file:${tarball}`);
      await assertRecords(scratch);
    });

    test("Pi installs the release branch with it, and records a task", async (t) => {
      const { url } = await publish(t);
      const { scratch, pi } = await piWith(t, manager);
      await pi("install", `git:${url}@release`);
      await assertRecords(scratch);
    });
  });
}

test("the command runs after a global install, and through npx in a project", (t) => {
  const folder = scratchFolder(t);
  const [prefix, project] = [join(folder.root, "global"), newProject(folder, "project")];
  const env = { ...QUIET, PATH: noRust.PATH, HOME: folder.root };
  const report = ["report", join(packageRoot, "examples/sample")];

  run(npmProgram(), ["install", "--global", "--prefix", prefix, tarball], folder.root, env);
  assert.match(run(join(prefix, "bin/pi-tooltime"), report, folder.root, env), /12 tasks/);

  run(npmProgram(), ["add", tarball], project, env);
  const npx = join(cache, "npm/bin/npx-cli.js");
  assert.match(run("node", [npx, "--no", "--", "pi-tooltime", ...report], project, env), /12 tasks/);
});

test("a tarball from another path replaces the first, and Pi removes it", async (t) => {
  const { scratch, pi } = await piWith(t, "npm");
  const sources = () => JSON.parse(readFileSync(join(scratch.agentDir, "settings.json"), "utf8")).packages;
  const next = `npm:pi-tooltime@file:${scratch.write("my downloads/next.tgz", readFileSync(tarball))}`;
  await pi("install", `npm:pi-tooltime@file:${tarball}`);
  await pi("install", next);
  assert.deepEqual(sources(), [next]);
  await assertRecords(scratch);
  await pi("remove", next);
  assert.deepEqual([sources(), globSync(join(scratch.agentDir, "**/*.node"))], [[], []]);
});

test("Pi installs the unpacked tarball, and records a task", async (t) => {
  const { scratch, pi } = await piWith(t, "npm");
  await pi("install", unpack(t));
  await assertRecords(scratch);
});

test("installing the branch again follows a forced push", async (t) => {
  const { git, url } = await publish(t);
  const { scratch, pi } = await piWith(t, "npm");
  await pi("install", `git:${url}@release`);
  const next = git("commit-tree", "-m", "The next release", "release^{tree}");
  git("branch", "--force", "release", next);
  await pi("install", `git:${url}@release`);
  const [clone] = globSync(join(scratch.agentDir, "git/*/owner/pi-tooltime"));
  assert.equal(run("git", ["rev-parse", "HEAD"], clone).trim(), next);
  await assertRecords(scratch);
});

test("with no addon for the platform, the message's own steps build one in the unpacked package", (t) => {
  const root = unpack(t);
  for (const addon of globSync(join(root, "lib/*.node"))) rmSync(addon);
  const report = () =>
    spawnSync(process.execPath, ["lib/cli/main.js", "report", "examples/sample"], {
      cwd: root,
      encoding: "utf8",
    });
  const [, command, folder] = report().stderr.match(/run `(.*)` in (.*) to build it from source/);

  // It is unoptimised and reuses compiled dependencies, to keep this short.
  run("sh", ["-c", command], folder, {
    ...process.env,
    CARGO_TARGET_DIR: join(cache, "from-source"),
    CARGO_PROFILE_RELEASE_OPT_LEVEL: "0",
    CARGO_PROFILE_RELEASE_LTO: "off",
    CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "16",
  });
  assert.match(report().stdout, /\d+ tasks/);
});
