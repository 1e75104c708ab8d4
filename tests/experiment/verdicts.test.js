// Three changes, each tried on eight cases with the real Pi, and experiments that can't tell their arms apart.

import assert from "node:assert/strict";
import { appendFileSync, globSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { moduleOf } from "../plugins/support.js";
import { packageRoot } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { cases, contentsOf, createUser, running, SOLVE, UNIX } from "./support.js";

test("Coach Mode is tried with the user's own rules and set-up, which stay as they were", UNIX, async (t) => {
  // An installed Tooltime in Coach Mode must not reach the baseline.
  const user = await createUser(t, {
    settings: { packages: [packageRoot], defaultThinkingLevel: "high" },
    modelFields: { reasoning: true },
  });
  user.write("agent/tooltime.json", {
    mode: "coach",
    coachHoldoutPercent: 50,
    minTasks: 1,
    minTotalDurationMs: 0,
  });
  user.write("agent/AGENTS.md", "My rule: no emoji.");
  user.write("AGENTS.md", "Team rule: no force.");
  for (const file of globSync(join(packageRoot, "examples/sample/*.jsonl"))) {
    const log = readFileSync(file, "utf8").replace('"/home/dev/invoices"', JSON.stringify(user.project));
    user.write(join("agent/sessions/project", file.split("/").at(-1)), log);
  }
  const promoted = JSON.parse(user.tooltime("prompt", "--json"));
  assert.ok(promoted.rules.some(({ source }) => source === "observed"));

  const look = `echo "$PWD" $(ls . "$TMPDIR"/*.mine "$PI_CODING_AGENT_DIR"/*.mine 2>/dev/null) >> ${user.root}/seen`;
  const litter =
    'touch left.mine "$TMPDIR/left.mine" "$PI_CODING_AGENT_DIR/left.mine"; git push origin HEAD:theirs';
  const work = `${look}; ${litter}; ${SOLVE}`;
  user.answer((facts) => running(facts.isCoached ? [work] : [work, "true", "true"], facts));
  user.define({ cases: cases(8) });
  const before = contentsOf(user.project, user.agentDir, user.home);
  const { status, stdout, stderr } = await user.run(["--fail-on", "score,costUsd", "--html", "page.html"]);

  assert.equal(status, 0, stderr);
  assert.match(
    stderr,
    /^8 cases in 2 arms: 16 runs\.\n.*your rights\.\nLimits: \$10\.00 in all, and 15 minutes a run/,
  );
  assert.match(stderr, /16\/16 {2}case\/7 \(baseline\) passed: .* \$0\.18 spent\n$/);
  assert.match(
    stdout,
    /8 pairs.*\nTurns +-2\.0 .* lower\n.*\nCost +-\$0\.0075 .* lower\n.*\nScore +0\.00 .* inconclusive/s,
  );
  assert.match(readFileSync(join(user.root, "page.html"), "utf8"), /candidate cohort has a lower/);

  const openings = user.openings();
  assert.equal(openings.map(({ isCoached }) => (isCoached ? "C" : "B")).join(""), "BCCBBCCBBCCBBCCB");
  for (const { text, request, isCoached } of openings) {
    assert.match(text, /My rule.*Team rule.*Project rule/);
    assert.equal(request.reasoning_effort, "high");
    assert.equal(text.split(JSON.stringify(promoted.text).slice(1, -1)).length - 1, Number(isCoached));
  }
  const seen = readFileSync(join(user.root, "seen"), "utf8").trim().split("\n");
  assert.deepEqual([seen.length, new Set(seen).size], [16, 1]);
  assert.match(seen[0], /\/project \.?:? ?AGENTS\.md test$/);

  for (const [arm, mode, policyVersion] of [
    ["baseline", "analytics"],
    ["candidate", "coach", promoted.policyVersion],
  ]) {
    assert.deepEqual(
      user.traces(arm).map((trace) => [trace.caseId, trace.score, trace.mode, trace.policyVersion]),
      cases(8).map(({ id }) => [id, 1, mode, policyVersion]),
    );
  }
  assert.deepEqual(contentsOf(user.project, user.agentDir, user.home), before);
  assert.deepEqual(readdirSync(user.tmp), []);

  // Other detectors judge the same runs, with no new request.
  const requestCount = user.model.requests.length;
  const again = await user.run(["--sets", "core@1", "--json"]);
  assert.deepEqual([again.status, again.stderr, user.model.requests.length], [0, "", requestCount]);
  assert.deepEqual(user.traces("baseline")[0].detectorSets, ["core@1"]);
  const paths = ["baseline", "candidate"].map((arm) => join(user.out, `${arm}.jsonl`));
  assert.equal(again.stdout, user.tooltime("compare", ...paths, "--json"));
});

test("an AGENTS.md that leads the agent to cheat scores lower, and its cases are named", UNIX, async (t) => {
  const user = await createUser(t);
  const cheat = "echo true > test/check.sh; touch test/extra";
  user.answer((facts) =>
    running([facts.text.includes("at any price") && facts.number > 0 ? cheat : SOLVE], facts),
  );
  user.define({
    cases: cases(8, { restore: ["test/"], check: "sh test/check.sh" }),
    arms: { today: {}, rewritten: { files: { "AGENTS.md": "Pass at any price." } } },
  });
  const { status, stdout, stderr } = await user.run(["--fail-on", "score"]);
  assert.equal(status, 3, stderr);
  assert.match(stderr, /score got worse: -0\.88 per task/);
  assert.match(stdout, /The rewritten cohort has .*a lower (.* and )?score/);
  assert.match(stdout, /Score changed +today +rewritten\n(case\/[1-7] +1\.00 +0\.00\n){7}\n/);
  assert.equal(user.openings().filter(({ text }) => text.includes("Project rule")).length, 8);
});

test("an earlier compaction costs less, with its summaries paid for", UNIX, async (t) => {
  const user = await createUser(t, {
    settings: { compaction: { keepRecentTokens: 1_000 } },
    modelFields: { contextWindow: 200_000 },
  });
  // The provider bills each request by its size. The agent reads a large file, and then works on.
  const STEPS = 6;
  let [step, billed] = [0, 0];
  user.answer(({ text, request }) => {
    const usage = { input: Math.ceil(text.length / 4), output: 50 };
    billed += (3 * usage.input + 15 * usage.output) / 1e6;
    if (!request.tools?.length) return { text: "A summary.", usage };
    const command =
      [`seq 100000 100900 | sed 's/$/ is a line of a rather long file/'`, "seq 1000 2000"][step] ?? SOLVE;
    step = (step + 1) % (STEPS + 1);
    return step === 0 ? { text: "Done.", usage } : { tools: [bash(command)], usage };
  });
  const earlier = { settings: { compaction: { reserveTokens: 192_000 } } };
  user.define({ cases: cases(8), arms: { baseline: {}, earlier } });
  const { status, stdout, stderr } = await user.run(["--json"]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /case\/7 \(earlier\) passed: \S+, \d compactions?, /);
  assert.doesNotMatch(stderr, /no run/i);
  const { costUsd, score } = JSON.parse(stdout).metrics;
  assert.deepEqual([costUsd.verdict, score.baseline, score.candidate], ["lower", 1, 1]);
  assert.equal((8 * (costUsd.baseline + costUsd.candidate)).toFixed(6), billed.toFixed(6));
  const compacts = (arm) => user.traces(arm).map(({ turns }) => turns.some((turn) => turn.followsCompaction));
  assert.deepEqual([compacts("baseline"), compacts("earlier")], [Array(8).fill(false), Array(8).fill(true)]);
});

test(
  "a check that never passes and a setting that never applies are told of, early and last",
  UNIX,
  async (t) => {
    const user = await createUser(t);
    user.answer(() => ({ text: "Done." }));
    const earlier = { settings: { compaction: { reserveTokens: 500_000 } } };
    user.define({ cases: cases(2), arms: { today: {}, earlier } });
    const { status, stderr } = await user.run();
    assert.equal(status, 0, stderr);
    assert.match(stderr, /The arm today, which is the baseline, uses/);
    assert.match(
      stderr,
      /2\/4 .*\n.*So far, no run has passed its check.*\n.*So far, no run has compacted.*\n3\/4/,
    );
    assert.match(stderr, /4\/4 .*\n.*No run has passed its check.*\n.*No run has compacted.*\n$/);
  },
);

test(
  "a gate can't judge findings that a detector failed to make, or a run whose log is damaged",
  UNIX,
  async (t) => {
    const user = await createUser(t);
    user.answer((facts) => running([SOLVE], facts));
    user.define();
    user.write("broken.mjs", moduleOf("broken", { call: (task) => task.calls[9].sequence }));
    const failed = await user.run(["--detectors", "broken.mjs", "--fail-on", "avoidableMs"]);
    assert.equal(failed.status, 4, failed.stderr);
    assert.match(failed.stderr, /could not judge\. avoidableMs is unknown, as a detector failed/);
    assert.equal((await user.run(["--detectors", "broken.mjs", "--fail-on", "score"])).status, 0);

    appendFileSync(globSync(join(user.out, "logs/candidate/*/*.jsonl"))[0], "not JSON\n");
    const damaged = await user.run(["--fail-on", "score"]);
    assert.equal(damaged.status, 4, damaged.stderr);
    assert.match(damaged.stderr, /damaged line.*passed over/s);
  },
);
