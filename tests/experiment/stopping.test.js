// Limits, signals and faults: no run is lost or counted twice, and no process is left.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { waitUntil } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { cases, contentsOf, createUser, isAlive, pidsIn, running, SOLVE, UNIX } from "./support.js";

/** At the scripted model's prices, this is 30 cents. */
const DEAR = { input: 100_000, output: 0 };
const scores = (user, arm) => user.traces(arm).map(({ caseId, score }) => `${caseId} ${score}`);

test("it makes no request past --max-usd, which holds over all invocations", UNIX, async (t) => {
  const user = await createUser(t);
  user.define();
  user.answer((facts) => ({ ...running([SOLVE, "true"], facts), usage: DEAR }));
  const first = await user.run(["--max-usd", "1.4"]);
  assert.deepEqual([first.status, user.model.requests.length], [4, 5], first.stderr);
  assert.match(first.stderr, /limit of \$1\.40, with \$1\.50 spent.*\n.*1 of 2 runs are done/);

  const second = await user.run(["--max-usd", "1.5"]);
  assert.deepEqual([second.status, user.model.requests.length], [4, 5], second.stderr);

  const third = await user.run(["--max-usd", "2.4", "--json"]);
  assert.deepEqual([third.status, user.model.requests.length], [0, 8], third.stderr);
  assert.match(third.stderr, /of which \$1\.50 is spent/);
  assert.equal(JSON.parse(third.stdout).metrics.costUsd.candidate, 0.9);
});

test("a subagent with no session is coached, paid for by its run, and held to the limit", UNIX, async (t) => {
  const user = await createUser(t);
  user.define();
  user.answer((facts) => {
    const isChild = facts.request.messages.some(
      (it) => it.role === "user" && JSON.stringify(it).includes("Help me"),
    );
    const commands = isChild ? ["true", "true", SOLVE] : ["pi -p --no-session 'Help me' < /dev/null"];
    return { ...running(commands, facts), usage: DEAR };
  });
  const stopped = await user.run(["--max-usd", "0.8"]);
  assert.deepEqual([stopped.status, user.model.requests.length], [4, 3], stopped.stderr);

  const { status, stdout, stderr } = await user.run(["--json"]);
  assert.equal(status, 0, stderr);
  const { baselineCount, metrics } = JSON.parse(stdout);
  assert.deepEqual(
    [baselineCount, metrics.costUsd.baseline, metrics.turnCount.candidate, metrics.score.candidate],
    [1, 1.8, 6, 1],
  );
  assert.deepEqual(
    user
      .openings()
      .slice(-4)
      .map(({ isCoached }) => isCoached),
    [false, false, true, true],
  );
});

for (const [signal, expected] of [
  ["SIGKILL", null],
  ["SIGINT", 130],
]) {
  test(`after ${signal} in a setup, a tool or a check, it goes on where it stopped`, UNIX, async (t) => {
    const user = await createUser(t);
    const pidFile = join(user.root, "pids");
    // Each stage hangs once, when its file is there, beside a process that ignores SIGTERM in a session of its own.
    const daemon = `require("node:child_process").spawn("sh", ["-c", "trap '' TERM; exec sleep 600"], {detached: true, stdio: "ignore"})`;
    user.write("daemon.cjs", `const child = ${daemon}; child.unref(); console.log(child.pid);`);
    const hang = (stage) =>
      `if rm ${user.root}/${stage} 2>/dev/null; then echo $(node ${user.root}/daemon.cjs) $$ >> ${pidFile}; sleep 600; fi`;
    user.define({ cases: cases(2, { setup: hang("setup"), check: `${hang("check")}; sh test/check.sh` }) });
    user.answer((facts) => running([`${hang("tool")}; ${SOLVE}`], facts));
    const before = contentsOf(user.project, user.agentDir, user.home);

    for (const [index, stage] of ["tool", "check", "setup"].entries()) {
      const { child, output, ended } = user.start();
      if (index === 0) await waitUntil(() => output.stderr.includes("1/4"));
      user.write(stage, "");
      await waitUntil(
        () => pidsIn(pidFile).length === 2 * (index + 1),
        () => output.stderr,
      );
      if (index === 0) assert.match((await user.run()).stderr, /Another experiment is running in out/);
      child.kill(signal);
      assert.equal((await ended).status, expected, output.stderr);
      await waitUntil(() => !pidsIn(pidFile).some(isAlive) && readdirSync(user.tmp).length === 0);
    }

    const { status, stderr } = await user.run();
    assert.equal(status, 0, stderr);
    assert.match(stderr, /4 runs, 1 of them done.*of which \$0\.019 is spent/s);
    for (const arm of ["baseline", "candidate"])
      assert.deepEqual(scores(user, arm), ["case/0 1", "case/1 1"]);
    assert.deepEqual(contentsOf(user.project, user.agentDir, user.home), before);
  });
}

