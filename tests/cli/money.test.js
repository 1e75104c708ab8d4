// Where the money went, on logs whose bill can be worked out by hand.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, scratchFolder } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";
import { Script } from "../support/session-script.js";
import { jsonLines, START } from "../support/tasks.js";

const sum = (numbers) => numbers.reduce((all, number = 0) => all + number, 0);
const assertClose = (actual, expected, what) =>
  assert.ok(Math.abs(actual - expected) < 1e-6, `${what}: ${actual} for ${expected}`);
const configure = (folder, prices) => folder.write(".pi/agent/tooltime.json", JSON.stringify({ prices }));
const PRICE = { input: 10, output: 50, cacheRead: 1 };

/** The fields of a response whose log has no prices. */
const used = (cacheRead, input, model = "own-model") => ({
  provider: "own",
  model,
  usage: { input, output: 100, cacheRead, cacheWrite: 0 },
});

/** The first task's results add 20,000 and 5,000 tokens, which the second task is sent too. */
function twoTasks() {
  const script = new Script().user();
  script.asks([["a", "bash", { command: "cat big.log" }]], used(0, 1_000));
  script.result("a", 5, { text: "line ".repeat(16_000) });
  script.asks([["b", "read", { path: "src/a.js" }]], used(1_000, 20_100));
  script.result("b", 5, { text: "code ".repeat(4_000) });
  script.answer(used(21_100, 5_100));
  return script.wait(9_000).user().answer(used(26_200, 110)).text();
}

test("a model has no price until the config gives one, and a log's own cost wins", (t) => {
  const folder = scratchFolder(t);
  const log = folder.write("a.jsonl", twoTasks());
  const unpriced = folder.json(["report", log]);
  assert.deepEqual([unpriced.usage.costUsd, unpriced.unpricedTokens], [undefined, 75_010]);
  assert.match(folder.run(["report", log]).stdout, /Where the tokens went/);

  configure(folder, { "own-model": PRICE });
  const { usage, listPricedUsd, unpricedTokens, money } = folder.json(["report", log]);
  const byPrice = { cacheReadUsd: 0.0483, cacheWriteUsd: 0, inputUsd: 0.2631, outputUsd: 0.02, otherUsd: 0 };
  assert.deepEqual(
    [money.byPrice, usage.costUsd, listPricedUsd, unpricedTokens],
    [byPrice, 0.3314, 0.3314, 0],
  );
  assert.match(folder.run(["report", log]).stdout, /cost \$0\.33 at list prices/);
  assert.doesNotMatch(folder.run(["traces", log]).stdout, /costUsd/);

  const paid = used(0, 1_000);
  paid.usage.cost = { input: 7, total: 7 };
  const own = folder.json(["report", folder.write("b.jsonl", new Script().user().answer(paid).text())]);
  assert.deepEqual([own.usage.costUsd, own.listPricedUsd], [7, 0]);
});

test("a wrong entry in prices is named, and the others hold", (t) => {
  const folder = scratchFolder(t);
  const log = folder.write("a.jsonl", twoTasks());
  const tiers = [{ input: 1, output: 1 }];
  for (const entry of [
    { input: "3", output: 1 },
    { input: -1, output: 1 },
    { input: 1 },
    3,
    { ...PRICE, tiers },
  ]) {
    configure(folder, { "other-model": entry, "own-model": PRICE });
    const { stdout, stderr } = folder.run(["report", log]);
    assert.match(stderr, /prices entry "other-model"/);
    assert.match(stdout, /cost \$0\.33/);
  }
  configure(folder, { "a/own-model": { input: 1, output: 1 }, "b/own-model": PRICE });
  const { stdout, stderr } = folder.run(["report", log]);
  assert.match(stderr, /prices entry "b\/own-model" replaces "a\/own-model"/);
  assert.match(stdout, /cost \$0\.33/);
});

test("a command and a file are charged for their results in later tasks too", (t) => {
  const folder = scratchFolder(t);
  configure(folder, { "own-model": PRICE });
  const log = folder.write("a.jsonl", twoTasks());
  const costs = (by, path = log) =>
    folder
      .json(["report", path, "--by", by])
      .groups.map((row) => [row.key, row.carriedTokens, +row.costUsd.toFixed(4)]);
  // Each is paid for once in full, and then at a tenth for each later turn.
  const [cat, read] = [
    [60_000, 0.24],
    [10_000, 0.055],
  ];
  assert.deepEqual(costs("command"), [
    ["(read)", ...read],
    ["cat big.log", ...cat],
  ]);
  assert.deepEqual(costs("file"), [["/project/src/a.js", ...read]]);
  assert.deepEqual(costs("command", folder.write("traces.jsonl", folder.run(["traces", log]).stdout)), [
    ["(cat)", ...cat],
    ["(read)", ...read],
  ]);
});

