// What the loader picks, and what it says when there is nothing that it can load.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { addonFile, packageRoot, platform } from "../../lib/addon-file.js";
import { startPi, tooltimeScratch } from "../extension/support.js";
import { scratchFolder } from "../support/cli.js";
import { bash } from "../support/scripted-model.js";

function copyPackage(t) {
  const root = join(scratchFolder(t).root, "my package");
  for (const path of ["package.json", "lib", "extension"])
    cpSync(join(packageRoot, path), join(root, path), { recursive: true });
  return {
    root,
    addon: join(root, "lib", basename(addonFile)),
    run: (...nodeArgs) =>
      spawnSync(process.execPath, [...nodeArgs, join(root, "lib/cli/main.js"), "detectors"], {
        encoding: "utf8",
      }),
  };
}

function assertRefused({ status, stderr }, message) {
  assert.equal(status, 1, stderr);
  assert.match(stderr, message);
  assert.doesNotMatch(stderr, /\\u00|\.\./);
}

test("the addon's name holds the version and the platform", () => {
  const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
  const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;
  assert.equal(
    basename(addonFile),
    `tooltime.${version}.${process.platform}-${process.arch}${isMusl ? "-musl" : ""}.node`,
  );
});

test("another version's addon is not loaded", (t) => {
  const copy = copyPackage(t);
  assert.equal(copy.run().status, 0);
  writeFileSync(join(copy.root, "package.json"), '{"type": "module", "version": "99.0.0"}');
  assertRefused(copy.run(), new RegExp(`not built for ${platform}\\.`));
});

test("on a platform with no addon, it says what to run, and where", (t) => {
  const copy = copyPackage(t);
  const result = copy.run(
    "--import",
    'data:text/javascript,Object.defineProperty(process,"arch",{value:"riscv64"})',
  );
  assertRefused(result, /not built for \w+-riscv64.* Install Rust .*rustup\.rs/);
  assert.ok(result.stderr.includes(`run \`npm run build\` in ${copy.root} to build it from source.`));
});

test("an addon that is cut short gives a message, and Pi carries on", async (t) => {
  const copy = copyPackage(t);
  const { size } = statSync(addonFile);
  for (const length of [0, 3, 100, 20_000, size >> 2, size >> 1]) {
    writeFileSync(copy.addon, readFileSync(addonFile).subarray(0, length));
    assertRefused(copy.run(), /addon is cut short: .*\.node\. Install pi-tooltime again/);
  }
  const pi = await startPi(await tooltimeScratch(t), { extensions: [copy.root] });
  await pi.task([bash("true")]);
  assert.equal((await pi.send({ type: "get_last_assistant_text" })).data.text, "Done");
  assert.match(pi.notices(), /^Tooltime is not recording\. .*cut short/);
});

test("a file that is no library gives the system's reason on one line", (t) => {
  const copy = copyPackage(t);
  writeFileSync(copy.addon, "text ".repeat(10_000));
  assertRefused(copy.run(), /^pi-tooltime: .*did not load: .+\. Install Rust .*\n$/);
});

test("under Node's permission model, it names the flag that lets it load", (t) => {
  const copy = copyPackage(t);
  const sandbox = ["--no-warnings", "--permission", `--allow-fs-read=${copy.root}`];
  assertRefused(copy.run(...sandbox), /did not load: .* --allow-addons\./);
  const { status, stderr } = copy.run(...sandbox, "--allow-addons");
  assert.equal(status, 0, stderr);
});
