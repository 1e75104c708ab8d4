// What an experiment refuses, and how the user's set-up reaches its runs.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cases, contentsOf, createUser, running, SOLVE, UNIX } from "./support.js";

const withArm = (candidate) => ({ arms: { baseline: {}, candidate } });

test("a wrong file or flag is named, and nothing runs", UNIX, async (t) => {
  const user = await createUser(t);
  const refuses = async (message, args) => {
    const { status, stdout, stderr } = await user.run(args);
    assert.deepEqual([status, stdout], [2, ""], stderr);
    assert.match(stderr, message);
  };
  await refuses(/trial\.json: there is no such file/);
  for (const [text, message] of [
    ["{", /trial\.json: it is not valid JSON/],
    ["[]", /it must be an object/],
  ]) {
    user.write("trial.json", text);
    await refuses(message);
  }
  for (const [fields, message] of [
    [{ cases: [] }, /cases must not be empty/],
    [{ cases: [{ id: "a" }] }, /cases\[0\]\.prompt is missing/],
    [{ cases: cases(1, { id: 12 }) }, /cases\[0\]\.id must be a string/],
    [
      { cases: cases(1, { chek: "true" }) },
      /cases\[0\]\.chek is not a known field\. Use one of id, prompt, setup, check/,
    ],
    [{ cases: cases(2, { id: "a" }) }, /cases has "a" twice/],
    [{ cases: cases(1, { restore: "test" }) }, /restore must be a list/],
    [{ cases: cases(1, { restore: ["a/../../b"] }) }, /restore\[0\] must be a path inside/],
    [{ arms: { only: {} } }, /arms must have two entries/],
    [{ arms: { a: {}, "b/c": {} } }, /"b\/c" in arms must be a letter/],
    [{ arms: { after: {}, baseline: {} } }, /arms must have the baseline first/],
    [{ arms: { candidate: {}, today: {} } }, /arms must have the baseline first/],
    [withArm({ mode: "couch" }), /arms\.candidate\.mode must be analytics or coach/],
    [
      withArm({ settings: { compaction: { modelOverrides: { "a/b": { reserveTokens: "9" } } } } }),
      /modelOverrides\.a\/b\.reserveTokens must be a whole number/,
    ],
    [withArm({ args: ["--no-session"] }), /args\[0\] is a flag that an experiment can't give/],
    [withArm({ files: { [join(user.root, "x")]: "" } }), /in arms\.candidate\.files must be a path inside/],
    [withArm({ env: { PI_CODING_AGENT_DIR: "x" } }), /no variable that an arm can set/],
    [{ repo: "gone" }, /gone, and there is no such folder/],
    [{ repo: "home" }, /must be a git repository.*not a git repository/],
    [withArm({ args: ["--model", "no/such"] }), /In the arm candidate, Pi .*no\/such/],
    [withArm({ args: ["--frobnicate"] }), /In the arm candidate, Pi .*frobnicate/],
    [
      withArm({ settings: { defaultModel: "cheap" } }),
      /would use scripted\/model, and not the model of its settings/,
    ],
  ]) {
    user.define(fields);
    await refuses(message);
  }
  user.define({ cases: cases(1, { check: undefined }) });
  await refuses(/--fail-on score needs a check/, ["--fail-on", "costUsd,score"]);
  await refuses(/no metric named "speed"/, ["--fail-on", "speed"]);
  await refuses(/nonesuch/, ["--sets", "nonesuch"]);
  await refuses(/Can't write the page to gone/, ["--html", "gone/page.html"]);
  await refuses(/it is one of the inputs/, ["--html", "trial.json"]);
  await refuses(/--timeout must be such as 90s/, ["--timeout", "15"]);
  await refuses(/--max-usd must be a number/, ["--max-usd", "ten"]);
  await refuses(/project holds other files/, ["--out", "project"]);
  user.write("agent/models.json", { providers: {} });
  await refuses(/Pi has no model that it can use/);
  assert.equal(user.model.requests.length, 0);
});

test("a missing pi is named", UNIX, async (t) => {
  const user = await createUser(t);
  user.define({ repo: undefined });
  const { status, stderr } = await user.run([], { PATH: user.tmp });
  assert.equal(status, 1);
  assert.match(stderr, /There is no `pi` on the PATH/);
});

test("--new writes a file that reads back, as JSON or as a module", UNIX, async (t) => {
  const user = await createUser(t);
  const { readDefinition } = await import("../../lib/experiment/definition.js");
  for (const name of ["trial.json", "evals/trial.mjs"]) {
    assert.match(user.tooltime("experiment", "--new", name), /experiment \S*trial\.\w+ --out/);
    const { repo, arms } = await readDefinition(join(user.project, name));
    assert.deepEqual(
      [repo, arms],
      [user.project, [{ name: "baseline" }, { name: "candidate", mode: "coach" }]],
    );
    assert.throws(() => user.tooltime("experiment", "--new", name), /it is there already/);
  }
  const json = readFileSync(join(user.project, "trial.json"), "utf8");
  for (const encoding of ["utf8", "utf16le"]) {
    const file = user.write("marked.json", Buffer.from(`\ufeff${json}`, encoding));
    assert.equal((await readDefinition(file)).cases[0].id, "example");
  }
});

test(
  "it resumes at the same commit, adds repeats, and refuses other cases, arms or models",
  UNIX,
  async (t) => {
    const user = await createUser(t, { modelFields: { reasoning: true } });
    user.define();
    user.answer((facts) => running([SOLVE], facts));
    user.write("project/AGENTS.md", "Not committed.");
    const first = await user.run();
    assert.equal(first.status, 0, first.stderr);
    assert.match(first.stderr, /lack your uncommitted changes/);

    user.commit({ "AGENTS.md": "A later rule." });
    const second = await user.run(["--repeat", "2", "--json"]);
    assert.deepEqual([second.status, JSON.parse(second.stdout).candidateCount], [0, 2], second.stderr);
    assert.deepEqual(
      user.openings().map(({ text, isCoached }) => [text.includes("Project rule"), isCoached]),
      [false, true, true, false].map((isCoached) => [true, isCoached]),
    );

    const settings = JSON.parse(readFileSync(join(user.agentDir, "settings.json"), "utf8"));
    user.write("agent/settings.json", { ...settings, defaultThinkingLevel: "high" });
    for (const [fields, message] of [
      [{ cases: cases(2) }, /differs in the case case\/1\./],
      [{ cases: cases(1, { check: "true" }) }, /differs in the case case\/0\./],
      [withArm({}), /differs in the arm candidate\./],
      [{ arms: { today: {}, candidate: { mode: "coach" } } }, /which arm is the baseline/],
      [{}, /began with scripted\/model:medium, and Pi would now use scripted\/model:high/],
    ]) {
      user.define(fields);
      const { status, stderr } = await user.run(["--repeat", "3"]);
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
    }
    assert.equal(user.openings().length, 4);
  },
);

test("the user's extensions run, and a task that one of them keeps going is one run", UNIX, async (t) => {
  const user = await createUser(t, { settings: { extensions: ["../mine/nag.js"] } });
  user.write(
    "mine/nag.js",
    `export default (pi) => {
      let hasNagged = false;
      pi.on("agent_end", async (_, ctx) => {
        if (hasNagged) return;
        hasNagged = true;
        await ctx.ui.confirm("Go on?", "");
        pi.sendUserMessage("Now check " + process.env.WHAT, { deliverAs: "followUp" });
      });
    };`,
  );
  const arms = {
    baseline: { env: { WHAT: "this" } },
    candidate: { env: { WHAT: "that" }, args: ["--no-extensions"] },
  };
  user.define({ repo: undefined, cases: cases(1, { check: 'test -z "$(ls -A)$WHAT"' }), arms });
  user.answer(() => ({ text: "Done." }));
  const { status, stdout, stderr } = await user.run(["--json"]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /An extension asks questions in the arm baseline/);
  assert.match(user.model.requests[1], /Now check this/);
  const {
    baselineCount,
    cases: [{ baseline, candidate }],
  } = JSON.parse(stdout);
  assert.deepEqual([baselineCount, baseline.turnCount, baseline.score, candidate.turnCount], [1, 2, 1, 1]);
});

test(
  "a copy is trusted as its original is, and an arm's change is never hidden or written through a link",
  UNIX,
  async (t) => {
    const user = await createUser(t, { modelFields: { reasoning: true } });
    const outside = user.write("shared/notes.md", "The user's own.");
    symlinkSync(join(user.root, "shared"), join(user.project, "docs"));
    symlinkSync(outside, join(user.project, "NOTES.md"));
    user.commit({ ".pi/settings.json": { defaultThinkingLevel: "high" } });
    const files = {
      "docs/notes.md": "New.",
      "NOTES.md": "New.",
      "AGENTS.md": null,
      ".pi/APPEND_SYSTEM.md": "Appended.",
    };
    user.define(withArm({ files, settings: { defaultThinkingLevel: "low" } }));
    assert.match((await user.run()).stderr, /Pi would ignore the files of the arm candidate/);

    user.write("agent/trust.json", { [user.root]: true });
    user.answer(() => ({ text: "Done." }));
    const before = contentsOf(user.project, user.agentDir, join(user.root, "shared"));
    const { status, stderr } = await user.run([], { GIT_DIR: join(user.project, ".git") });
    assert.equal(status, 0, stderr);
    assert.deepEqual(
      user
        .openings()
        .map(({ text, request }) => [
          request.reasoning_effort,
          text.includes("Appended."),
          text.includes("Project rule"),
        ]),
      [
        ["high", false, true],
        ["low", true, false],
      ],
    );
    assert.deepEqual(contentsOf(user.project, user.agentDir, join(user.root, "shared")), before);
  },
);
