// The `pi-tooltime` command, in a scratch home.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { homeAt, packageRoot } from "./pi.js";

export const CLI = join(packageRoot, "lib/cli/main.js");
export const fixture = (path) => join(packageRoot, "tests/fixtures", path);

/** A folder that goes when the test ends. It is the command's home, and its cwd unless told otherwise. */
export function scratchFolder(t) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tooltime-test-")));
  t.after(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const env = { PATH: process.env.PATH, ...homeAt(root), TZ: "UTC" };

  function run(args, options = {}) {
    const settings = {
      cwd: root,
      encoding: "utf8",
      maxBuffer: 1 << 28,
      ...options,
      env: { ...env, ...options.env },
    };
    const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], settings);
    return { status, stdout, stderr };
  }

  return {
    root,
    env,
    run,
    write(path, content) {
      const file = resolve(root, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
      return file;
    },
    /** The `--json` result of a call that must succeed. */
    json(args, options) {
      const { status, stdout, stderr } = run([...args, "--json"], options);
      assert.equal(status, 0, stderr);
      return JSON.parse(stdout);
    },
  };
}
