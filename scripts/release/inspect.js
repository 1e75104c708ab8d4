// Checks a built addon without running it, since no one machine can run them all.

/** @import { Target } from "./targets.js" */
/** @import { Toolchain } from "./toolchain.js" */

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isCutShort } from "../../lib/addon-length.js";
import { ENTRY_POINT, OLDEST_MACOS } from "./targets.js";

/** @param {string} text @param {RegExp} pattern */
const allOf = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** @param {Toolchain} toolchain @param {string} tool @param {string[]} args */
const llvm = (toolchain, tool, ...args) =>
  execFileSync(join(toolchain.llvm, `llvm-${tool}`), args, { encoding: "utf8", maxBuffer: 1 << 28 });

/**
 * Gives a sentence for each way in which the file is not fit to release.
 *
 * @param {string} file
 * @param {Target} target
 * @param {{toolchain: Toolchain, buildPaths: string[]}} build
 */
export function faultsOf(file, target, { toolchain, buildPaths }) {
  if (isCutShort(file)) return ["It is cut short."];
  const facts = llvm(toolchain, "readobj", "--needed-libs", "--version-info", "--macho-version-min", file);
  const [format] = allOf(facts, /^Format: (.*)/gm);
  if (format !== target.format) return [`Its format is ${format}, not ${target.format}.`];

  const bytes = readFileSync(file);
  const exported = exportsOf(file, target, toolchain);
  // On macOS, a library's own name is listed among those that it needs.
  const libraries = allOf(allOf(facts, /^NeededLibraries \[([^\]]*)/gm).join(), /^ +(?!@rpath)(\S+)/gm);
  const faults = [
    ...libraries.filter((name) => !target.libraries.test(name)).map((name) => `It links to ${name}.`),
    ...buildPaths.filter((path) => bytes.includes(path)).map((path) => `It holds the path ${path}.`),
  ];
  if (exported.join() !== ENTRY_POINT) {
    faults.push(
      `It should export ${ENTRY_POINT} alone, and exports ${exported.length}: ${exported.slice(0, 5)}.`,
    );
  }
  if (target.glibc) {
    const [newest = "0"] = allOf(facts, /GLIBC_([\d.]+)/g).sort((a, b) => compareVersions(b, a));
    if (compareVersions(newest, target.glibc) > 0) faults.push(`It needs glibc ${newest}.`);
  }
  if (target.os === "macos") {
    const [needed] = allOf(facts, /^ +Version: (.*)/gm);
    if (needed !== OLDEST_MACOS) faults.push(`It needs macOS ${needed}.`);
    if (!matchesItsSignature(file, bytes, toolchain)) faults.push("It has no valid signature.");
  }
  return faults;
}

/** @param {string} one @param {string} other */
const compareVersions = (one, other) => one.localeCompare(other, "en", { numeric: true });

/** @param {string} file @param {Target} target @param {Toolchain} toolchain */
function exportsOf(file, { os }, toolchain) {
  if (os === "windows") return allOf(llvm(toolchain, "readobj", "--coff-exports", file), /Name: (.*)/g);
  if (os === "macos")
    return allOf(llvm(toolchain, "objdump", "--macho", "--exports-trie", file), /^0x\w+ +_?(\S+)/gm);
  // The linker also lists where the sections of Neon's tables start and stop. Those marks are no code or data.
  const symbols = allOf(llvm(toolchain, "nm", "--dynamic", "--defined-only", file), /(\S+)$/gm);
  return symbols.filter((name) => !/^__(start|stop)_linkm[e2]_/.test(name));
}

/**
 * An ad-hoc signature is a hash of each page before it, and macOS kills a process that loads a page which differs.
 *
 * @param {string} file
 * @param {Buffer} bytes
 * @param {Toolchain} toolchain
 */
function matchesItsSignature(file, bytes, toolchain) {
  const headers = llvm(toolchain, "objdump", "--macho", "--private-headers", file);
  const [start] = allOf(headers, /LC_CODE_SIGNATURE\s+cmdsize \d+\s+dataoff (\d+)/g).map(Number);
  if (!start) return false;
  const directory = bytes.subarray(start + bytes.readUInt32BE(start + 16));
  const [hashesAt, pageCount, pageSize] = [
    directory.readUInt32BE(16),
    directory.readUInt32BE(28),
    2 ** directory[39],
  ];
  const hashes = [];
  for (let at = 0; at < start; at += pageSize) {
    hashes.push(
      createHash("sha256")
        .update(bytes.subarray(at, Math.min(at + pageSize, start)))
        .digest(),
    );
  }
  return Buffer.concat(hashes).equals(directory.subarray(hashesAt, hashesAt + pageCount * 32));
}

/**
 * Counts the functions that run when a Linux or macOS addon loads. Each detector registers itself with one,
 * so a linker that dropped some would leave an addon that works and finds less.
 *
 * @param {string} file
 * @param {Toolchain} toolchain
 */
export function constructorCount(file, toolchain) {
  const sections = llvm(toolchain, "objdump", "--section-headers", file);
  const [size = "0"] = allOf(sections, /(?:\.init_array|__mod_init_func) +(\w+)/g);
  return Number.parseInt(size, 16) / 8;
}
