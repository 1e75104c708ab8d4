import assert from "node:assert/strict";
import { test } from "node:test";
import { analyzeTraces, formatAnalysis } from "pi-tooltime";
import { edit, isDeeplyFrozen, recordTask, rootSearch, START, shell, thawed } from "../support/tasks.js";

const tool = (toolName, ms, more) => ({ toolName, input: {}, ms, ...more });

test("traces add up, from any iterable, and malformed ones are only counted", () => {
  function* traces() {
    yield recordTask([shell("find /", 10), shell("find ~", 20), tool("read", 5, { isError: true })], {
      taskId: "same",
      mode: "coach",
    });
    yield { ...rootSearch(40, { taskId: "same", at: START + 1_000 }), droppedCallCount: 7 };
    yield* [null, { schemaVersion: 2 }, { ...rootSearch(1), toolWallMs: 2 }];
  }
  const analysis = analyzeTraces(traces());
  const { code, signature, confidence, guidanceId, guidance } = rootSearch(1).findings[0];
  const times = (all, waste) => ({
    taskWallMs: all,
    toolWallMs: all,
    toolCallMs: all,
    suspectedWasteMs: waste,
  });
  assert.deepEqual(analysis, {
    taskCount: 2,
    ...times(75, 70),
    callCount: 11,
    failureCount: 1,
    rejectedTraceCount: 3,
    droppedCallCount: 7,
    tools: [
      { toolName: "bash", callCount: 3, failureCount: 0, callMs: 70 },
      { toolName: "read", callCount: 1, failureCount: 1, callMs: 5 },
    ],
    findings: [
      {
        code,
        signature,
        confidence,
        guidanceId,
        guidance,
        taskCount: 2,
        occurrenceCount: 3,
        totalWasteMs: 70,
        lastSeenAt: "2026-03-01T10:00:01.040Z",
      },
    ],
    modes: [
      { mode: "analytics", taskCount: 1, ...times(40, 40) },
      { mode: "coach", taskCount: 1, ...times(35, 30) },
    ],
  });
  assert.ok(isDeeplyFrozen(analysis));
});

test("tools sort by time, then calls, then name", () => {
  const calls = [tool("b_x", 5), tool("b-x", 5), tool("z", 2), tool("z", 3), tool("y", 6)];
  assert.deepEqual(
    analyzeTraces([recordTask(calls)]).tools.map(({ toolName }) => toolName),
    ["y", "z", "b-x", "b_x"],
  );
});

test("findings sort by time, then tasks, then code, then confidence", () => {
  const loop = (ms) => recordTask([shell("npm test"), edit(), shell("npm test", ms)]);
  const slowEmpty = (ms) => recordTask([shell("rg a", ms, { result: "" })], { slowCallMs: 1 });
  const outside = recordTask([shell("rg a /usr", 10)]);
  const order = (...traces) =>
    analyzeTraces(traces).findings.map(({ code, confidence }) => `${code} ${confidence}`);
  assert.deepEqual(order(slowEmpty(10), outside, rootSearch(10), loop(5), loop(5)), [
    "test.full-suite-loop high",
    "search.broad-scope high",
    "search.broad-scope medium",
    "search.slow-empty medium",
  ]);
  assert.equal(order(slowEmpty(11), loop(5), loop(5))[0], "search.slow-empty medium");
});

test("more than 100,000 items, or an unsafe sum, is a RangeError", () => {
  assert.equal(analyzeTraces(Array(100_000)).rejectedTraceCount, 100_000);
  let isClosed = false;
  function* endless() {
    try {
      for (;;) yield null;
    } finally {
      isClosed = true;
    }
  }
  assert.throws(() => analyzeTraces(endless()), RangeError);
  assert.ok(isClosed);
  for (const total of ["taskWallMs", "toolCallMs", "droppedCallCount"]) {
    const huge = { ...recordTask([]), [total]: Number.MAX_SAFE_INTEGER };
    assert.equal(analyzeTraces([huge]).taskCount, 1);
    assert.throws(() => analyzeTraces([huge, huge]), RangeError);
  }
});

test("what isn't iterable, or throws on the way, is our own TypeError", () => {
  function* failing() {
    yield rootSearch(1);
    throw new RangeError("SECRET");
  }
  for (const traces of [undefined, 1, {}, failing()]) {
    assert.throws(
      () => analyzeTraces(traces),
      (error) => error instanceof TypeError && !error.message.includes("SECRET"),
    );
  }
});

test("a human sees custom tools and a clean title; a model sees neither", () => {
  const analysis = analyzeTraces([
    recordTask([tool("acme_web_search", 9), tool("browser_read", 8), tool("acme_magic", 7), shell("ls")]),
  ]);
  const human = (title) => formatAnalysis(analysis, { audience: "human", title });
  assert.match(human(), /^Tooltime report\n[\s\S]*acme_magic/);
  assert.equal(human("a\nb\x1b[31m\x9b").split("\n")[0], "a b [31m");
  assert.equal(human("x".repeat(500)).split("\n")[0], "x".repeat(120));

  const model = formatAnalysis(analysis, { audience: "model", title: "acme" });
  assert.doesNotMatch(model, /acme|browser/);
  assert.match(model, /^Tooltime report\n[\s\S]*bash .*\n +web +17ms .* 2 calls\n +other +7ms/);
  assert.match(formatAnalysis(analyzeTraces([]), { audience: "human" }), /No tasks/);
});

test("formatAnalysis needs an audience, and an analysis that it made", () => {
  const analysis = analyzeTraces([]);
  for (const options of [undefined, {}, { audience: "robot" }, { audience: "human", title: 1 }]) {
    assert.throws(() => formatAnalysis(analysis, options), TypeError);
  }
  for (const forged of [thawed(analysis), Object.create(analysis), new Proxy(analysis, {}), null]) {
    assert.throws(() => formatAnalysis(forged, { audience: "model" }), TypeError);
  }
});
