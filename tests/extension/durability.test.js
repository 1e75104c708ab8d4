// The store under writers that are killed, and under many at once.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.js";
import { parseJsonLines } from "../support/pi.js";
import { helper } from "./support.js";

const numbersUpTo = (last, first = 1) =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Resolves to the last number that the writer said it had stored. */
async function runWriter({ root, env }, sessionId, count, killAfter = Number.POSITIVE_INFINITY) {
  const writer = spawn(process.execPath, [helper("writer"), sessionId, count], {
    cwd: root,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  let said = "";
  writer.stdout.on("data", (chunk) => {
    said += chunk;
    if (parseJsonLines(said).length >= killAfter) writer.kill("SIGKILL");
  });
  const [status, signal] = await once(writer, "close");
  assert.equal(signal ?? status, killAfter < count ? "SIGKILL" : 0);
  return parseJsonLines(said).at(-1);
}

function storedNumbers({ run }) {
  const { status, stdout } = run(["traces", "--stored"]);
  assert.equal(status, 0);
  const bySession = Map.groupBy(parseJsonLines(stdout), ({ sessionId }) => sessionId);
  return (sessionId) => bySession.get(sessionId).map(({ taskWallMs }) => taskWallMs);
}

test("200 writers killed during appends and compactions lose no finished write", async (t) => {
  const folder = scratchFolder(t);
  // From its eleventh task on, each of a writer's appends also compacts its file.
  folder.write(".pi/agent/tooltime.json", '{"maxTasks": 10}');
  const finished = [];
  for (let first = 0; first < 200; first += 4) {
    const four = numbersUpTo(first + 3, first).map((serial) =>
      runWriter(folder, `w${serial}`, 1e9, 1 + (serial % 20)),
    );
    finished.push(...(await Promise.all(four)));
  }
  const numbersOf = storedNumbers(folder);
  for (const [serial, last] of finished.entries()) {
    const numbers = numbersOf(`w${serial}`);
    // One more write may have landed than the writer lived to tell of.
    assert.ok([last, last + 1].includes(numbers.at(-1)), `writer ${serial}`);
    assert.deepEqual(numbers.slice(-10), numbersUpTo(numbers.at(-1)).slice(-10), `writer ${serial}`);
  }
});

test("eight processes writing to one project lose nothing, even under one session id", async (t) => {
  const folder = scratchFolder(t);
  await Promise.all(numbersUpTo(8).map(() => runWriter(folder, "same", 100)));
  assert.deepEqual(
    storedNumbers(folder)("same").sort((a, b) => a - b),
    numbersUpTo(100).flatMap((number) => Array(8).fill(number)),
  );
});
