// What the tests of an installed package share.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { startPi } from "../extension/support.js";
import { fixture, scratchFolder } from "../support/cli.js";
import { waitUntil } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";

export const PROGRAM = `import { analyzeTraces, createTaskRecorder } from "pi-tooltime";
console.log(analyzeTraces([createTaskRecorder({ sessionId: "s" }).finish()]).taskCount);`;

export const NPM_INSTALL = ["install", "--no-audit", "--no-fund", "--prefer-offline"];

export const run = (program, args, cwd, env) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

/** The options of a test that needs `noRust`. */
export const needsSh = {
  skip: process.platform === "win32" && "Its PATH is made of links and a shell script.",
};

/** A PATH with only what an install needs. Its cargo fails, as rustup's does when it has no toolchain. */
function pathWithoutRust() {
  const bin = scratchFolder({ after });
  for (const name of ["node", "npm", "sh", "git", "tar", "gzip"])
    symlinkSync(run("sh", ["-c", `command -v ${name}`]).trim(), join(bin.root, name));
  chmodSync(bin.write("cargo", "#!/bin/sh\nexit 1\n"), 0o755);
  return bin.root;
}

export const noRust = needsSh.skip ? undefined : { ...process.env, PATH: pathWithoutRust() };

export function newProject(folder, name) {
  return dirname(folder.write(`${name}/package.json`, '{"private": true}'));
}

export function assertWorksIn(project) {
  assert.equal(run(process.execPath, ["--input-type=module", "-e", PROGRAM], project, noRust), "1\n");
  const report = run(
    join(project, "node_modules/.bin/pi-tooltime"),
    ["report", fixture("sessions/basic.jsonl")],
    project,
    noRust,
  );
  assert.match(report, /3 tasks/);
  assert.ok(!existsSync(join(project, "node_modules/@earendil-works")));
}

export async function assertRecords(scratch) {
  const pi = await startPi(scratch, { extensions: [] });
  await pi.task([bash("true")]);
  assert.match(await pi.tooltime("report"), /1 task · 1 tool call/);
  assert.ok((await pi.send({ type: "get_commands" })).data.commands.some(({ name }) => name === "stamp"));
}

/** Serves the repositories in a folder on loopback until the test ends, and gives the URL of one. */
export async function serveGit(t, folder, repository) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const gitDaemon = join(run("git", ["--exec-path"]).trim(), "git-daemon");
  const args = ["--export-all", `--base-path=${folder}`, "--listen=127.0.0.1", `--port=${port}`];
  const daemon = spawn(gitDaemon, args, { stdio: "ignore" });
  t.after(() => daemon.kill());
  const url = `git://127.0.0.1:${port}/${repository}`;
  await waitUntil(() => spawnSync("git", ["ls-remote", url]).status === 0);
  return url;
}
