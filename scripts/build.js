// Builds the addon. It has no dependencies, because Pi installs a package without its devDependencies.
//
// With --install it is npm's install step: an addon that came in the tarball is kept if it loads.
// With --quick it skips optimisation, which takes most of a build's time.

import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { addonFile, howToBuild, packageRoot, platform } from "../lib/addon-file.js";

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`pi-tooltime: ${message}`);
  process.exit(1);
}

function loads() {
  const check = ["-e", "require(process.argv[1])", addonFile];
  return existsSync(addonFile) && spawnSync(process.execPath, check).status === 0;
}

/** Gives the path of the library, wherever cargo's settings put it. */
function compile() {
  const args = [
    "build",
    `--profile=${process.argv.includes("--quick") ? "dev" : "release"}`,
    "--locked",
    "-p",
    "tooltime-addon",
    "--message-format=json-render-diagnostics",
  ];
  // For musl, Rust links statically by default, and then makes no library that Node could load.
  if (platform.endsWith("-musl")) args.push("--config", 'build.rustflags=["-Ctarget-feature=-crt-static"]');
  const cargo = spawnSync("cargo", args, {
    cwd: packageRoot,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (cargo.status !== 0) fail("the addon did not build; cargo says why above.");
  const messages = cargo.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { filenames } = messages.findLast((message) => message.target?.name === "tooltime_addon");
  return filenames.find((/** @type {string} */ file) => /\.(so|dylib|dll)$/.test(file));
}

/** @param {string} library */
function putInPlace(library) {
  if (existsSync(addonFile) && readFileSync(addonFile).equals(readFileSync(library))) return;
  // Writing over an addon that a running Pi has loaded would crash that Pi.
  const temporary = `${addonFile}.${process.pid}.tmp`;
  copyFileSync(library, temporary);
  // Windows lets a loaded addon be renamed, but not replaced.
  if (process.platform === "win32" && existsSync(addonFile)) {
    renameSync(addonFile, `${addonFile}.${process.pid}.old.tmp`);
  }
  renameSync(temporary, addonFile);
}

/** Removes this platform's addons of other versions, and those that were moved aside. */
function removeOutdated() {
  for (const name of readdirSync(dirname(addonFile))) {
    const file = join(dirname(addonFile), name);
    if (file === addonFile || !(name.endsWith(`.${platform}.node`) || name.endsWith(".old.tmp"))) continue;
    try {
      rmSync(file);
    } catch {
      // A running Pi on Windows still has it loaded, so it is left for the next build.
    }
  }
}

// In a clone the sources may have changed since the addon was built, so it is rebuilt if it can be.
const mustRebuild = existsSync(join(packageRoot, ".git")) || !process.argv.includes("--install");
const hasCargo = spawnSync("cargo", ["--version"]).status === 0;
if (mustRebuild && !hasCargo && loads()) {
  console.error("pi-tooltime: there is no working cargo on PATH, so the addon stays as it was last built.");
} else if (mustRebuild || !loads()) {
  if (!hasCargo)
    fail(`there is no addon for ${platform}, and no working cargo to build one with. ${howToBuild}`);
  putInPlace(compile());
  removeOutdated();
  // Detector sets that clash fail here, by name.
  await import("../lib/addon.js").catch((error) => fail(error.message));
}
