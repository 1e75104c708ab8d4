// What a detector in JavaScript is shown, and what it never is.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import * as lab from "pi-tooltime/lab";
import { fixture, scratchFolder } from "../support/cli.js";
import { packageRoot, parseJsonLines } from "../support/pi.js";
import { Script } from "../support/session-script.js";
import { isDeeplyFrozen, recordTask } from "../support/tasks.js";
import { setOf } from "./support.js";

/** The arguments of each check. */
const shown = [];
const detectorSets = lab.registerDetectorSet(setOf("spy", { look: (...given) => shown.push(given) && [] }));

async function shownBy(work) {
  await work();
  return shown.splice(0);
}
const reading = (path) => () => Array.fromAsync(lab.readTraces(path, { detectorSets, onWarning() {} }));

/** Calls with a secret in every place that holds a user's text. */
const callsWith = (secret) =>
  [
    ["bash", { command: `${secret} --token ${secret} | grep ${secret} > /tmp/${secret}.log` }],
    ["bash", { command: `npm run ${secret} && curl https://${secret}.example/${secret}` }],
    ["read", { path: `/${secret}/${secret}.ts`, offset: 3 }],
    ["edit", { path: `${secret}.ts`, edits: [{ oldText: secret, newText: secret }] }],
    ["write", { path: `${secret}.ts`, content: secret }],
    ["grep", { pattern: secret, [secret]: secret }],
    [`Tool of ${secret}`, { query: secret }],
  ].flatMap(([toolName, input]) =>
    [false, true].map((isError) => ({ toolName, input, isError, result: secret })),
  );

test("no prompt, path, command or result reaches a detector, as text or as a hash", async (t) => {
  const { write } = scratchFolder(t);
  const fromLog = (secret) => {
    const script = new Script({ id: secret, cwd: `/home/${secret}` }).user(`Search the web for ${secret}`);
    for (const { toolName, input, isError, result } of callsWith(secret)) {
      script.call(toolName, input, 100, { text: result, isError });
      script.entries.at(-2).message.model = `/models/${secret}/small`;
    }
    return reading(write(`${secret}.jsonl`, script.answer().user(secret).answer().text()));
  };
  const fromHarness = (secret) => () => {
    const ids = { sessionId: secret, taskId: secret, caseId: secret };
    recordTask(callsWith(secret), { api: lab, detectorSets, prompt: secret, cwd: `/${secret}`, ...ids });
  };
  for (const record of [fromLog, fromHarness]) {
    const [one, other] = [await shownBy(record("zebracanary")), await shownBy(record("quailcanary"))];
    const [[task, ...rest], next] = one;
    assert.equal(next?.[0].earlierCalls.length, record === fromLog ? 14 : undefined);
    assert.deepEqual([task.allCalls.length, rest], [14, []]);
    assert.doesNotMatch(JSON.stringify(one), /canary/i);
    assert.deepEqual(one, other);
  }
});

test("digests are small numbers that are equal when their texts are, and absent when unknown", async () => {
  const calls = [
    { toolName: "read", input: { path: "a.ts" }, result: "one" },
    { toolName: "read", input: { path: "/project/a.ts", limit: 5 }, result: "two" },
    { toolName: "read", input: { path: "a.ts" }, result: "two" },
    { toolName: "search", input: { text: "x".repeat(40_000) } },
  ];
  const [[task]] = await shownBy(() => recordTask(calls, { api: lab, detectorSets }));
  const alike = (digest) =>
    task.calls.map((call) => task.calls.findIndex((it) => it[digest] === call[digest]));
  assert.deepEqual(["input", "target", "result"].map(alike), [
    [0, 1, 0, 3],
    [0, 0, 0, 3],
    [0, 1, 1, 3],
  ]);
  assert.deepEqual(
    ["input", "target"].filter((digest) => digest in task.calls[3]),
    [],
  );
  assert.ok(task.calls.every(({ result }) => Number.isInteger(result) && result >= 1 && result < 30));
});

test("traces --facts prints what a detector is given, with the ids of the task", async (t) => {
  const folders = [fixture("sessions"), fixture("cases")];
  const { run } = scratchFolder(t);
  const given = (await shownBy(reading(folders))).map(([task]) => task);
  assert.ok(given.every(isDeeplyFrozen));
  assert.ok(given.some((task) => task.allCalls.length > task.calls.length));

  const lines = parseJsonLines(run(["traces", "--facts", ...folders]).stdout);
  // Logs are judged side by side, and a fork's copy of a task is judged too.
  const inWords = (task) => inspect(structuredClone(task), { depth: null, sorted: true });
  const seen = new Set(given.map(inWords));
  assert.ok(lines.length > 40);
  for (const { taskId, sessionId, startedAt, ...facts } of lines) assert.ok(seen.has(inWords(facts)), taskId);
  const idsOf = (tasks) =>
    tasks
      .filter((task) => !task.betweenTasks)
      .map(({ sessionId, taskId, startedAt }) => [sessionId, taskId, startedAt].join())
      .sort();
  assert.deepEqual(idsOf(lines), idsOf(parseJsonLines(run(["traces", ...folders]).stdout)));

  const stored = run(["traces", "--facts", fixture("stored/traces-v1.jsonl")]);
  assert.deepEqual([stored.status, stored.stdout], [1, ""]);
  assert.match(stored.stderr, /needs session files/);
});

test("the docs name every fact", () => {
  const read = (path) => readFileSync(join(packageRoot, path), "utf8");
  const [types, guide] = [
    read("lib/generated.d.ts").replace(/\/\*\*.*?\*\//gs, ""),
    read("docs/detectors.md"),
  ];
  for (const name of ["TaskFacts", "CallFacts", "EarlierCallFacts", "TurnFacts"]) {
    const fields = [...types.match(new RegExp(`type ${name} = \\{(.*?)\\};`, "s"))[1].matchAll(/(\w+)\??:/g)];
    assert.ok(fields.length >= 10);
    assert.deepEqual(
      fields.map(([, field]) => field).filter((field) => !guide.includes(`\`${field}\``)),
      [],
    );
  }
});