test("a run that times out scores 0, keeps its trace and leaves no process", UNIX, async (t) => {
  const user = await createUser(t);
  const pidFile = join(user.root, "pids");
  user.define();
  const stall = bash(`${SOLVE}; sleep 600 > /dev/null 2>&1 & echo $! $$ >> ${pidFile}; sleep 600`);
  user.answer(({ isCoached }) => (isCoached ? { hang: true } : { tools: [stall] }));
  const { status, stderr } = await user.run(["--timeout", "5s"]);
  assert.equal(status, 0, stderr);
  assert.equal(stderr.match(/timed out/g).length, 2);
  const shape = ([{ score, outcome, calls, taskWallMs }]) => [
    score,
    outcome,
    calls.length,
    taskWallMs > 4_000,
  ];
  assert.deepEqual(
    [shape(user.traces("baseline")), shape(user.traces("candidate"))],
    [
      [0, "aborted", 1, true],
      [0, "aborted", 0, true],
    ],
  );
  assert.deepEqual(pidsIn(pidFile).map(isAlive), [false, false]);
});

test("an outage is no result: it is retried, then named, and made up for later", UNIX, async (t) => {
  const user = await createUser(t, { settings: { retry: { enabled: false } } });
  user.define({ cases: cases(2) });
  let isDown = true;
  user.model.reply({ status: 503 });
  user.answer((facts) =>
    isDown && facts.number === 1 ? { status: 529, error: "Overloaded" } : running([SOLVE], facts),
  );
  const first = await user.run(["--fail-on", "score"]);
  assert.equal(first.status, 4, first.stderr);
  assert.match(first.stderr, /Trying case\/0 \(baseline\) again, as the provider failed: 503/);
  assert.match(
    first.stderr,
    /No result for case\/1 \(candidate\) in 3 attempts, as the provider failed: .*Overloaded/,
  );
  assert.deepEqual([scores(user, "baseline"), scores(user, "candidate")], [["case/0 1"], ["case/0 1"]]);

  isDown = false;
  const second = await user.run(["--fail-on", "score"]);
  assert.equal(second.status, 0, second.stderr);
  assert.deepEqual(scores(user, "candidate"), ["case/0 1", "case/1 1"]);
});

test("a context that outgrows the model is the arm's own failure", UNIX, async (t) => {
  const user = await createUser(t);
  user.define({
    arms: { baseline: {}, candidate: { mode: "coach", settings: { compaction: { enabled: false } } } },
  });
  user.answer((facts) =>
    facts.isCoached ? { status: 400, error: "prompt is too long" } : running([SOLVE], facts),
  );
  const { status, stderr } = await user.run();
  assert.equal(status, 0, stderr);
  assert.deepEqual(
    user.traces("candidate").map(({ outcome, score }) => [outcome, score]),
    [["error", 0]],
  );
});

test("an outage during the summary that would have saved a run is no result either", UNIX, async (t) => {
  const user = await createUser(t, {
    settings: { retry: { enabled: false }, compaction: { keepRecentTokens: 100 } },
  });
  user.define();
  let summary = { status: 529, error: "Overloaded" };
  user.answer((facts) => {
    if (!facts.request.tools?.length) return summary;
    if (facts.isCoached && facts.turn === 2) return { status: 400, error: "prompt is too long" };
    return running(["seq 500", `seq 500; ${SOLVE}`], facts);
  });
  const first = await user.run();
  assert.equal(first.status, 4, first.stderr);
  assert.match(first.stderr, /No result for case\/0 \(candidate\) .* the provider failed: .*Overloaded/);

  // A summary that is itself too large for the model is the arm's own failure.
  summary = { status: 400, error: "prompt is too long" };
  const second = await user.run();
  assert.deepEqual([second.status, user.traces("candidate")[0].outcome], [0, "error"], second.stderr);
});

test("a setup that fails is named before any request, and may then be corrected", UNIX, async (t) => {
  const user = await createUser(t);
  const tries = join(user.root, "tries");
  const broken = { id: "last", prompt: "Go.", setup: `echo try >> ${tries}; echo no lock file >&2; exit 7` };
  user.define({ cases: [...cases(2), broken] });
  const { status, stdout, stderr } = await user.run();
  assert.deepEqual([status, stdout, user.model.requests.length], [4, "", 0], stderr);
  assert.match(stderr, /No result for last in 3 attempts, as its setup exited with 7: no lock file/);
  assert.equal(readFileSync(tries, "utf8"), "try\n".repeat(3));
  assert.ok(!existsSync(join(user.out, "baseline.jsonl")));

  user.define({ cases: cases(1, { restore: ["tests"] }) });
  assert.match((await user.run()).stderr, /its restore names tests, which is not there/);
});