test("a quick command whose results cost most is not folded away", (t) => {
  const folder = scratchFolder(t);
  const slow = new Script({ id: "slow", at: START + 1e6 }).user().bash("make", 9_000).bash("make b", 8_000);
  const logs = [folder.write("a.jsonl", twoTasks()), folder.write("b.jsonl", slow.answer().text())];
  const { stdout } = folder.run(["report", ...logs, "--by", "command", "--limit", "2"]);
  assert.match(stdout, /1 +make\n.* 60k +1 +cat big\.log\n.* 2 more rows/);
});

test("both splits add up to the cost, under every filter and group", (t) => {
  const folder = scratchFolder(t);
  const logs = [join(packageRoot, "examples/sample"), fixture("agent-logs"), fixture("sessions")];
  const [{ sessionId, startedAt }] = folder.json(["tasks", logs[0], "--sort", "cost"]);
  for (const filter of [[], ["--session", sessionId], ["--model", "small"], ["--since", startedAt]]) {
    const { usage, money } = folder.json(["report", ...logs, ...filter]);
    assert.ok(usage.costUsd > 0);
    assertClose(sum(Object.values(money.byPrice)), usage.costUsd, `${filter} by price`);
    assertClose(sum(money.bySource.map(({ usd }) => usd)), usage.costUsd, `${filter} by source`);
    for (const by of ["source", "model", "thinking", "day", "project", "session", "agent"]) {
      const { groups } = folder.json(["report", ...logs, ...filter, "--by", by]);
      assertClose(sum(groups.map(({ costUsd }) => costUsd)), usage.costUsd, `${filter} --by ${by}`);
    }
  }
});

test("the advised setting names the provider that the log has, of those that offer the model", (t) => {
  const folder = scratchFolder(t);
  configure(folder, { "own-model": PRICE });
  const models = [{ id: "own-model", contextWindow: 500_000 }];
  folder.write(
    ".pi/agent/models.json",
    JSON.stringify({ providers: { own: { models }, other: { models } } }).replace("500000", "5e5"),
  );
  const script = new Script();
  for (let turn = 0; turn < 80; turn++)
    script
      .wait(9_000)
      .user()
      .answer(used(turn * 5_000, 5_000));
  const [advice] = folder.json(["report", folder.write("a.jsonl", script.text())]).advice;
  const modelOverrides = { "own/own-model": { reserveTokens: 500_000 - advice.atTokens } };
  assert.deepEqual(advice.settings, { compaction: { modelOverrides } });
});

test("a price step can be written as any whole number", (t) => {
  const folder = scratchFolder(t);
  const answer = { model: "m", usage: { input: 300_000 } };
  const log = folder.write("a.jsonl", new Script().user().answer(answer).text());
  const reportWith = (step) => {
    const tiers = `[{"inputTokensAbove":${step},"input":10,"output":1}]`;
    folder.write(".pi/agent/tooltime.json", `{"prices":{"m":{"input":1,"output":1,"tiers":${tiers}}}}`);
    return folder.run(["report", "--json", log]);
  };
  for (const step of ["200000", "200000.0", "2e5"])
    assert.equal(JSON.parse(reportWith(step).stdout).usage.costUsd, 3, step);
  assert.match(reportWith("0.5").stderr, /inputTokensAbove: expected a whole number/);
});

test("Claude Code's own word on a miss gives its cause", (t) => {
  const folder = scratchFolder(t);
  function causeOf(type) {
    const row = (at, type, message) => ({
      type,
      uuid: `row-${at}`,
      sessionId: "s",
      timestamp: new Date(START + at * 1_000),
      message: { id: `message-${at}`, ...message },
    });
    const response = (input_tokens, diagnostics) => ({
      model: "claude-opus-4-5",
      stop_reason: "end_turn",
      content: [{ type: "text", text: "Done" }],
      usage: { input_tokens: 1, cache_creation_input_tokens: input_tokens, output_tokens: 5 },
      diagnostics,
    });
    const rows = [
      row(0, "user", { content: "Go" }),
      row(1, "assistant", response(90_000)),
      row(9, "user", { content: "Go on" }),
      row(10, "assistant", response(91_000, { cache_miss_reason: { type } })),
    ];
    const { overheads } = folder.json(["report", folder.write("a.jsonl", jsonLines(rows))]);
    return overheads.find(({ code }) => code === "cache.miss").causes[0].cause;
  }
  const types = ["tools_changed", "system_changed", "model_changed", "unavailable"];
  assert.deepEqual(types.map(causeOf), ["prefix", "prefix", "model", "unknown"]);
});

