// Options, lifecycle and clocks.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  analyzeTraces,
  createTaskRecorder,
  decodeTaskTrace,
  formatAnalysis,
  TooltimeLifecycleError,
} from "pi-tooltime";
import { fakeClock, isDeeplyFrozen, recordTask, START, shell } from "../support/tasks.js";

const create = (options) => createTaskRecorder({ sessionId: "session", ...options });
const start = (callId, more) => ({ type: "start", callId, toolName: "read", input: { path: "a" }, ...more });
const finish = (callId, more) => ({ type: "finish", callId, result: "text", isError: false, ...more });
const throwSecret = () => {
  throw new Error("SECRET");
};

/** Throws this kind of error, with nothing of the caller's in it. */
function assertRefused(action, kind, code) {
  assert.throws(action, (error) => {
    assert.equal(error.constructor, kind);
    assert.equal(error.code, code);
    assert.doesNotMatch(`${error.stack.split("\n")[0]} ${error.cause} ${JSON.stringify(error)}`, /SECRET/);
    return true;
  });
}

test("a task goes from events to a report", () => {
  const task = createTaskRecorder({
    sessionId: "run-1",
    taskId: "case_2",
    cwd: process.cwd(),
    prompt: "Read the repository",
  });
  task.record(start("one"));
  task.record(finish("one"));
  const trace = task.finish("completed");
  assert.deepEqual([trace.sessionId, trace.taskId, trace.intent], ["run-1", "case_2", "repository"]);
  assert.match(
    formatAnalysis(analyzeTraces([trace]), { audience: "human", title: "Run 1" }),
    /^Run 1\n1 task · 1 tool call/,
  );
});

