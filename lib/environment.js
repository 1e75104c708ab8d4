// Where this process runs, as the addon needs to be told.

import { homedir } from "node:os";
import { join, resolve } from "node:path";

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
  const ours = Object.entries(process.env).filter(([name]) => /^PI_/.test(name) && !name.endsWith("TOKEN"));
  return { cwd: resolve(cwd), home, agentDir, isProjectTrusted, env: Object.fromEntries(ours) };
}
