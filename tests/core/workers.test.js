// A worker can be stopped at any moment, whatever the addon is doing in it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fixture } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";

const ROUNDS = 30;
const LOG = JSON.stringify(fixture("sessions/basic.jsonl"));
const READ = `await Array.fromAsync(lab.readTraces(${LOG}))`;
const LOAD = `const lab = await import("pi-tooltime/lab"), core = await import("pi-tooltime");`;

/** Each is the code that gets ready, and the code that then runs over and over. */
const WORK = {
  readTraces: [LOAD, `await Promise.all([1, 2, 3].map(async () => ${READ}))`],
  "lab's analyzeTraces": [`${LOAD} const traces = ${READ};`, "lab.analyzeTraces(traces)"],
  "Core v1's analyzeTraces": [`${LOAD} const traces = ${READ};`, "core.analyzeTraces(traces)"],
  "a recorder that refuses an event": [
    LOAD,
    `const task = lab.createTaskRecorder({ sessionId: "s" });
     try { task.record({ type: "finish", callId: "1", isError: false }); } catch { task.finish(); }`,
  ],
  "a detector set's checks": [
    `${LOAD} const { everyCall, setOf } = await import("./tests/plugins/support.js");
     lab.registerDetectorSet(setOf("mine", { call: everyCall }));`,
    `await Array.fromAsync(lab.readTraces(${LOG}, { detectorSets: "mine" }))`,
  ],
};

for (const [name, [getReady, work]] of Object.entries(WORK)) {
  test(`the process outlives a worker that is stopped during ${name}`, () => {
    const inWorker = `import { parentPort } from "node:worker_threads";
      ${getReady}
      parentPort.postMessage("ready");
      for (;;) { ${work} }`;
    const program = `import { once } from "node:events";
      import { setTimeout } from "node:timers/promises";
      import { Worker } from "node:worker_threads";
      let stoppedCount = 0;
      for (let round = 0; round < ${ROUNDS}; round++) {
        const worker = new Worker(${JSON.stringify(inWorker)}, { eval: true });
        await once(worker, "message");
        await setTimeout(round);
        stoppedCount += await worker.terminate();
      }
      console.log(stoppedCount);`;
    const options = { cwd: packageRoot, encoding: "utf8", timeout: 180_000, killSignal: "SIGKILL" };
    const ran = spawnSync(process.execPath, ["--input-type=module", "-e", program], options);
    assert.deepEqual([ran.status, ran.stdout, ran.stderr], [0, `${ROUNDS}\n`, ""]);
  });
}
