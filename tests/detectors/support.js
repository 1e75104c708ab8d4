// A copy of the package in a temporary folder, for tests that write detectors.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { constants, cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve, sep } from "node:path";

export const root = resolve(import.meta.dirname, "../..");

// Cargo goes by the times of files, so it rebuilds only what the copy changes.
const FAITHFULLY = { recursive: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };

export function copyPackage() {
  const folder = mkdtempSync(join(tmpdir(), "tooltime-copy-"));
  const { files } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  for (const path of [...files, "package.json", "tests/support"]) {
    if (existsSync(join(root, path))) cpSync(join(root, path), join(folder, path), FAITHFULLY);
  }
  const target = join(folder, "target");
  const env = {
    ...process.env,
    CARGO_TARGET_DIR: target,
    CARGO_BUILD_BUILD_DIR: target,
    PI_CODING_AGENT_DIR: join(target, "agent"),
    PI_TOOLTIME_DETECTOR_SETS: undefined,
  };
  const run = (program, ...args) => spawnSync(program, args, { cwd: folder, env, encoding: "utf8" });
  return {
    folder,
    run,
    node: (...args) => run(process.execPath, ...args),
    remove: () => rmSync(folder, { recursive: true, force: true }),

    /** Copies, and never links: nothing that the copy builds can reach this tree. */
    reuseCompiledCrates() {
      const metadata = spawnSync("cargo", ["metadata", "--no-deps", "--format-version=1"], { cwd: root });
      const { target_directory, build_directory = target_directory } = JSON.parse(metadata.stdout);
      for (const part of [".fingerprint", "build", "deps"]) {
        const from = join(build_directory, "debug", part);
        if (existsSync(from)) cpSync(from, join(target, "debug", part), FAITHFULLY);
      }
    },

    /** A digest of each file, by its path, apart from what a build writes. */
    sources() {
      const digests = {};
      for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
        const file = join(entry.parentPath, entry.name);
        const path = relative(folder, file).replaceAll(sep, "/");
        if (path.startsWith("target/") || path === "target" || path.endsWith(".node")) continue;
        digests[path] = entry.isFile() ? digestOf(file) : "folder";
      }
      return digests;
    },
  };
}

export const digestOf = (file) => createHash("sha256").update(readFileSync(file)).digest("hex");

export const changedPaths = (before, after) =>
  Object.keys({ ...before, ...after })
    .filter((path) => before[path] !== after[path])
    .sort();

/** The output of a program that must have succeeded. */
export function succeeded({ status, stdout, stderr, error }) {
  assert.equal(status, 0, error ?? `${stdout}\n${stderr}`);
  return stdout;
}

/** Fingerprints differ between processes, so this keeps only which calls share one. */
export function withoutKey(trace) {
  const fingerprints = trace.calls.map((call) => call.fingerprint);
  const calls = trace.calls.map((call) => ({ ...call, fingerprint: fingerprints.indexOf(call.fingerprint) }));
  return { ...trace, calls };
}
