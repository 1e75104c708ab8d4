import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import * as core from "pi-tooltime";
import * as lab from "pi-tooltime/lab";
import { fakeClock, thawed } from "../support/tasks.js";

const bash = (command) => ["bash", { command }];

// A task draws on few of these, so that its calls often meet their like.
const tools = fc.shuffledSubarray(
  [
    bash("npm test"),
    bash("npm test | tail -5"),
    bash("cargo build"),
    bash("find / -name x"),
    bash("rg total /etc"),
    bash("sleep 40"),
    bash("curl https://example.com"),
    bash("psql -c 'select 1'"),
    ["edit", { path: "a.js" }],
    ["grep", { pattern: "total" }],
    ["subagent", { task: "review" }],
    ["ask_user", { question: "Go on?" }],
  ],
  { minLength: 1, maxLength: 4 },
);

const result = fc.constantFrom(
  { result: "ok", isError: false },
  { result: "", isError: false },
  { result: "(no output)\n\nCommand exited with code 1", isError: true },
  { result: "Command timed out after 30 seconds", isError: true },
  { result: "Command aborted", isError: true },
);

// A step starts, updates or finishes the call in one of three slots, so calls overlap and some never end.
const step = fc.record({
  callId: fc.constantFrom("a", "a", "a", "b", "c"),
  afterMs: fc.constantFrom(0, 0.4, 150.5, 2_000, 6_000, 40_000, 70_000),
  tool: fc.nat(),
  updates: fc.constantFrom(false, false, false, true),
  result,
});

// Each other set can run beside core@1.
const otherSets = lab.listDetectorSets().filter(({ name }) => name !== "core");
const task = fc.record({
  tools,
  steps: fc.array(step, { maxLength: 60, size: "max" }),
  prompt: fc.constantFrom("Fix it", "Look online", "Ask the database", "Read the codebase"),
  slowCallMs: fc.constantFrom(undefined, 0, 1_000),
  outcome: fc.constantFrom("completed", "error", "aborted"),
  sets: fc.subarray(otherSets.map(({ id }) => id)),
});

function record(api, { tools, steps, prompt, slowCallMs, outcome, sets }) {
  const clock = fakeClock();
  const options = { sessionId: "session", taskId: "task", cwd: "/project", prompt, slowCallMs, clock };
  const recorder = api.createTaskRecorder({ ...options, detectorSets: ["core@1", ...sets] });
  const active = new Set();
  for (const { callId, afterMs, tool, updates, result } of steps) {
    const [toolName, input] = tools[tool % tools.length];
    clock.ms += afterMs;
    if (!active.has(callId)) {
      recorder.record({ type: "start", callId, toolName, input });
      active.add(callId);
    } else if (updates) {
      recorder.record({ type: "update", callId, toolName, input });
    } else {
      recorder.record({ type: "finish", callId, ...result });
      active.delete(callId);
    }
  }
  return recorder.finish(outcome);
}

test("the root's decoder reduces a lab trace to the trace that the root records", async () => {
  const fired = new Set();
  const property = fc.property(task, (task) => {
    const [wide, narrow] = [record(lab, task), record(core, task)];
    for (const { code } of wide.findings) fired.add(code);
    for (const trace of [wide, thawed(wide)]) {
      const decoded = core.decodeTaskTrace(trace);
      assert.deepEqual(decoded, { ok: true, value: narrow, warnings: [{ code: "normalized-trace" }] });
      assert.equal(JSON.stringify(decoded.value), JSON.stringify(narrow));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 1_000 });

  // The tasks must have given the decoder findings of every kind, to keep and to drop.
  const bundled = lab.listDetectorSets().filter(({ id }) => id === "core@1" || id === "shell@2");
  const codes = bundled.flatMap((set) => set.detectors.map(({ code }) => code));
  assert.deepEqual(
    codes.filter((code) => !fired.has(code)),
    [],
  );
});
