// The release's own addons, under every runtime that a Linux x64 machine can stand in for.

import assert from "node:assert/strict";
import { globSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { after, describe, test } from "node:test";
import { addonName } from "../../lib/addon-file.js";
import { isCutShort } from "../../lib/addon-length.js";
import { TARGETS } from "../../scripts/release/targets.js";
import { piUnder } from "./pi.js";
import { arm64, bun, linux, musl, wine } from "./runtimes.js";
import { unpack } from "./support.js";

const RUNTIMES = [
  ["Linux x64", linux, "linux-x64"],
  ["Wine", wine, "win32-x64"],
  ["qemu-user", arm64, "linux-arm64"],
  ["musl", musl, "linux-x64-musl"],
  ["Bun", bun, "linux-x64"],
];
const CALLS = [
  ["report", "examples/sample"],
  ["report", "examples/sample", "--json"],
  ["findings", "examples/sample"],
  ["prompt", "examples/sample"],
  ["detectors"],
];
const TWO_WORKERS = `import { once } from "node:events";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
if (isMainThread) {
  for (const _ of [1, 2]) await once(new Worker(new URL(import.meta.url)).on("message", console.log), "exit");
} else {
  const task = (await import("./lib/core/index.js")).createTaskRecorder({ sessionId: "s" });
  task.record({ type: "start", callId: "1", toolName: "read", input: {} });
  task.record({ type: "finish", callId: "1", result: "", isError: false });
  parentPort.postMessage(task.finish().calls[0].fingerprint);
}`;

/** The package with no addon but this platform's, so that a loader which picks another one fails. */
function unpackFor(t, platform) {
  const root = unpack(t);
  const addon = join(root, "lib", addonName(platform));
  for (const file of globSync(join(root, "lib/*.node"))) if (file !== addon) rmSync(file);
  return { root, addon };
}

function runIn(root, runtime, args) {
  const home = runtime.path(root);
  return runtime.run(args, {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: home, USERPROFILE: home, TZ: "UTC" },
  });
}

/** What each call prints, and the report's web page. */
async function outputsOf(runtime, root) {
  const outputs = {};
  for (const call of [...CALLS, [...CALLS[0], "--html", "page.html"]]) {
    const { status, stdout, stderr } = await runIn(root, runtime, ["lib/cli/main.js", ...call]);
    assert.equal(status, 0, stderr);
    outputs[call.join(" ")] = call.includes("--html")
      ? readFileSync(join(root, "page.html"), "utf8")
      : stdout;
  }
  return outputs;
}

const expected = await outputsOf(linux(), unpack({ after }));
assert.match(expected[CALLS[0].join(" ")], /\d+ tasks.*Compact at.*edit\.failed/s);

for (const [name, setUp, platform] of RUNTIMES) {
  describe(name, () => {
    if (setUp !== linux) {
      test("the sample's report is the same as on Linux x64", async (t) => {
        const outputs = await outputsOf(setUp(), unpackFor(t, platform).root);
        for (const call of Object.keys(expected)) assert.equal(outputs[call], expected[call], call);
      });
    }

    test("Pi records tasks, and the store keeps the newest", async (t) => {
      const pi = await piUnder(t, setUp(), unpackFor(t, platform).root, { maxTasks: 10 });
      await pi.runTasks(12);
      const [gap, traces, ...others] = pi.storeFiles().sort((a, b) => extname(a).localeCompare(extname(b)));
      assert.match(basename(gap), /^max-tasks\..*\.gap$/);
      assert.deepEqual([readFileSync(traces, "utf8").split("\n").length - 1, others], [10, []]);
      assert.match(await pi.storedReport(), /10 tasks · 10 tool calls/);
    });

    test("one worker after another has the same fingerprint key", async (t) => {
      const { root } = unpackFor(t, platform);
      writeFileSync(join(root, "workers.js"), TWO_WORKERS);
      const { stdout, stderr } = await runIn(root, setUp(), ["workers.js"]);
      assert.match(stdout, /^(h1:\w+\n)\1$/, stderr + stdout);
    });

    test("a damaged addon gives a message on one line", async (t) => {
      const { root, addon } = unpackFor(t, platform);
      const failure = async () => {
        const { status, stderr } = await runIn(root, setUp(), ["lib/cli/main.js", "detectors"]);
        assert.equal(status, 1, stderr);
        assert.doesNotMatch(stderr, /\\u000|\n./);
        return stderr;
      };
      truncateSync(addon, statSync(addon).size >> 1);
      assert.match(await failure(), /is cut short/);
      writeFileSync(addon, "text ".repeat(10_000));
      assert.match(await failure(), /did not load: .*Install Rust/);
    });
  });
}

test("each addon is seen to be cut short when one byte is missing", (t) => {
  const root = unpack(t);
  for (const { platform } of TARGETS) {
    const addon = join(root, "lib", addonName(platform));
    assert.equal(isCutShort(addon), false, platform);
    truncateSync(addon, statSync(addon).size - 1);
    assert.equal(isCutShort(addon), true, platform);
  }
});

test("under Bun, stamps in the system's locale follow the environment", async (t) => {
  const root = unpack(t);
  const script = `import { clockParts } from "./extension/stamp/clock.js";
    console.log(clockParts({ timestamp: Date.UTC(2026, 11, 25) }, { locale: "system", timeZone: "UTC", dateContext: "always" })[0]);`;
  writeFileSync(join(root, "date.js"), script);
  for (const [env, date] of [
    [{ LANG: "de_DE.UTF-8" }, "25.12.2026"],
    [{ LANG: "de_DE.UTF-8", LC_ALL: "fr_FR.UTF-8" }, "25 déc. 2026"],
    [{ LANG: "C.UTF-8" }, "Dec 25, 2026"],
  ]) {
    const { stdout, stderr } = await bun().run(["date.js"], { cwd: root, env });
    assert.equal(stdout, `${date}\n`, stderr);
  }
});
