// The checks that `npm run release` makes of each addon, shown files that must fail them.

import assert from "node:assert/strict";
import { appendFileSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { addonName } from "../../lib/addon-file.js";
import { constructorCount, faultsOf } from "../../scripts/release/inspect.js";
import { TARGETS } from "../../scripts/release/targets.js";
import { setUpToolchain } from "../../scripts/release/toolchain.js";
import { unpack } from "./support.js";

const toolchain = setUpToolchain();
const root = unpack({ after });
const addonOf = (platform) => join(root, "lib", addonName(platform));

function faults(file, platform, changes) {
  const target = { ...TARGETS.find((target) => target.platform === platform), ...changes };
  return faultsOf(file, target, { toolchain, buildPaths: ["/home/builder"] }).join(" ");
}

test("the release's addons pass, and fail as another platform's", () => {
  for (const { platform } of TARGETS) {
    assert.equal(faults(addonOf(platform), platform), "");
    for (const other of TARGETS.filter((other) => other.platform !== platform))
      assert.match(faults(addonOf(other.platform), platform), /Its format is|It links to/);
  }
});

test("a library that a system may lack is named", () => {
  for (const { platform } of TARGETS)
    assert.match(
      faults(addonOf(platform), platform, { libraries: /^none$/ }),
      /It links to \S*(libc|libSystem|kernel32)\./,
    );
});

test("other exports, and too new a glibc, are named", () => {
  assert.match(
    faults(join(toolchain.root, "lib/libz.so.1"), "linux-x64"),
    /should export napi_register_module_v1 alone/,
  );
  assert.match(faults(addonOf("linux-x64"), "linux-x64", { glibc: "2.5" }), /It needs glibc 2\.1\d/);
});

test("a macOS addon has a constructor for each detector's file, at least", () => {
  const detectors = globSync(join(root, "detectors/*_v*/*.rs"));
  assert.ok(detectors.length > 0 && constructorCount(addonOf("darwin-arm64"), toolchain) >= detectors.length);
});

test("a build path, and a change after signing, are named", () => {
  appendFileSync(addonOf("win32-x64"), "/home/builder/src/lib.rs");
  assert.equal(faults(addonOf("win32-x64"), "win32-x64"), "It holds the path /home/builder.");
  const bytes = readFileSync(addonOf("darwin-arm64"));
  bytes[100_000] ^= 1;
  writeFileSync(addonOf("darwin-arm64"), bytes);
  assert.equal(faults(addonOf("darwin-arm64"), "darwin-arm64"), "It has no valid signature.");
});
