// Where the built addon lives, and how to get one.

import { constants } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { version } from "./version.js";

export const packageRoot = fileURLToPath(new URL("..", import.meta.url));

// Of the two C libraries only glibc has this flag. It tells of this process and not of the machine, which may
// have both.
const usesGlibc = "RTLD_DEEPBIND" in constants.dlopen;
const libc = process.platform === "linux" && !usesGlibc ? "-musl" : "";
export const platform = `${process.platform}-${process.arch}${libc}`;

/**
 * The platform lets one package carry several addons. The version lets an update put its addon beside one
 * that a running Pi has loaded, which Windows allows no one to replace.
 *
 * @param {string} platform
 */
export const addonName = (platform) => `tooltime.${version}.${platform}.node`;

export const addonFile = join(packageRoot, "lib", addonName(platform));

export const howToBuild =
  "Install Rust 1.91 or later (https://rustup.rs) and a C linker, " +
  `then run \`npm run build\` in ${packageRoot.replace(/[/\\]$/, "")} to build it from source.`;
