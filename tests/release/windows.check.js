// What only Windows does, as far as Wine shows it.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { jsonLines, rootSearch } from "../support/tasks.js";
import { piUnder } from "./pi.js";
import { wine } from "./runtimes.js";
import { unpack } from "./support.js";

/** Node's arguments for starting in a folder that is spelled this way. */
const startingIn = (folder) => [
  "--import",
  `data:text/javascript,${encodeURIComponent(`process.chdir(${JSON.stringify(folder)})`)}`,
];

test("a project has one store however its path is spelled, and stores under the old keys open", async (t) => {
  const pi = await piUnder(t, wine(), unpack(t));
  const project = wine().path(pi.scratch.project);
  const lowerDrive = project.replace("Z:", "z:");
  await pi.runTasks(1);
  for (const folder of [project, lowerDrive, project.toUpperCase()])
    assert.match(await pi.storedReport(...startingIn(folder)), /\b1 task\b/, folder);

  const oldKey = createHash("sha256").update(lowerDrive).digest("hex").slice(0, 20);
  pi.scratch.write(
    join(pi.scratch.storeRoot, oldKey, "old.jsonl"),
    jsonLines([rootSearch(1), rootSearch(2)]),
  );
  for (const folder of [project, lowerDrive])
    assert.match(await pi.storedReport(...startingIn(folder)), /\b3 tasks/, folder);
});

test("a loaded addon cannot be replaced, and the next version's loads beside it", async (t) => {
  const root = unpack(t);
  const script = `import { spawnSync } from "node:child_process";
    import * as fs from "node:fs";
    import { addonFile } from "./lib/addon-file.js";
    import { version } from "./lib/version.js";
    await import("./lib/addon.js");
    const bytes = fs.readFileSync(addonFile);
    try { fs.writeFileSync(addonFile, bytes, { flag: "r+" }); } catch { console.log("refused"); }
    fs.writeFileSync(addonFile.replace(version, "99.0.0"), bytes);
    fs.writeFileSync("package.json", fs.readFileSync("package.json", "utf8").replace(version, "99.0.0"));
    spawnSync(process.execPath, ["next.js"], { stdio: "inherit" });`;
  writeFileSync(join(root, "update.js"), script);
  writeFileSync(
    join(root, "next.js"),
    'await import("./lib/addon.js"); console.log((await import("./lib/addon-file.js")).addonFile);',
  );
  const { stdout, stderr } = await wine().run(["update.js"], { cwd: root, env: { PATH: process.env.PATH } });
  assert.match(stdout, /^refused\n.*tooltime\.99\.0\.0\.win32-x64\.node\n$/, stdout + stderr);
});