test("a trace has exactly Core v1's fields", () => {
  const { taskId, calls, ...trace } = recordTask([shell("grep -r x src", 250), shell("make", 50)]);
  assert.match(taskId, /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
  assert.deepEqual(trace, {
    schemaVersion: 1,
    sessionId: "session",
    startedAt: "2026-03-01T10:00:00.000Z",
    completedAt: "2026-03-01T10:00:00.300Z",
    outcome: "completed",
    mode: "analytics",
    injectedRuleIds: [],
    taskWallMs: 300,
    toolWallMs: 300,
    toolCallMs: 300,
    suspectedWasteMs: 0,
    findings: [],
    droppedCallCount: 0,
  });
  const common = { toolName: "bash", isError: false, resultKind: "nonempty" };
  assert.deepEqual(
    calls.map(({ fingerprint, ...call }) => call),
    [
      {
        ...common,
        family: "repository",
        operation: "search",
        scope: "targeted",
        mutates: false,
        sequence: 1,
        startOffsetMs: 0,
        durationMs: 250,
      },
      {
        ...common,
        family: "shell",
        operation: "command",
        mutates: true,
        sequence: 2,
        startOffsetMs: 250,
        durationMs: 50,
      },
    ],
  );
});

test("options hold to their types and ranges", () => {
  const bad = (kind, name, values) => {
    for (const value of values) assertRefused(() => create({ [name]: value }), kind);
  };
  bad(TypeError, "sessionId", [undefined, "", "SECRET.x", "é", "a".repeat(129), 1, null]);
  bad(TypeError, "taskId", ["", "SECRET x", "a".repeat(129), 1, null]);
  bad(TypeError, "cwd", ["", "a".repeat(4_097), 1, null]);
  bad(TypeError, "mode", ["off", "SECRET", 1, null]);
  bad(TypeError, "prompt", [1, null, {}]);
  bad(TypeError, "intent", ["SECRET", "", 1]);
  bad(TypeError, "clock", [null, 1, {}, { monotonicNow: () => 0 }]);
  bad(RangeError, "slowCallMs", [-1, 1.5, 3_600_001, Number.NaN, "5", null]);
  bad(RangeError, "maxCalls", [0, 1.5, 5_001, Number.POSITIVE_INFINITY, "5"]);
  for (const options of [undefined, null, "SECRET", new Proxy({}, { get: throwSecret })]) {
    assertRefused(() => createTaskRecorder(options), TypeError);
  }
  const longest = {
    sessionId: "a".repeat(128),
    cwd: "/".repeat(4_096),
    slowCallMs: 3_600_000,
    maxCalls: 5_000,
  };
  assert.equal(create({ ...longest, mode: "coach" }).finish().mode, "coach");
  assert.equal(create({ slowCallMs: 0, maxCalls: 1, taskId: undefined }).finish().mode, "analytics");
});

test("the cwd is the one at construction, and a relative one is resolved", (t) => {
  const here = process.cwd();
  const tasks = [create(), create({ cwd: "." })];
  process.chdir("..");
  t.after(() => process.chdir(here));
  for (const task of tasks) {
    task.record(start("one", { input: { path: here } }));
    assert.equal(task.finish().calls[0].scope, "project");
  }
});

test("slowCallMs is 5,000 unless given", () => {
  const codes = (ms, options) =>
    recordTask([shell("rg x", ms, { result: "" })], options).findings.map(({ code }) => code);
  assert.deepEqual(
    [codes(4_999), codes(5_000), codes(7, { slowCallMs: 7 })],
    [[], ["search.slow-empty"], ["search.slow-empty"]],
  );
});

test("sequences follow starts; the wall is a union, and the sum can pass the task's length", () => {
  const clock = fakeClock();
  const task = create({ clock });
  for (const [ms, event] of [
    [10, start("a")],
    [20, start("b")],
    [60, finish("b")],
    [100, finish("a")],
    [110, start("a")],
    [120, finish("a")],
  ]) {
    clock.ms = ms;
    task.record(event);
  }
  const { calls, taskWallMs, toolWallMs, toolCallMs } = task.finish();
  assert.deepEqual(
    calls.map((call) => [call.sequence, call.startOffsetMs, call.durationMs]),
    [
      [1, 10, 90],
      [2, 20, 40],
      [3, 110, 10],
    ],
  );
  assert.deepEqual([taskWallMs, toolWallMs, toolCallMs], [120, 100, 140]);
});

test("an update changes the tool or the input, and keeps what it leaves out", () => {
  const task = create();
  const updates = [
    { toolName: "edit" },
    { input: { path: "/" } },
    { toolName: "bash", input: { command: "npm test" } },
    {},
  ];
  for (const update of updates) {
    task.record(start("one"));
    task.record({ type: "update", callId: "one", ...update });
    task.record(finish("one"));
  }
  task.record(start("one"));
  const { calls } = task.finish();
  assert.deepEqual(
    calls.slice(0, 3).map(({ operation, scope }) => [operation, scope]),
    [
      ["mutate", "targeted"],
      ["read", "root"],
      ["test-full", "full"],
    ],
  );
  assert.equal(calls[3].fingerprint, calls[4].fingerprint);
});

test("each lifecycle error has its code, and a rejected event changes nothing", () => {
  const clock = fakeClock();
  const task = create({ maxCalls: 2, clock });
  const refused = (event, code) => assertRefused(() => task.record(event), TooltimeLifecycleError, code);
  task.record(start("SECRET"));
  clock.ms = 900;
  refused(start("SECRET", { toolName: "edit" }), "duplicate-call");
  refused(finish("SECRET2"), "unknown-call");
  refused({ type: "update", callId: "SECRET2" }, "unknown-call");
  clock.ms = 5;
  task.record(finish("SECRET"));
  refused(finish("SECRET"), "unknown-call");
  task.record(start("SECRET"));
  refused(start("other"), "call-limit");
  assertRefused(() => task.finish("SECRET"), TypeError);

  const { calls, droppedCallCount } = task.finish();
  assert.deepEqual(
    [calls.map(({ toolName, durationMs }) => [toolName, durationMs]), droppedCallCount],
    [
      [
        ["read", 5],
        ["read", 0],
      ],
      0,
    ],
  );
  for (const event of [start("a"), finish("SECRET"), { type: "update", callId: "a" }, null])
    refused(event, "task-finished");
  const error = new TooltimeLifecycleError("call-limit");
  assert.ok(error instanceof Error);
  assert.equal(error.name, "TooltimeLifecycleError");
});

test("500 calls are the limit unless given", () => {
  const task = create();
  for (let count = 0; count < 500; count++) task.record(start(`call-${count}`));
  assertRefused(() => task.record(start("more")), TooltimeLifecycleError, "call-limit");
});

test("an event with a wrong value is a TypeError", () => {
  const task = create();
  task.record(start("a".repeat(256), { toolName: "b".repeat(256) }));
  task.record(start("\ud800"));
  task.record(start("\ud801"));
  for (const event of [
    undefined,
    "SECRET",
    { type: "SECRET", callId: "a" },
    start(""),
    start(1),
    start("a".repeat(257)),
    start("a", { toolName: "" }),
    start("a", { toolName: undefined }),
    start("a", { toolName: "b".repeat(257) }),
    { type: "update", callId: "\ud800", toolName: null },
    finish("\ud800", { isError: 0 }),
    finish("\ud800", { isError: undefined }),
    Object.defineProperty(start("a"), "input", { get: throwSecret }),
  ]) {
    assertRefused(() => task.record(event), TypeError);
  }
  assert.equal(task.finish().calls.length, 3);
});

test("finish closes active calls as failed at one moment, and gives one frozen trace for good", () => {
  let ms = 0;
  const task = create({ clock: { monotonicNow: () => (ms += 10), wallNow: () => new Date(START) } });
  task.record(start("a", { toolName: "bash", input: { command: "find /" } }));
  task.record(start("b"));
  const trace = task.finish("aborted");
  assert.deepEqual(
    trace.calls.map((call) => [call.startOffsetMs + call.durationMs, call.isError, call.resultKind]),
    Array(2).fill([30, true, "error"]),
  );
  assert.equal(trace.outcome, "aborted");
  assert.equal(task.finish("error"), trace);
  assert.ok(trace.findings.length === 1 && isDeeplyFrozen(trace));
});

test("a bad clock reading is a RangeError, after which the task goes on", () => {
  const clock = fakeClock();
  let wall = new Date(START);
  const task = create({
    clock: { monotonicNow: () => (clock.ms === "throw" ? throwSecret() : clock.ms), wallNow: () => wall },
  });
  clock.ms = 10;
  task.record(start("a"));
  for (clock.ms of [9, Number.NaN, Number.POSITIVE_INFINITY, "11", "throw", 1e300]) {
    for (const action of [() => task.record(start("b")), () => task.record(finish("a")), () => task.finish()])
      assertRefused(action, RangeError);
  }
  clock.ms = 20;
  for (wall of [new Date(Number.NaN), START, null]) assertRefused(() => task.finish(), RangeError);
  assertRefused(() => create({ clock: { monotonicNow: () => 0, wallNow: throwSecret } }), RangeError);

  wall = new Date(START - 5_000);
  const trace = task.finish();
  assert.deepEqual([trace.completedAt, trace.calls[0].durationMs], [trace.startedAt, 10]);
});

test("a span's ends are rounded, so that it never outlasts its task", () => {
  const clock = fakeClock();
  clock.ms = -1000;
  const task = create({ clock });
  clock.ms += 0.5;
  task.record(start("a"));
  clock.ms += 1.5;
  task.record(finish("a"));
  const trace = task.finish();
  assert.deepEqual([trace.calls[0].startOffsetMs, trace.calls[0].durationMs, trace.taskWallMs], [1, 1, 2]);
  assert.deepEqual(decodeTaskTrace(trace), { ok: true, value: trace, warnings: [] });
});

test("a clock that finishes the task from within can't corrupt it", () => {
  let isArmed = false;
  const monotonicNow = () => {
    if (isArmed) {
      isArmed = false;
      task.finish();
    }
    return 0;
  };
  const task = create({ clock: { monotonicNow, wallNow: () => new Date(START) } });
  isArmed = true;
  assertRefused(() => task.record(start("a")), TooltimeLifecycleError, "task-finished");
  assert.deepEqual(task.finish().calls, []);
});

test("the largest task keeps its 1,000 costliest findings", () => {
  const trace = recordTask(
    Array.from({ length: 5_000 }, (_, index) => shell(`find / -name ${index}`, index + 1)),
    { maxCalls: 5_000 },
  );
  assert.deepEqual([trace.calls.length, trace.findings.length], [5_000, 1_000]);
  assert.deepEqual(
    [trace.findings[0].suspectedWasteMs, trace.findings[999].suspectedWasteMs],
    [5_000, 4_001],
  );
  assert.deepEqual(decodeTaskTrace(trace), { ok: true, value: trace, warnings: [] });
});
