// The release that `npm run release` last wrote.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../lib/version.js";
import { output } from "../../scripts/release/folders.js";
import { scratchFolder } from "../support/cli.js";

export const tarball = join(output, `pi-tooltime-${version}.tgz`);
export const branchRepository = join(output, "release.git");
assert.ok(existsSync(tarball), `There is no ${tarball}. Run \`npm run release\` first.`);

/**
 * Unpacks the tarball for the length of a test, and gives the package's folder. The files get today's date:
 * npm dates them 1985, and cargo would then take an earlier release's compiled crates for theirs.
 */
export function unpack(t) {
  const { root } = scratchFolder(t);
  execFileSync("tar", ["--touch", "-xzf", tarball], { cwd: root });
  return join(root, "package");
}