test("the report has the latest state of Codex's main rate limit", (t) => {
  const folder = scratchFolder(t);
  const at = (second) => new Date(START + second * 1_000).toISOString();
  const event = (second, payload) => ({ type: "event_msg", timestamp: at(second), payload });
  function count(second, limit_id, used_percent) {
    const tokens = { input_tokens: 100 * second, output_tokens: 1 };
    const info = { total_token_usage: tokens, last_token_usage: tokens };
    const rate_limits = { limit_id, primary: { used_percent, window_minutes: 300 } };
    return event(second, { type: "token_count", info, rate_limits });
  }
  const message = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done" }] };
  const rows = [
    { type: "session_meta", timestamp: at(0), payload: { id: "s", cwd: "/project" } },
    event(0, { type: "task_started", turn_id: "a" }),
    { type: "response_item", timestamp: at(1), payload: message },
    count(2, "codex", 10),
    count(3, "codex", 42),
    count(4, "codex_other", 99),
    event(5, { type: "task_complete" }),
  ];
  const log = folder.write("a.jsonl", jsonLines(rows));
  assert.deepEqual(folder.json(["report", log]).rateLimit, {
    at: at(3),
    usedPercent: 42,
    windowMinutes: 300,
  });
  assert.match(folder.run(["report", log]).stdout, /Codex's 5-hour limit was 42% used at /);
});

test("every view with money in it says that its prices are from a list, or that it has none", (t) => {
  const folder = scratchFolder(t);
  const script = new Script().user().answer(used(1_000, 90_000));
  const log = folder.write("a.jsonl", script.wait(600_000).user().answer(used(0, 92_000)).text());
  const text = (...args) => folder.run([...args, log]).stdout;
  for (const view of [["report"], ["report", "--by", "model"], ["advice"]])
    assert.match(text(...view), /no known price\. "prices" in tooltime\.json/, `${view}`);
  assert.match(text("advice"), /No change would have saved enough time/);
  assert.match(text("report"), /^Findings and overheads\n +1× +Prompt cache misses/m);

  configure(folder, { "own-model": PRICE });
  for (const view of [
    ["report"],
    ["advice"],
    ["tasks"],
    ["findings", "--code", "cache.miss"],
    ["show", "last"],
  ]) {
    assert.match(text(...view), /list prices/i, `${view}`);
    assert.doesNotMatch(text(...view), /no known price/);
  }
});

test("show divides a task's cost by price too", (t) => {
  const folder = scratchFolder(t);
  configure(folder, { "own-model": PRICE });
  const log = folder.write("a.jsonl", new Script().user().answer(used(20_000, 7_500)).text());
  const { stdout } = folder.run(["show", "last", log]);
  assert.match(stdout, /^ {2}By price: uncached input 75%, cache reads 20%, output 5%$/m);
});

test("what to do about a miss fits its cause", (t) => {
  const folder = scratchFolder(t);
  const remedyAfter = (change, model) => {
    const script = new Script()
      .user()
      .answer(used(1_000, 90_000, "a"))
      .user()
      .answer(used(91_000, 9, "b"));
    const log = folder.write(
      "a.jsonl",
      change(script)
        .answer(used(0, 92_000, model))
        .text(),
    );
    return folder.run(["findings", "--code", "cache.miss", log]).stdout.trim().split("\n").at(-1);
  };
  assert.match(
    remedyAfter((script) => script.wait(600_000).user(), "b"),
    /^ {2}After a long pause/,
  );
  assert.match(
    remedyAfter((script) => script.user().bash("make", 600_000), "b"),
    /ran out within the task/,
  );
  assert.match(
    remedyAfter((script) => script.user(), "a"),
    /^ {2}Keep to one model/,
  );
});

test("a tool and a program of one name share a row", (t) => {
  const folder = scratchFolder(t);
  const script = new Script().user();
  script.asks([["a", "bash", { command: "grep -r a ." }]], used(0, 1_000)).result("a", 5);
  script.asks([["b", "grep", { pattern: "b" }]], used(1_000, 20_100)).result("b", 5);
  const log = folder.write("a.jsonl", script.answer(used(21_100, 5_100)).text());
  const { stdout } = folder.run(["report", "--by", "source", log]);
  assert.deepEqual(
    stdout.match(/grep +\S+/g).map((row) => row.split(/ +/)),
    [["grep", "45k"]],
  );
});

test("the table by model begins with the costliest, though another took longer", (t) => {
  const folder = scratchFolder(t);
  const log = (model, ms, total) => {
    const script = new Script({ id: model, at: START + ms }).user().bash("make", ms).answer();
    for (const { message } of script.entries.filter((entry) => entry.message?.role === "assistant"))
      Object.assign(message, { model, usage: { input: 10, output: 10, cost: { total } } });
    return folder.write(`${model}.jsonl`, script.text());
  };
  const logs = [log("cheap", 90_000, 0.01), log("dear", 1_000, 2)];
  const { stdout } = folder.run(["report", ...logs, "--by", "model", "--limit", "1"]);
  assert.match(stdout, /\ndear .* \$4\.00 .*\nAll 2 .* \$4\.02 /);
});
