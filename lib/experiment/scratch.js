// The temporary folder that the runs work in, and the guard that clears up after them.

import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { endMarked } from "./processes.js";

/** @param {string} path */
export function remove(path) {
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    rmSync(path, options);
  } catch {
    // Some tools, such as Go's, make their folders read-only.
    spawnSync("chmod", ["-R", "u+rwX", path]);
    rmSync(path, options);
  }
}

/**
 * Makes the scratch folder of the experiment in `out`. Its path is in the model's prompt, so it is the same for
 * every invocation. It is not under `out`, where Pi would find the AGENTS.md of the user's repository above it.
 *
 * @param {string} out
 * @param {string} lockFile The guard holds it, so that it has finished before the next one begins.
 */
export async function openScratch(out, lockFile) {
  const mark = createHash("sha256").update(out).digest("hex").slice(0, 12);
  const folder = join(realpathSync(tmpdir()), `tooltime-${mark}`);
  const guardFile = fileURLToPath(new URL("guard.js", import.meta.url));
  const guard = spawn(process.execPath, [guardFile, lockFile, folder, mark], {
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(guard, "exit");
  guard.stdin.on("error", () => {});
  const isReady = await Promise.race([once(guard.stdout, "data"), exited.then(() => false)]);
  if (!isReady) throw new Error("The process that clears up after the runs did not start.");

  const clear = async () => {
    await endMarked(mark);
    remove(folder);
  };
  const close = async () => {
    await clear().finally(() => guard.stdin.end());
    await exited;
  };
  try {
    // The last guard may have been killed with its experiment.
    await clear();
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    guard.stdin.end();
    throw error;
  }
  return { folder, mark, close };
}
