// The addons of a release, and what each must look like.

/**
 * @typedef {object} Target
 * @property {string} platform The loader's name for it.
 * @property {string} triple Rust's name for it.
 * @property {"macos" | "linux" | "windows"} os
 * @property {string} format The file format, in llvm-readobj's words.
 * @property {RegExp} libraries The libraries that it may link to: those that every such system has.
 * @property {string} [glibc] The oldest glibc that it must load on.
 * @property {boolean} [buildsStd] conda-forge has no standard library for it, so that is built too.
 */

export const OLDEST_MACOS = "11.0";
export const ENTRY_POINT = "napi_register_module_v1";

const MACOS = /** @type {const} */ ({ os: "macos", libraries: /^\/usr\/lib\/libSystem\.B\.dylib$/ });
const GLIBC = /** @type {const} */ ({
  os: "linux",
  glibc: "2.17",
  libraries: /^(lib(c|m|dl|pthread)\.so|ld-linux-(x86-64|aarch64)\.so)\.\d$/,
});

/** @type {Target[]} */
export const TARGETS = [
  { ...GLIBC, platform: "linux-x64", triple: "x86_64-unknown-linux-gnu", format: "elf64-x86-64" },
  { ...GLIBC, platform: "linux-arm64", triple: "aarch64-unknown-linux-gnu", format: "elf64-littleaarch64" },
  {
    os: "linux",
    platform: "linux-x64-musl",
    triple: "x86_64-unknown-linux-musl",
    format: "elf64-x86-64",
    libraries: /^libc\.so$/,
    buildsStd: true,
  },
  { ...MACOS, platform: "darwin-arm64", triple: "aarch64-apple-darwin", format: "Mach-O arm64" },
  { ...MACOS, platform: "darwin-x64", triple: "x86_64-apple-darwin", format: "Mach-O 64-bit x86-64" },
  {
    os: "windows",
    platform: "win32-x64",
    triple: "x86_64-pc-windows-gnullvm",
    format: "COFF-x86-64",
    libraries: /^(api-ms-win-[\w-]+|advapi32|bcryptprimitives|kernel32|ntdll|userenv|ws2_32)\.dll$/i,
    buildsStd: true,
  },
];
