// Seeded properties of the whole engine, through its public faces.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import * as core from "pi-tooltime";
import * as lab from "pi-tooltime/lab";
import { scratchFolder } from "../support/cli.js";
import { Script } from "../support/session-script.js";
import { fakeClock, jsonLines, recordTask, thawed } from "../support/tasks.js";

const MARKER = "zqxmarker";
const RUNS = { seed: 20_260_301, numRuns: 300 };
const check = (...parts) => fc.assert(fc.property(...parts), RUNS);

const marked = fc
  .tuple(fc.string({ unit: "binary", maxLength: 8 }), fc.string())
  .map((ends) => ends.join(MARKER));
const command = fc.oneof(
  marked,
  fc.constantFrom(
    "npm test",
    "npm test | tail",
    "find /",
    "grep -r a /usr",
    "sleep 40",
    "cat a",
    "psql -c 'select 1'",
  ),
  marked.map((text) => `./${text} && rg ${text}`),
);
const request = fc.oneof(
  fc.record({ toolName: fc.constant("bash"), input: fc.record({ command }) }),
  fc.record({
    toolName: fc.constantFrom("read", "edit", "grep", "web_search", `${MARKER}!`),
    input: fc.oneof(
      fc.jsonValue(),
      fc.record({ path: marked, action: marked, query: marked }, { requiredKeys: [] }),
    ),
  }),
);
const answer = fc.record({
  result: fc.oneof(marked, fc.constantFrom("", "Command timed out after 1 seconds")),
  isError: fc.boolean(),
});
const step = fc.record({
  type: fc.constantFrom("start", "start", "finish", "finish", "update"),
  callId: fc.constantFrom(`${MARKER}1`, `${MARKER}2`, `${MARKER}3`),
  afterMs: fc.oneof(fc.double({ min: 0, max: 3, noNaN: true }), fc.nat(50_000)),
  request,
  answer,
});
const events = fc.record({
  prompt: fc.oneof(marked, fc.constantFrom("the db", "the repo")),
  steps: fc.array(step, { maxLength: 40, size: "max" }),
});

/** Events in any order: those that the recorder refuses are part of the test. */
function play({ prompt, steps }, api = lab, errors = []) {
  const clock = fakeClock();
  const task = api.createTaskRecorder({
    sessionId: "s",
    cwd: `/${MARKER}`,
    prompt,
    clock,
    maxCalls: 12,
    detectorSets: "core,shell,experimental",
  });
  for (const { afterMs, request, answer, ...event } of steps) {
    clock.ms += afterMs;
    try {
      task.record({ ...event, ...request, ...answer });
    } catch (error) {
      assert.ok(error instanceof core.TooltimeLifecycleError);
      errors.push(error.message);
    }
  }
  return task.finish();
}

/** A recorded trace with a few of its values replaced by anything. */
const damagedTrace = fc
  .tuple(
    events,
    fc.array(
      fc.tuple(
        fc.nat(),
        fc.oneof(
          fc.jsonValue({ maxDepth: 1 }),
          fc.nat(9),
          marked.map((text) => `${text}!`),
        ),
      ),
      { maxLength: 3 },
    ),
  )
  .map(([recorded, damage]) => {
    const trace = thawed(play(recorded));
    const places = (object) =>
      Object.entries(object).flatMap(([key, value]) => [
        [object, key],
        ...(Object(value) === value ? places(value) : []),
      ]);
    const all = places(trace);
    for (const [pick, value] of damage) Reflect.set(...all[pick % all.length], value);
    return thawed(trace);
  });

test("any events give a trace that decodes with no warning", async () => {
  await check(events, fc.constantFrom(core, lab), (recorded, api) => {
    const trace = play(recorded, api);
    assert.deepEqual(api.decodeTaskTrace(thawed(trace)), { ok: true, value: trace, warnings: [] });
  });
});

test("no marker leaves the recorder, in a trace, a report, guidance or an error", async () => {
  await check(events, (recorded) => {
    const errors = [];
    const trace = play(recorded, lab, errors);
    const analysis = lab.analyzeTraces([trace]);
    const guidance = lab.buildGuidance(analysis, { minTasks: 1, minTotalDurationMs: 0 });
    assert.ok(
      !JSON.stringify([
        trace,
        errors,
        guidance,
        lab.formatAnalysis(analysis, { audience: "human" }),
      ]).includes(MARKER),
    );
  });
});

test("decoding is idempotent", async () => {
  await check(damagedTrace, fc.constantFrom(core, lab), (trace, api) => {
    const { ok, value } = api.decodeTaskTrace(trace);
    fc.pre(ok);
    assert.deepEqual(api.decodeTaskTrace(value), { ok, value, warnings: [] });
  });
});

test("an analysis doesn't depend on order, nor on whether its traces were decoded first", async () => {
  const twoOrders = fc
    .array(damagedTrace, { maxLength: 5 })
    .chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })));
  await check(twoOrders, ([traces, shuffled]) => {
    assert.deepEqual(
      lab.analyzeTraces(shuffled.map((trace) => lab.decodeTaskTrace(trace).value)),
      lab.analyzeTraces(traces),
    );
  });
});

test("a file's traces are those that the decoder gives", async (t) => {
  // A file's reader forgives 1 ms, and the decoder doesn't.
  const isJustOver = (trace) =>
    trace.suspectedWasteMs === trace.toolWallMs + 1 || trace.toolWallMs === trace.taskWallMs + 1;
  const traces = (await fc.sample(damagedTrace, RUNS)).filter((trace) => !isJustOver(trace));
  const file = scratchFolder(t).write("traces.jsonl", jsonLines(traces));
  const decoded = traces.flatMap((trace) => lab.decodeTaskTrace(trace).value ?? []);
  assert.ok(decoded.length > 100 && decoded.length < traces.length);
  assert.deepEqual(await Array.fromAsync(lab.readTraces(file, { onWarning() {} })), decoded);
});

/** Pi's shell ends every failure with a status, so there one without a status is taken for a refusal. */
const withStatus = (call) =>
  call.isError && !/^Command .*$/m.test(call.result)
    ? { ...call, result: `${call.result}\n\nCommand exited with code 1` }
    : call;

// Of these only core@1 judges a refusal as it does any other failure.
for (const [detectorSets, asWritten] of [
  ["core@1", (call) => call],
  ["recommended", withStatus],
]) {
  test(`a replayed session's calls and findings are those that the recorder gives, under ${detectorSets}`, async (t) => {
    const call = fc
      .record({ request, answer, ms: fc.nat(50_000) })
      .map(({ request, answer, ms }) => asWritten({ ...request, ...answer, ms }));
    const tasks = await fc.sample(fc.array(call, { maxLength: 12, size: "max" }), RUNS);
    const script = new Script();
    for (const calls of tasks) {
      script.wait(10).user();
      for (const { toolName, input, ms, result, isError } of calls)
        script.call(toolName, input, ms, { text: result, isError });
      script.answer();
    }
    const replayed = await Array.fromAsync(
      lab.readTraces(scratchFolder(t).write("session.jsonl", script.text()), { detectorSets }),
    );
    const judged = ({ calls, findings, toolWallMs }) => ({
      calls: calls.map(({ fingerprint, failure, ...call }) => ({
        ...call,
        failure: failure?.replace("refused", "other"),
      })),
      findings,
      toolWallMs,
    });
    assert.deepEqual(
      replayed.map(judged),
      tasks.map((calls) => judged(recordTask(calls, { api: lab, detectorSets, inTurns: true }))),
    );
  });
}
