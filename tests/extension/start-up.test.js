// Loading modules is most of what Tooltime adds to Pi's start-up, and the benchmark that times it is not in CI.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bash } from "../support/scripted-model.js";
import { helper, startPi, tooltimeScratch } from "./support.js";

const ROOT = new URL("../../", import.meta.url).href;

/** Before you add to this list, see whether the module can wait for its first use. */
const AT_START_UP = [
  "extension/tooltime/config.js",
  "extension/tooltime/documents.js",
  "extension/tooltime/family.js",
  "extension/tooltime/index.js",
  "extension/tooltime/mode.js",
  "extension/tooltime/notify.js",
  "extension/tooltime/register.js",
  "extension/tooltime/session.js",
  "extension/tooltime/store.js",
  "lib/addon-file.js",
  "lib/addon-length.js",
  "lib/addon.js",
  "lib/crossing/environment.js",
  "lib/text/layout.js",
  "lib/text/printable.js",
];

for (const mode of ["analytics", "coach"]) {
  test(`in ${mode} mode, what records a task is not loaded until one begins`, async (t) => {
    const pi = await startPi(await tooltimeScratch(t, { mode }), { before: [helper("list-modules")] });
    async function loaded() {
      const [{ message }] = pi.uiRequests("notify", await pi.prompt("/modules"));
      const ours = JSON.parse(message).filter((url) => url.startsWith(ROOT) && url.endsWith(".js"));
      return ours.map((url) => url.slice(ROOT.length)).filter((path) => /^(extension|lib)\//.test(path));
    }

    assert.deepEqual((await loaded()).sort(), AT_START_UP);
    await pi.task([bash("true")]);
    assert.ok((await loaded()).includes("extension/tooltime/task.js"));
  });
}
