// Where the built addon lives, and how to get one.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { version } from "./version.js";

export const packageRoot = fileURLToPath(new URL("..", import.meta.url));

/** Asks about this process and not the machine, which may have both glibc and musl. */
function usesGlibc() {
  try {
    return /\/libc(\.so\.6|-2\.[\d.]+so)/.test(readFileSync("/proc/self/maps", "latin1"));
  } catch {
    // Sandboxes hide /proc. The report knows too, but takes far longer to make.
    const { header } = /** @type {{header: object}} */ (process.report.getReport());
    return "glibcVersionRuntime" in header;
  }
}

const libc = process.platform === "linux" && !usesGlibc() ? "-musl" : "";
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
