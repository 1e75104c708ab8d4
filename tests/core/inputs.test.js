// Fingerprints, and inputs that are hard to read.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";
import { recordTask, shell } from "../support/tasks.js";

const fingerprint = (input, toolName = "read") => recordTask([{ toolName, input }]).calls[0].fingerprint;
const isRepeat = (input) =>
  recordTask(Array(2).fill({ toolName: "read", input, ms: 3_000 })).findings.length > 0;
const nested = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), 1);
const keyed = (count, value = 1) =>
  Object.fromEntries(Array.from({ length: count }, (_, key) => [`k${key}`, value]));

test("an input's last character counts at every length, in any script", () => {
  for (const filler of ["a", "é", "😀"]) {
    for (let units = 2_000; units < 2_080; units++) {
      const start = "x".repeat(units - 2) + filler;
      const [first, second] = ["1", "2"].map((last) => ({ path: start + last }));
      assert.notEqual(fingerprint(first), fingerprint(second), `${units} ${filler}`);
      assert.ok(isRepeat(first), `${units} ${filler}`);
    }
  }
});

test("a fingerprint stands for the tool and its input, in any key order and from any realm", () => {
  const input = { path: "a", options: { b: [1, null], a: true } };
  assert.match(fingerprint(input), /^h1:[0-9a-f]{64}$/);
  assert.equal(fingerprint({ options: { a: true, b: [1, null] }, path: "a" }), fingerprint(input));
  assert.equal(fingerprint(runInNewContext(`(${JSON.stringify(input)})`)), fingerprint(input));
  assert.notEqual(fingerprint(input, "ls"), fingerprint(input));

  const distinct = [
    undefined,
    null,
    "",
    {},
    [],
    1,
    "1",
    1n,
    [1, 2],
    [2, 1],
    [[1], 2],
    ["ab", "c"],
    ["a", "bc"],
    { a: "b" },
    { ab: "" },
    { path: "a" },
    { command: "a" },
    { path: ["a"] },
    { path: "\ud800" },
    { path: "\ud801" },
    { path: "\ufffd" },
  ];
  assert.equal(new Set(distinct.map((input) => fingerprint(input))).size, distinct.length);
});

test("the key is the process's: the same in each worker, and another in the next process", async () => {
  const code = `import(${JSON.stringify(import.meta.resolve("../support/tasks.js"))}).then(({ recordTask }) =>
    recordTask([{ toolName: "read", input: {} }]).calls[0].fingerprint)`;
  const inWorker = `${code}.then((found) => require("node:worker_threads").parentPort.postMessage(found))`;
  const workers = Array.from({ length: 3 }, () => once(new Worker(inWorker, { eval: true }), "message"));
  assert.deepEqual((await Promise.all(workers)).flat(), Array(3).fill(fingerprint({})));

  // There, no thread holds the addon between one worker and the next.
  const oneAfterAnother = `const run = () => new Promise((done) => {
      const worker = new worker_threads.Worker(${JSON.stringify(inWorker)}, { eval: true });
      worker.on("message", console.log).on("exit", done);
    });
    run().then(run)`;
  const [first, second] = execFileSync(process.execPath, ["-e", oneAfterAnother], { encoding: "utf8" }).split(
    "\n",
  );
  assert.match(first, /^h1:/);
  assert.equal(second, first);
  assert.notEqual(first, fingerprint({}));
});

test("an input within every budget can be a repeat, and one past any of them cannot", () => {
  const rows = (count) => Array(count).fill(Array(199).fill(1));
  for (const [within, past] of [
    [nested(8), nested(9)],
    [keyed(200), keyed(201)],
    [Array(200).fill(1), Array(201).fill(1)],
    [{ path: "a".repeat(32_768) }, { path: "a".repeat(32_769) }],
    [rows(10), rows(11)],
  ]) {
    assert.deepEqual([isRepeat(within), isRepeat(past)], [true, false]);
  }
});

test("cyclic, huge, deep, accessor and proxy values get an answer, and none of their code runs", () => {
  let runs = 0;
  const run = () => runs++;
  const traps = new Proxy({}, { get: () => run });
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  const cyclic = keyed(50_000);
  for (const key of Object.keys(cyclic)) cyclic[key] = cyclic;
  const values = [
    cyclic,
    nested(200_000),
    new Array(2 ** 32 - 1),
    { text: "é".repeat(50_000_000) },
    new Uint8Array(50_000_000),
    Object.defineProperty({}, "path", { get: run, enumerable: true }),
    Object.defineProperty([], 0, { get: run }),
    { toJSON: run, toString: run },
    new Proxy({}, traps),
    new Proxy([], traps),
    { inner: new Proxy({}, traps) },
    Object.create(new Proxy({}, traps)),
    revoked.proxy,
    { when: new Date() },
    Symbol("a"),
    1n << 1_000_000n,
  ];
  for (const [index, value] of values.entries()) {
    assert.ok(!isRepeat(value), `value ${index}`);
    const results = [value, [value], { content: value }, { content: [value] }];
    const { calls } = recordTask(results.map((result) => ({ toolName: "bash", input: value, result })));
    assert.ok(
      calls.every(({ mutates, resultKind }) => mutates && resultKind !== "error"),
      `value ${index}`,
    );
  }
  assert.equal(runs, 0);
});

test("any shell text gets an answer, and a command too long to inspect whole is mutating", () => {
  const mutates = (command) => recordTask([shell(command)]).calls[0].mutates;
  for (const piece of ["$(", "(", "{ ", "`", '"${', "bash -c '", "sudo ", "a|", "<<", "\\", "\0", "\ud800"]) {
    assert.equal(mutates(`rm a; ${piece.repeat(30_000 / piece.length)}`), true, piece);
  }
  assert.deepEqual(
    [mutates(`cat ${"a".repeat(32_000)}`), mutates(`cat ${"a".repeat(33_000)}`)],
    [false, true],
  );
});
