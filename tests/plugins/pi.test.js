// Detector modules in the real Pi.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startPi, TAKES_PATCHES, TOOLTIME, tooltimeScratch } from "../extension/support.js";
import { parseJsonLines, runPi, waitUntil } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { codesOf, everyCall, moduleOf } from "./support.js";

const RULE = "Mind the rule of acme.";
const ACME = moduleOf("acme", { call: everyCall });

test("a module's rule is promoted, and is given again by the next Pi from the stored findings", async (t) => {
  const config = { mode: "coach", minTotalDurationMs: 0, detectorModules: ["acme.mjs"] };
  const scratch = await tooltimeScratch(t, config, TAKES_PATCHES);
  scratch.write("agent/acme.mjs", ACME);
  const pi = await startPi(scratch);
  for (const _ of [1, 2, 3]) await pi.task([bash("sleep 0.05")]);
  const isGiven = () => scratch.model.requests.at(-1).includes(RULE);
  assert.ok(!isGiven());
  await pi.task();
  assert.ok(isGiven());
  assert.match(await pi.tooltime("report"), /The call of acme/);
  assert.equal((await pi.stop()).code, 0);
  assert.ok(scratch.traces().at(-1).injectedRuleIds.includes("acme-rule"));

  scratch.model.reply("Done");
  const { code, stderr } = await runPi(scratch, { extensions: [TOOLTIME], args: ["-p", "Again"] });
  assert.deepEqual([code, stderr, isGiven()], [0, "", true]);
});

test("each module or check that goes wrong is named once, and Pi carries on", async (t) => {
  const modules = {
    "throws.mjs": 'throw new Error("not today");',
    "clashes.mjs": moduleOf("core", { call: everyCall }),
    "hangs.mjs": "await new Promise(() => {});",
    "loops.mjs": "for (;;);",
    "acme.mjs": moduleOf("acme", {
      call: everyCall,
      broken: (task) => task.nothing.here,
      rejects: () => Promise.reject(new Error("late")),
      spins: () => {
        for (;;);
      },
    }),
  };
  const scratch = await tooltimeScratch(t, { detectorModules: ["missing.mjs", ...Object.keys(modules)] });
  for (const [file, source] of Object.entries(modules)) scratch.write(`agent/${file}`, source);
  const pi = await startPi(scratch);
  for (const _ of [1, 2]) await pi.task([bash("true")]);
  assert.deepEqual((await scratch.waitForTraces(2)).map(codesOf), [["acme.call"], ["acme.call"]]);

  const named = pi.notices().match(/\w+\.mjs(?= was not loaded)|acme\.\w+(?= failed)/g);
  const expected = ["missing.mjs", "throws.mjs", "clashes.mjs", "hangs.mjs", "loops.mjs"];
  assert.deepEqual(named, [...expected, "acme.broken", "acme.rejects", "acme.spins"]);
  assert.match(pi.notices(), /acme\.spins failed: it ran for more than 2 s/);
  assert.match(await pi.tooltime("status"), /throws\.mjs was not loaded.*acme\.broken failed/);
  assert.equal((await pi.stop()).code, 0);
});

test("nothing that a module leaves behind ends, hangs or writes on Pi", async (t) => {
  const modules = {
    "acme.mjs": moduleOf("acme", {
      call: everyCall,
      careless: () => {
        console.log("noise");
        process.stderr.write("noise");
        Promise.reject(new Error("unawaited"));
        setTimeout(() => process.exit(7));
        return [];
      },
    }),
    "stuck.mjs": moduleOf("stuck", {
      later: () => {
        queueMicrotask(() => {
          for (;;);
        });
        return [];
      },
    }),
  };
  const scratch = await tooltimeScratch(t, { detectorModules: Object.keys(modules) });
  for (const [file, source] of Object.entries(modules)) scratch.write(`agent/${file}`, source);
  const pi = await startPi(scratch);
  for (const _ of [1, 2]) await pi.task([bash("true")]);
  assert.deepEqual((await scratch.waitForTraces(2)).map(codesOf), [["acme.call"], ["acme.call"]]);
  const told = pi.notices();
  assert.match(told, /^Tooltime: .*acme\.mjs left an error unhandled: Error: unawaited \(acme\.mjs:\d+\)$/m);
  assert.match(told, /^Tooltime: The detector stuck\.later failed: its module stopped answering/m);
  const { code, stdout, stderr } = await pi.stop();
  assert.deepEqual([code, stdout.includes("noise"), stderr], [0, false, ""]);
});

test("reloading leaves no module's thread behind", async (t) => {
  const scratch = await tooltimeScratch(t, { detectorModules: ["acme.mjs"] });
  const beats = join(scratch.root, "beats");
  const beat = `import { appendFileSync } from "node:fs"; import { threadId } from "node:worker_threads";
    setInterval(() => appendFileSync(${JSON.stringify(beats)}, \`\${threadId}\\n\`), 5);`;
  scratch.write("agent/acme.mjs", `${beat}\n${ACME}`);
  const pi = await startPi(scratch);
  await pi.tooltime("reload");
  await pi.send({ type: "new_session" });
  await pi.task([bash("true")]);
  assert.deepEqual((await scratch.waitForTraces(1)).map(codesOf), [["acme.call"]]);
  scratch.write(beats, "");
  const ids = () => parseJsonLines(readFileSync(beats, "utf8"));
  await waitUntil(() => ids().length > 30);
  assert.equal(new Set(ids()).size, 1);
});

test("/tooltime reload takes up an edit, and import judges earlier sessions with the set", async (t) => {
  const scratch = await tooltimeScratch(t, { detectorModules: ["acme.mjs"] });
  scratch.model.reply({ tools: [bash("true")] }, "Done");
  await runPi(scratch, { args: ["-p", "Before Tooltime"] });
  scratch.write("agent/acme.mjs", ACME);
  const pi = await startPi(scratch);
  await pi.task([bash("true")]);

  scratch.write("agent/acme.mjs", moduleOf("acme", { call: () => [], edited: everyCall, broken: () => 1 }));
  await pi.tooltime("reload");
  assert.match(await pi.tooltime("import"), /Imported 1 task.*acme\.broken failed/);
  await pi.task([bash("true")]);
  assert.deepEqual((await scratch.waitForTraces(3)).map(codesOf), [
    ["acme.edited"],
    ["acme.call"],
    ["acme.edited"],
  ]);
});

test("a project's config can't load a module, even when the user trusts the project", async (t) => {
  const scratch = await tooltimeScratch(t);
  const mark = join(scratch.root, "ran");
  const source = `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(mark)}, "");\n${ACME}`;
  scratch.write("project/.pi/tooltime.json", {
    mode: "coach",
    detectorModules: [scratch.write("project/.pi/acme.mjs", source)],
  });
  const pi = await startPi(scratch, { args: ["--approve"] });
  await pi.task([bash("true")]);
  assert.match(pi.footer(), /coach/);
  assert.match(pi.notices(), /detectorModules is ignored in a project's file/);
  assert.deepEqual([existsSync(mark), codesOf((await scratch.waitForTraces(1))[0])], [false, []]);
});
