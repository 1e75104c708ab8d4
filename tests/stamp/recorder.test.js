// Clocks and event orders that a real Pi cannot be made to produce. The usual ones are in transcript.test.js.

import assert from "node:assert/strict";
import { test } from "node:test";
import { recordStamps } from "../../extension/stamp/recorder.js";
import { resolveSettings } from "../../extension/stamp/settings.js";

const REPLY = { role: "assistant", timestamp: 100, api: "a", provider: "p", model: "m", stopReason: "stop" };
const ORIGIN = { api: "a", provider: "p", model: "m", stopReason: "stop" };

/** Plays `[time, event]` steps, and returns the stamps. A step that is an object changes the settings. */
function play(initial, steps) {
  const handlers = [];
  const stamps = [];
  const pi = {
    on: (type, handler) => handlers.push({ type, handler }),
    appendEntry: (_type, data) => stamps.push(data),
  };
  const ctx = { sessionManager: { getLeafEntry: () => undefined } };
  let settings = initial;
  let now;
  recordStamps(
    pi,
    () => resolveSettings(settings),
    () => now,
  );
  for (const step of steps) {
    if (!Array.isArray(step)) {
      settings = step;
      continue;
    }
    const [time, event] = step;
    now = time;
    for (const { type, handler } of handlers) if (type === event.type) handler(event, ctx);
  }
  return stamps;
}

const update = (time, assistantMessageEvent) => [time, { type: "message_update", assistantMessageEvent }];
const finish = (time, message = REPLY) => [
  [time, { type: "message_end", message }],
  [9000, { type: "turn_end", message, toolResults: [] }],
];
const start = (time, toolCallId, fields) => [time, { type: "tool_execution_start", toolCallId, ...fields }];
const end = (time, toolCallId, durationMs) => [time, { type: "tool_execution_end", toolCallId, durationMs }];
const results = (...ids) => [
  9000,
  {
    type: "turn_end",
    message: REPLY,
    toolResults: ids.map((toolCallId) => ({ toolCallId, toolName: "bash" })),
  },
];
const toolSpans = (steps, settings = { toolStamps: true }) =>
  play(settings, steps)
    .filter((stamp) => stamp.kind === "tool")
    .map((stamp) => [stamp.toolCallId, stamp.startedAt, stamp.completedAt]);

test("first content is the first update that carries something", () => {
  const empty = [
    { type: "text_start" },
    { type: "text_delta", delta: "" },
    { type: "thinking_end", content: "" },
  ];
  for (const content of [
    { type: "text_delta", delta: "a" },
    { type: "thinking_delta", delta: "a" },
    { type: "toolcall_delta", delta: "{" },
    { type: "text_end", content: "a" },
    { type: "toolcall_end", toolCall: {} },
  ]) {
    const steps = [
      ...empty.map((event) => update(110, event)),
      update(120, content),
      update(130, content),
      ...finish(200),
    ];
    assert.deepEqual(play({}, steps), [
      { version: 3, role: "assistant", timestamp: 100, firstContentAt: 120, completedAt: 200 },
    ]);
  }
});

test("a clock that runs backwards leaves the timestamp and the metadata", () => {
  const untimed = { role: "assistant", timestamp: 100 };
  const delta = { type: "text_delta", delta: "a" };
  for (const steps of [
    finish(99),
    finish(Number.NaN),
    [update(300, delta), ...finish(200)],
    [update(50, delta), ...finish(200)],
  ]) {
    assert.deepEqual(play({}, steps), [{ version: 2, ...untimed }]);
    assert.deepEqual(play({ assistantMetadata: "compact" }, steps), [
      { version: 4, ...untimed, metadata: ORIGIN },
    ]);
  }
});

test("a message with no valid time gets no stamp, and an unknown stop reason no metadata", () => {
  assert.deepEqual(play({}, finish(200, { ...REPLY, timestamp: undefined })), []);
  assert.deepEqual(
    play({ assistantMetadata: "compact" }, finish(200, { ...REPLY, stopReason: "deferred" })),
    [{ version: 3, role: "assistant", timestamp: 100, completedAt: 200 }],
  );
});

test("metadata keeps valid figures and five diagnostic summaries, and nothing private", () => {
  const diagnostic = {
    type: "retry\n",
    details: { a: "private" },
    error: { name: "E", code: 503, message: "private", stack: "private" },
  };
  const message = {
    ...REPLY,
    content: [{ type: "text", text: "private", textSignature: "private" }],
    errorMessage: "private",
    responseId: "id\x07",
    usage: { input: 5, output: -1, cacheRead: Number.NaN, cost: { total: "1" } },
    diagnostics: [null, ...Array(6).fill(diagnostic)],
  };
  assert.deepEqual(play({ assistantMetadata: "expanded" }, finish(200, message))[0].metadata, {
    ...ORIGIN,
    responseId: "id",
    usage: { input: 5 },
    diagnosticCount: 7,
    diagnostics: Array(5).fill({ type: "retry", errorName: "E", errorCode: "503" }),
  });
});

test("a tool's span is Pi's duration, and of no length if the tool never ran", () => {
  const steps = [start(0, "a"), start(0, "b"), end(50, "b"), end(2300, "a", 200.4), results("a", "b")];
  assert.deepEqual(toolSpans(steps), [
    ["a", 2100, 2300],
    ["b", 50, 50],
  ]);
});

test("duplicate, unmatched, malformed and backwards observations are ignored", () => {
  const steps = [
    ...[start(10, "twice"), start(30, "twice"), end(20, "twice", 10), end(40, "twice", 10)],
    ...[end(20, "unstarted", 5), start(10, "unfinished")],
    ...[start(10, "backwards"), end(9, "backwards", 5), start(10, "negative"), end(20, "negative", -5)],
    ...[start(10, ""), end(20, "", 5)],
    results("twice", "twice", "unstarted", "unfinished", "backwards", "negative", ""),
  ];
  assert.deepEqual(toolSpans(steps), [["twice", 10, 20]]);
});

test("a turn times 256 calls, not counting nested ones", () => {
  const ids = Array.from({ length: 300 }, (_, at) => `call ${at}`);
  const steps = ids.flatMap((id) => [
    start(1, id),
    start(1, `${id}/1`, { parentToolCallId: id }),
    end(2, id, 1),
  ]);
  assert.deepEqual(
    toolSpans([...steps, results(...ids)]).map(([id]) => id),
    ids.slice(0, 256),
  );
});

test("a call is forgotten at a new turn, the run's end and shutdown", () => {
  for (const type of ["turn_start", "agent_end", "session_shutdown"]) {
    assert.deepEqual(toolSpans([start(1, "a"), end(2, "a", 1), [3, { type }], results("a")]), []);
  }
});

test("a call that began while tool stamps were off is not stamped later", () => {
  const steps = [
    start(1, "a"),
    { toolStamps: true },
    start(1, "b"),
    end(2, "a", 1),
    end(2, "b", 1),
    results("a", "b"),
  ];
  assert.deepEqual(toolSpans(steps, {}), [["b", 1, 2]]);
});
