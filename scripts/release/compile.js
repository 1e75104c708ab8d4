// Cross-compiles one addon.

/** @import { Target } from "./targets.js" */
/** @import { Toolchain } from "./toolchain.js" */

import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { runOrExit } from "../run.js";
import { cache } from "./folders.js";
import { ENTRY_POINT, OLDEST_MACOS } from "./targets.js";

export const cargoHome = resolve(process.env.CARGO_HOME || join(homedir(), ".cargo"));

const LIBRARY = {
  linux: "libtooltime_addon.so",
  macos: "libtooltime_addon.dylib",
  windows: "tooltime_addon.dll",
};
const UNOPTIMISED = ["opt-level=0", "lto='off'", "codegen-units=16"];
/** Variables that would change what is compiled, or with what. */
const BUILD_SETTING =
  /^(RUSTFLAGS|RUSTC|CARGO_(ENCODED_RUSTFLAGS|PROFILE_|TARGET_|BUILD_(?!JOBS)|INCREMENTAL))/;

/**
 * Gives the path of the library.
 *
 * @param {Target} target
 * @param {{toolchain: Toolchain, sources: string, isQuick: boolean}} build
 */
export function compile(target, { toolchain, sources, isQuick }) {
  const crates = join(cache, "crates");
  // Panic locations would otherwise name these folders. Of two that match, the later counts.
  const shortNames = { [cargoHome]: "cargo", [toolchain.root]: "rust", [crates]: "target", [sources]: "." };
  const rustFlags = Object.entries(shortNames).map(([path, name]) => `--remap-path-prefix=${path}=${name}`);
  if (target.triple.endsWith("-musl")) rustFlags.push("-Ctarget-feature=-crt-static");

  const triple = target.glibc ? `${target.triple}.${target.glibc}` : target.triple;
  const args = ["rustc", "--release", "--locked", "--package", "tooltime-addon", "--target", triple];
  if (target.buildsStd) args.push("-Zbuild-std=std,panic_unwind");
  if (isQuick) args.push(...UNOPTIMISED.map((setting) => `--config=profile.release.${setting}`));

  // What zig links for macOS needs macOS 15, and exports every symbol.
  const cargo = target.os === "macos" ? "cargo" : "cargo-zigbuild";
  runOrExit(join(toolchain.bin, cargo), [...args, "--", ...linkFlags(target, toolchain)], {
    cwd: sources,
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !BUILD_SETTING.test(name))),
      PATH: toolchain.bin + delimiter + process.env.PATH,
      CARGO: join(toolchain.bin, "cargo"),
      CARGO_TARGET_DIR: crates,
      CARGO_ENCODED_RUSTFLAGS: rustFlags.join("\x1f"),
      CARGO_ZIGBUILD_CACHE_DIR: join(cache, "zig"),
      ZIG_GLOBAL_CACHE_DIR: join(cache, "zig"),
      // Only -Zbuild-std needs this. Set for some targets alone, it would rebuild the macros that all share.
      RUSTC_BOOTSTRAP: "1",
      ...(target.os === "macos" && { SDKROOT: toolchain.macosSdk, MACOSX_DEPLOYMENT_TARGET: OLDEST_MACOS }),
    },
  });
  return join(crates, target.triple, "release", LIBRARY[target.os]);
}

/** @param {Target} target @param {Toolchain} toolchain */
function linkFlags({ os }, toolchain) {
  if (os === "linux") return ["-Cstrip=symbols"];
  if (os === "windows") {
    // Without this list, zig exports every symbol.
    const exportList = join(cache, "exports.def");
    writeFileSync(exportList, `EXPORTS\n${ENTRY_POINT}\n`);
    return ["-Cstrip=symbols", `-Clink-arg=${exportList}`];
  }
  // The linker signs the file, so it must do the stripping too: a later change would break the signature.
  // Left alone, it would also name the library after the path that it was written to.
  const linkerArgs = "-x -S -adhoc_codesign -install_name @rpath/tooltime.node";
  return [`-Clinker=${join(toolchain.llvm, "rust-lld")}`, "-Cstrip=none", `-Clink-args=${linkerArgs}`];
}
