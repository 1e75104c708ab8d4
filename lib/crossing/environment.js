// Where this process runs, as the addon needs to be told.

import { homedir } from "node:os";
import { join, resolve } from "node:path";

const OURS = /^(PI_|CLAUDE_CONFIG_DIR$|CODEX_HOME$)/;

export function homeDirectory() {
  try {
    return homedir();
  } catch {
    // A container's user may have neither a HOME nor an account.
    return undefined;
  }
}

/**
 * @param {string} [cwd]
 * @param {boolean} [isProjectTrusted]
 */
export function environment(cwd = process.cwd(), isProjectTrusted = false) {
  const home = homeDirectory();
  const configured = process.env.PI_CODING_AGENT_DIR || join("~", ".pi", "agent");
  const agentDir = configured.replace(/^~(?=$|[/\\])/, () => home ?? "~");
  // The token stays out: only the code that sends it ever holds it.
  const ours = Object.keys(process.env).filter((name) => OURS.test(name) && !name.endsWith("TOKEN"));
  // Pi doesn't tell extensions of this flag, and to another program `-a` may mean anything.
  const isProjectApproved =
    process.env.PI_CODING_AGENT === "true" &&
    process.argv.some((word) => word === "--approve" || word === "-a");
  return {
    cwd: resolve(cwd),
    home,
    agentDir,
    isProjectTrusted,
    isProjectApproved,
    env: Object.fromEntries(ours.map((name) => [name, process.env[name]])),
  };
}
