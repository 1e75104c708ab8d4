// Runs shell commands, and ends whatever an experiment has started.
//
// A command can leave a server behind in a session of its own, which no signal to a group reaches. So every
// process carries a mark in its environment, and is found by that.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export const MARK_VARIABLE = "PI_TOOLTIME_EXPERIMENT";
/** How long a process has to end in good order. Pi may be saving a renewed token. */
const GRACE_MS = 3_000;
const POLL_MS = 25;

/**
 * Where a program runs, and for how long.
 *
 * @typedef {object} Launch
 * @property {string} cwd
 * @property {NodeJS.ProcessEnv} env
 * @property {number} timeoutMs
 * @property {AbortSignal} signal
 */

/** @type {(pid: number, signal: NodeJS.Signals) => void} */
export function signalGroup(pid, signal) {
  // A process that leads no group gets the signal alone, and one that has ended needs none.
  for (const target of [-pid, pid]) {
    try {
      return void process.kill(target, signal);
    } catch {}
  }
}

/**
 * Runs a command until it exits. What it starts in the background lives on, as a database for the tests may.
 *
 * @param {string} command
 * @param {string} logFile It takes the output.
 * @param {Launch} launch
 * @returns {Promise<string | undefined>} How it failed, if it did.
 */
export async function runShell(command, logFile, { cwd, env, timeoutMs, signal }) {
  signal.throwIfAborted();
  const log = openSync(logFile, "w");
  const child = spawn(command, { shell: true, cwd, env, detached: true, stdio: ["ignore", log, log] });
  closeSync(log);
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    if (child.pid) signalGroup(child.pid, "SIGKILL");
  }, timeoutMs);
  const [status, killedBy] = await once(child, "exit", { signal }).finally(() => clearTimeout(timer));
  if (isLate) return "ran past the timeout";
  return status === 0 ? undefined : killedBy ? `was ended by ${killedBy}` : `exited with ${status}`;
}

/** Ends every process that carries this mark, and waits until they are gone. @param {string} mark */
export async function endMarked(mark) {
  let pids = marked(mark);
  for (const pid of pids) signalGroup(pid, "SIGTERM");
  // One that outlasts SIGKILL is stuck in the kernel, and waiting longer would not help.
  for (let waited = 0; pids.length > 0 && waited < 2 * GRACE_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    pids = marked(mark);
    if (waited >= GRACE_MS) for (const pid of pids) signalGroup(pid, "SIGKILL");
  }
}

/** @param {string} mark */
function marked(mark) {
  const entry = `${MARK_VARIABLE}=${mark}`;
  if (process.platform !== "linux") {
    const lines = execFileSync("ps", ["axeww", "-o", "pid=,command="], {
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    return lines.split("\n").flatMap((line) => (line.includes(entry) ? Number.parseInt(line, 10) : []));
  }
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`).includes(entry) ? Number(pid) : [];
    } catch {
      // It has ended, or is another user's.
      return [];
    }
  });
}
