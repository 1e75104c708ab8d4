// Runs other programs for the scripts beside this one.

import { spawnSync } from "node:child_process";
import { packageRoot } from "../lib/addon-file.js";

/**
 * Runs a program in the package's folder, on this terminal, and gives its exit status.
 *
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { cwd: packageRoot, stdio: "inherit", ...options });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  return status ?? 1;
}

/** As `run`, but a failure ends this script too. @param {Parameters<typeof run>} call */
export function runOrExit(...call) {
  const status = run(...call);
  if (status !== 0) process.exit(status);
}
