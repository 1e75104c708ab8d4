// The real Pi CLI under one of the runtimes, with an unpacked release as its extensions.

import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { tooltimeScratch } from "../extension/support.js";

export async function piUnder(t, runtime, packageFolder, config) {
  const scratch = await tooltimeScratch(t, config);
  const { argv, cwd, env } = scratch.command();
  const home = runtime.path(scratch.home);
  const paths = { HOME: home, USERPROFILE: home, PI_CODING_AGENT_DIR: runtime.path(scratch.agentDir) };
  scratch.write("project/a.txt", "a");

  async function run(args) {
    const { status, stdout, stderr } = await runtime.run(args, { cwd, env: { ...env, ...paths } });
    assert.equal(status, 0, stderr);
    return stdout;
  }

  return {
    scratch,
    storeFiles: () => globSync(join(scratch.storeRoot, "*/*")),
    /** Each task reads one file, because Wine has no shell for Pi's bash tool. */
    async runTasks(count) {
      const prompts = Array(count).fill("Go");
      for (const _ of prompts)
        scratch.model.reply({ tools: [{ name: "read", args: { path: "a.txt" } }] }, "Done");
      assert.match(
        await run([runtime.path(argv[1]), "-e", runtime.path(packageFolder), "-p", ...prompts]),
        /Done/,
      );
    },
    /** @param {string[]} nodeArgs */
    storedReport: (...nodeArgs) =>
      run([...nodeArgs, runtime.path(join(packageFolder, "lib/cli/main.js")), "report", "--stored"]),
  };
}
