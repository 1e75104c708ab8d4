// Whether the page says why a task cost what it did, and what would have cut that.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fixture, scratchFolder } from "../support/cli.js";
import { Script } from "../support/session-script.js";
import { assertNear, follow, skip, unfold, useBrowser } from "./support.js";

const [START_TOKENS, OUTPUT_TOKENS, HOUR] = [20_000, 2_000, 3_600_000];

/** A session whose turns count their context and keep a cache. The model's price rises above 200,000 tokens. */
class Session extends Script {
  model = "claude-sonnet-4-5";
  #cached = 0;
  #size = START_TOKENS;

  /** A turn, and its call, whose result adds this many tokens. Without those, the turn ends its task. */
  turn(resultTokens, { tool = "read", ms = 2_000 } = {}) {
    const fresh = this.#size - this.#cached;
    const usage = { input: 0, cacheRead: this.#cached, cacheWrite: fresh, output: OUTPUT_TOKENS };
    const options = { ms, usage, model: this.model, provider: "anthropic" };
    this.#cached = this.#size;
    this.#size += OUTPUT_TOKENS + (resultTokens ?? 0);
    if (!resultTokens) return this.answer(options);
    const input = tool === "bash" ? { command: `make part-${this.now}` } : { path: `${this.now}.txt` };
    return this.asks([["call", tool, input]], options).result("call", 0, { toolName: tool });
  }

  turns(count, ...rest) {
    for (let turn = 0; turn < count; turn++) this.turn(...rest);
    return this;
  }

  /** So long a time passes that the cache runs out. */
  cool(ms = 2 * HOUR) {
    this.#cached = 0;
    return this.wait(ms);
  }

  compact(summaryTokens) {
    const firstKeptEntryId = `e${this.entries.length}`;
    this.entry("compaction", { summary: "x".repeat(4 * summaryTokens), firstKeptEntryId });
    this.#size = START_TOKENS + summaryTokens;
    this.#cached = START_TOKENS;
    return this;
  }
}

/** One task of 20 turns. Its sixth misses the cache, its 11th and 12th are past the price step, and then it compacts. */
function eventful() {
  const session = new Session().user().turns(5, 17_000).cool(600_000);
  return session.turns(7, 17_000, { tool: "bash" }).compact(10_000).turns(7, 1_000).turn();
}

/** A task that carries a large context for 69 turns, and eight short ones that each follow a pause. */
function wasteful() {
  const session = new Session().user().turns(8, 18_000).turns(60, 100).turn();
  for (let task = 0; task < 8; task++) session.cool(600_000).user().turn();
  return session;
}

/** A quick task that costs most, a slow one that costs little, and the slowest, which has no price. */
function threeTasks() {
  const session = new Session().user().turn(0, { ms: 60_000 });
  session.wait(1_000).user().turn(120_000, { ms: 1_000 }).turn();
  session.model = "home-made";
  return session
    .cool(48 * HOUR)
    .user()
    .turn(0, { ms: 120_000 });
}

/** Runs in the page: the thickness of each band of a picture in the middle of a turn, as a share of its height. */
function bands(svg, turn) {
  const { height } = svg.viewBox.baseVal;
  const shares = {};
  for (let y = 0.5; y < height; y++) {
    const point = Object.assign(svg.createSVGPoint(), { x: turn - 0.5, y });
    const name = [...svg.children].findLast((path) => path.isPointInFill(point))?.getAttribute("class");
    if (name) shares[name] = (shares[name] ?? 0) + 1 / height;
  }
  return shares;
}

const dollars = (text) => Number(text.match(/\$([\d.]+)/)[1]);

describe("the money on the page", { skip }, () => {
  const open = useBrowser();

  test("the advice comes first, and the money lies beside the time", async (t) => {
    const page = await open(t, ["report", wasteful()]);
    const [advice, money, time] = await Promise.all(
      ["#advice .saving", "#money", "#time"].map((it) => page.locator(it).first().boundingBox()),
    );
    assert.ok(advice.y + advice.height < page.viewportSize().height && advice.y < money.y);
    assert.ok(money.y === time.y && money.x + money.width <= time.x);
    assert.ok(await page.isVisible("#money .sizes"));
  });

  test("the sources add up to the bill, and are those of JSON", async (t) => {
    const { write, json } = scratchFolder(t);
    const log = write("log.jsonl", eventful().text());
    const { money, usage } = json(["report", log]);
    const page = await open(t, ["report", log]);
    const of = (pattern) =>
      money.bySource.filter(({ source }) => pattern.test(source)).reduce((sum, { usd }) => sum + usd, 0);
    const sources = { start: /^start/, results: /^result:/, responses: /^own-output/, writing: /^writing/ };
    await unfold(page);
    for (const place of ["#money", ".task"]) {
      for (const [name, pattern] of Object.entries(sources))
        assert.equal(await page.innerText(`${place} .sources .${name} b`), `$${of(pattern).toFixed(2)}`);
      const amounts = await page.locator(`${place} .sources > :not(.earlier) b`).allInnerTexts();
      assertNear([amounts.reduce((sum, it) => sum + dollars(it), 0)], [usage.costUsd], 0.03);
    }
  });

  test("the context is stacked by source, to scale", async (t) => {
    const page = await open(t, ["report", eventful()]);
    assert.match(await page.innerText("#money .scale"), /^300k\s+150k\s+0$/);
    for (const [turn, expected] of [
      [1, { start: 20 }],
      [6, { start: 20, responses: 10, results: 85 }],
      [12, { start: 20, responses: 22, results: 85, "shell-results": 102 }],
      [13, { start: 20, summaries: 10 }],
    ]) {
      const drawn = await page.locator("#money .sizes svg").evaluate(bands, turn);
      assert.deepEqual(Object.keys(drawn).sort(), Object.keys(expected).sort(), `turn ${turn}`);
      const thousands = Object.keys(expected).map((name) => 300 * drawn[name]);
      assertNear(thousands, Object.values(expected), 2);
    }
  });

  test("a miss, a compaction and a price step are marked where they were, and named", async (t) => {
    const page = await open(t, ["report", eventful()]);
    const [chart, miss, compaction, step] = await Promise.all(
      ["svg", ".miss", ".compaction", ".price-step"].map((it) =>
        page.locator(`#money .sizes ${it}`).boundingBox(),
      ),
    );
    const turnsBefore = ({ x, width }) => (20 * (x + width / 2 - chart.x)) / chart.width;
    assertNear([miss, compaction].map(turnsBefore), [5.5, 12], 0.1);
    assertNear([300 * (1 - (step.y + step.height / 2 - chart.y) / chart.height)], [200], 3);
    assert.match(
      await page.innerText("#money .legend"),
      /Compacted\s+Cache missed\s+Higher price above 200k/,
    );
    const costs = page.locator("#money .costs svg");
    const [before, missed] = [await costs.evaluate(bands, 5), await costs.evaluate(bands, 6)];
    assert.ok(missed.overhead > 3 * before.cost);
  });

  test("a click on the context goes to that turn", async (t) => {
    const page = await open(t, ["report", eventful()]);
    await follow(page, "#money .entries a");
    const chart = page.locator(".task .sizes svg");
    await chart.click({ position: { x: ((await chart.boundingBox()).width * 5.5) / 20, y: 20 } });
    assert.match(await page.innerText(".current"), /Turn 6\s+115k in.*\$0\.46.*Prompt cache misses/s);
  });

  test("a costliest task opens on its context, and on what earlier tasks left in it", async (t) => {
    const session = new Session().user().turn(100_000).turn().wait(1_000).user().turns(30, 100).turn();
    const page = await open(t, ["report", session]);
    await follow(page, "#money .entries a");
    const text = await page.innerText(".task[open] .spending");
    assert.match(text, /31 turns were sent 156k tokens each.*began at 124k \(104k from earlier tasks\)/s);
    assert.match(text, /Tool results\s+read \d+%.*left by earlier tasks\s+\$[\d.]+\s+\d+%.*Cache reads \$/s);
  });

  test("Claude Code's logs have list prices, and the page says so", async (t) => {
    const page = await open(t, ["report", fixture("agent-logs/claude-main.jsonl")]);
    assert.match(await page.innerText(".headline"), /cost \$[\d.]+ at list prices/);
    assert.match(await page.innerText("#money"), /List prices are of \d{4}-\d\d-\d\d/);
  });

  test("advice is called an estimate, says what it assumes, and leads to its evidence", async (t) => {
    const { write, json } = scratchFolder(t);
    const log = write("log.jsonl", wasteful().text());
    const { advice } = json(["report", log]);
    const evidence = {
      "compact-earlier": /69 turns/,
      "keep-the-cache": /Prompt cache misses\s+8 cases/,
      "stay-below-the-step": /Surcharge for a large context\s+9 cases/,
    };
    assert.deepEqual(advice.map(({ code }) => code).sort(), Object.keys(evidence));

    const page = await open(t, ["report", log]);
    assert.match(await page.innerText("#advice .note"), /estimate.*assumes that the agent would have done/);
    for (const [at, { code, text, usd, usdRange = [usd] }] of advice.entries()) {
      const piece = `.advice > li:nth-child(${at + 1})`;
      const saving = usdRange.map((it) => `$${it.toFixed(2)}`).join(" to ");
      const shown = (await page.innerText(piece)).replace(/\s+/g, " ");
      assert.ok(shown.startsWith(`${saving} estimated ${text}`), shown);
      const reached = await follow(page, `${piece} .evidence a`);
      assert.match(reached, evidence[code]);
    }
  });

  test("a task keeps its costliest misses and turns, though they took no time", async (t) => {
    const session = new Session().user().turn(150_000).turn(100);
    // Findings that take time, and steps, outnumber the places that a task has for them.
    for (let round = 0; round < 50; round++) {
      session.bash(`find / -name ${round}`, 20_000);
      for (let call = 0; call < 4; call++) session.bash(`ls ${round}-${call}`, 3_000);
    }
    for (let miss = 0; miss < 5; miss++) session.cool(600_000).turns(2, 100, { ms: 10 });
    const page = await open(t, ["report", session.turn()]);
    await unfold(page);
    assert.match(await page.innerText(".task .found"), /and \d+ smaller/);
    assert.match(await page.innerText(".steps"), /steps? left out/);
    const misses = await page
      .locator(".found li", { hasText: "cache misses" })
      .locator(".tag")
      .allInnerTexts();
    const turns = await page.locator(".steps .model", { hasText: "cache misses" }).allInnerTexts();
    for (const found of [misses, turns]) assert.equal(found.filter((it) => dollars(it) > 0.5).length, 5);
  });

  test("the figure that the tasks are sorted by is the bold one, and has the bar", async (t) => {
    const session = threeTasks();
    session.wait(1_000).user().bash("find / -name x", 5_000).answer();
    const page = await open(t, ["report", session]);
    const shown = () =>
      page.locator(".task .amounts").evaluateAll((all) =>
        all.map((amounts) => {
          const bold = [...amounts.querySelectorAll("span")].filter(
            (it) => it.textContent && getComputedStyle(it).fontWeight > 400,
          );
          const widths = [...amounts.querySelectorAll("i")].map((it) => it.getBoundingClientRect().width);
          return [
            bold.map((it) => it.textContent).join(),
            widths.reduce((a, b) => a + b, 0) / amounts.offsetWidth,
          ];
        }),
      );
    for (const [order, figures, bars] of [
      ["Cost", ["$0.54", "$0.10", "No price", "No price"], [1, 0.2, 0, 0]],
      ["Avoidable", ["5.0s avoidable", "", "", ""], [1, 0, 0, 0]],
      ["Time", ["2m 00s", "1m 00s", "5.0s", "3.0s"], [1, 0.5, 0.04, 0.025]],
    ]) {
      await page.click(`button:text("${order}")`);
      const tasks = await shown();
      assert.deepEqual(
        tasks.map(([figure]) => figure),
        figures,
      );
      assertNear(
        tasks.map(([, bar]) => bar),
        bars,
        0.02,
      );
    }
  });

  test("the filter searches a task's own words, and not the headings that all have", async (t) => {
    const page = await open(t, ["report", threeTasks()]);
    for (const [word, count] of [
      ["read", 1],
      ["home-made", 1],
      ["sonnet", 2],
      ["timeline", 0],
    ]) {
      await page.fill("input", word);
      assert.equal(await page.innerText("output"), `${count} of 3`, word);
    }
  });

  test("a cost that isn't known is nowhere drawn as zero", async (t) => {
    const session = threeTasks()
      .wait(48 * HOUR)
      .user()
      .turn(100);
    session.model = "claude-sonnet-4-5";
    const page = await open(t, ["report", session.turn()]);
    await unfold(page);
    assert.doesNotMatch(await page.textContent("main"), /\$0(\.0+)?(?![.\d])/);
    assert.match(await page.innerText(".headline"), /leaving out \d+k tokens with no price/);
    assert.match(await page.innerText("#money"), /home-made\s+2 turns\s+No price/);
    assert.match(await page.innerText("#trend table"), /2026-03-03\s+2m 00s\s+No price\s+1/);
    assert.ok(await page.isVisible('.chart [title="2026-03-03: No price"] .unknown'));
    const mixed = page.locator(".task .costs svg", { has: page.locator(".unknown") });
    assert.deepEqual(Object.keys(await mixed.evaluate(bands, 1)), ["unknown"]);
  });

  test("with no prices at all, the same picture is in tokens", async (t) => {
    const session = Object.assign(new Session(), { model: "home-made" });
    const page = await open(t, ["report", session.user().turns(3, 10_000).turn()]);
    await unfold(page);
    assert.match(await page.innerText("#money"), /^Where the tokens went.*System prompt and tools\s+80k/s);
    assert.ok(await page.isVisible("#money .sizes"));
    assert.doesNotMatch(await page.textContent("main"), /\$/);
  });
});
