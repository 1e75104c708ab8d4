// `npm run release`: builds and checks an addon for each platform, then writes the tarball and the branch
// that carry them. docs/releasing.md has the steps around it.

import { spawnSync } from "node:child_process";
import { copyFileSync, cpSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { addonName, packageRoot } from "../../lib/addon-file.js";
import { cargoHome, compile } from "./compile.js";
import { cache, output } from "./folders.js";
import { constructorCount, faultsOf } from "./inspect.js";
import { copySources, trimManifest, uncommittedChanges, writeBranch, writeTarball } from "./package.js";
import { TARGETS } from "./targets.js";
import { setUpToolchain } from "./toolchain.js";

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(message);
  process.exit(1);
}

function parseFlags() {
  try {
    return parseArgs({ options: { quick: { type: "boolean", default: false } } }).values;
  } catch (error) {
    fail(`${/** @type {Error} */ (error).message}\nUsage: npm run release [-- --quick]`);
  }
}

/** @param {string} file */
const megabytes = (file) => `${(statSync(file).size / 1e6).toFixed(1)} MB`;

const { quick: isQuick } = parseFlags();
if (process.platform !== "linux" || process.arch !== "x64") fail("A release is built on Linux x64.");
if (spawnSync("micromamba", ["--version"]).error) {
  fail(
    "A release fetches its compilers with micromamba. Install that (https://mamba.readthedocs.io), and try again.",
  );
}
if (!isQuick && uncommittedChanges()) {
  fail(
    `A release is built from a commit. Commit these changes, or try them with --quick:\n${uncommittedChanges()}`,
  );
}

rmSync(output, { recursive: true, force: true });
const toolchain = setUpToolchain();
const sources = join(cache, "sources");
const tree = join(output, "package");
copySources(sources);
cpSync(sources, tree, { recursive: true });
trimManifest(tree);

/** @param {string} platform */
const addonOf = (platform) => join(tree, "lib", addonName(platform));
const buildPaths = [packageRoot, cache, cargoHome];
for (const target of TARGETS) {
  console.error(`Building ${target.platform}`);
  copyFileSync(compile(target, { toolchain, sources, isQuick }), addonOf(target.platform));
  const faults = faultsOf(addonOf(target.platform), target, { toolchain, buildPaths });
  if (faults.length > 0) fail(`The addon for ${target.platform} is not fit to release. ${faults.join(" ")}`);
}

// The checks run the musl addon, and its C library adds no constructor. They cannot run those for macOS.
const expected = constructorCount(addonOf("linux-x64-musl"), toolchain);
for (const { platform } of TARGETS.filter(({ os }) => os === "macos")) {
  const count = constructorCount(addonOf(platform), toolchain);
  if (count !== expected)
    fail(`The addon for ${platform} has ${count} constructors, and should have ${expected}.`);
}

const tarball = writeTarball(tree);
for (const { platform } of TARGETS) console.log(`${addonName(platform)}  ${megabytes(addonOf(platform))}`);
console.log(`Tarball: ${tarball}  ${megabytes(tarball)}`);
console.log(`Branch:  ${writeBranch(tree, isQuick)}`);
if (isQuick) console.log("These addons are not optimised. Try the release with them, but don't publish it.");
