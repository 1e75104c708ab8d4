// The compilers and linkers of a release. They are pinned, and none of the machine's own is used.

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runOrExit } from "../run.js";
import { cachedFolder, installFromCondaForge } from "./folders.js";
import { TARGETS } from "./targets.js";

/** The newest Rust for which conda-forge has all the standard libraries that are not built here. */
const RUST = "1.94.0";
const PYTHON = "3.13";
const standardLibraries = TARGETS.filter(({ buildsStd }) => !buildsStd).map(
  ({ triple }) => `rust-std-${triple}`,
);
const FROM_CONDA_FORGE = [
  ...["rust", "rust-src", ...standardLibraries].map((name) => `${name}=${RUST}`),
  `python=${PYTHON}`,
  "pip",
];
const FROM_PYPI = ["ziglang==0.17.1", "cargo-zigbuild==0.24.1"];

/** @typedef {ReturnType<typeof setUpToolchain>} Toolchain */

export function setUpToolchain() {
  const root = cachedFolder("toolchain", [...FROM_CONDA_FORGE, ...FROM_PYPI], (folder) => {
    installFromCondaForge(folder, FROM_CONDA_FORGE);
    const pip = ["-m", "pip", "install", "--quiet", "--root-user-action=ignore"];
    runOrExit(join(folder, "bin/python"), [...pip, ...FROM_PYPI]);
    // Build scripts are linked with `cc`, and conda-forge's has a longer name.
    symlinkSync("x86_64-conda-linux-gnu-cc", join(folder, "bin/cc"));
    writeMacosSdk(folder);
  });
  return {
    root,
    bin: join(root, "bin"),
    llvm: join(root, "lib/rustlib/x86_64-unknown-linux-gnu/bin"),
    macosSdk: join(root, "macos-sdk"),
  };
}

/**
 * All that pure Rust needs of Apple's SDK is the list of libSystem's symbols, and zig ships one.
 *
 * @param {string} root
 */
function writeMacosSdk(root) {
  const source = join(root, `lib/python${PYTHON}/site-packages/ziglang/lib/libc/darwin/libSystem.tbd`);
  // The linker knows no `arm64e.x1`, and wants plain `arm64` to be listed.
  const symbols = readFileSync(source, "utf8").replaceAll("arm64e.x1-", "arm64-");
  const folder = join(root, "macos-sdk/usr/lib");
  mkdirSync(folder, { recursive: true });
  for (const name of ["System", "c", "m", "iconv"]) writeFileSync(join(folder, `lib${name}.tbd`), symbols);
}
