// Whether the timeline, the trend and the intervals draw what was measured.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { cohort, QUICK, record, SLOW } from "../compare/support.js";
import { Script } from "../support/session-script.js";
import { reruns, skip, unfold, useBrowser } from "./support.js";

const DEFAULT_MAX_CALLS = 500;

/** For each lane of the first timeline: its name, and the percentage of each tenth of it that is painted. */
const lanes = (page) =>
  page.evaluate(() =>
    [...document.querySelector(".timeline").querySelectorAll("svg")].map((lane) => {
      const tenths = Array(10).fill(0);
      for (let x = 0; x < 1_000; x++) {
        for (let y = 0; y < 10; y++) {
          if ([...lane.children].some((path) => path.isPointInFill({ x: x + 0.5, y: y + 0.5 })))
            tenths[Math.floor(x / 100)] += 0.1;
        }
      }
      return [lane.previousSibling.textContent, tenths.map(Math.round)];
    }),
  );

function assertNear(actual, expected, margin) {
  assert.ok(
    actual.every((value, index) => Math.abs(value - expected[index]) <= margin),
    `${actual} is not near ${expected}`,
  );
}

describe("what the page draws", { skip }, () => {
  const open = useBrowser();
  async function timeline(t, input) {
    const page = await open(t, ["report", input]);
    await unfold(page);
    return Object.fromEntries(await lanes(page));
  }

  test("a timeline is to scale, with lanes for parallel, avoidable and failed calls", async (t) => {
    const calls = [
      [0, 4_000, "npm test"],
      [1_000, 3_000, "cargo build", true],
      [5_000, 9_000, "npm test"],
    ];
    assert.deepEqual(await timeline(t, [record(calls, { judgedBy: "core@1" })]), {
      Tools: [100, 100, 100, 100, 0, 100, 100, 100, 100, 0],
      "In parallel": [0, 100, 100, 0, 0, 0, 0, 0, 0, 0],
      "Model or other": [0, 0, 0, 0, 100, 0, 0, 0, 0, 100],
      Avoidable: [0, 0, 0, 0, 0, 100, 100, 100, 100, 0],
      Failed: [0, 100, 100, 0, 0, 0, 0, 0, 0, 0],
    });
  });

  test("calls back to back fill their time, and a sparse crowd only its share, to the last call", async (t) => {
    const dense = Array.from({ length: 150 }, (_, index) => [index * 200, index * 200 + 200, "ls"]);
    const sparse = Array.from({ length: 4_000 }, (_, index) => [
      59_000 + index * 10,
      59_004 + index * 10,
      "ls",
    ]);
    const { Tools } = await timeline(t, [record([...dense, ...sparse])]);
    assertNear(Tools, [100, 100, 100, 0, 0, 4, 40, 40, 40, 36], 2);
  });

  test("turns and a wait for the user have their own lanes", async (t) => {
    const script = new Script().user().asks([["q", "ask_user", { question: "Which?" }]], { ms: 20_000 });
    const drawn = await timeline(t, script.wait(70_000).result("q", 70_000).answer({ ms: 10_000 }));
    assert.deepEqual(drawn.Model, [100, 100, 0, 0, 0, 0, 0, 0, 0, 100]);
    assert.deepEqual(drawn.Waiting, [0, 0, 100, 100, 100, 100, 100, 100, 100, 0]);
  });

  test("a task that mostly waited is listed among many that worked longer", async (t) => {
    const script = new Script()
      .user()
      .call("ask_user", { question: "Which?" }, 3 * 3_600_000)
      .answer();
    for (let task = 0; task < 400; task++) script.wait(1_000).user().answer({ ms: 5_000 });
    const page = await open(t, ["report", script]);
    assert.match(await page.textContent("#tasks"), /waited 3h 00m for you.*Left out: \d+ tasks of 401/s);
  });

  test("the time of calls that a trace had no room for is not drawn as idle", async (t) => {
    const script = new Script().user();
    for (let call = 0; call < 2 * DEFAULT_MAX_CALLS; call++) script.bash(`ls ${call}`, 10);
    const drawn = await timeline(t, script.answer());
    assert.deepEqual(drawn.Tools, [100, 100, 100, 100, 100, 0, 0, 0, 0, 0]);
    assertNear(drawn["Not stored"], [0, 0, 0, 0, 0, 100, 100, 100, 100, 100], 1);
  });

  test("the trend falls when tasks get quicker while use grows, and a break takes its room", async (t) => {
    const day = (date, count, ms) => cohort(Array(count).fill(ms), { at: `2026-03-${date}T12:00:00Z` });
    const traces = [...day("01", 1, 59_000), ...day("02", 4, 39_000), ...day("11", 12, 19_000)];
    const page = await open(t, ["report", traces.map((trace, index) => ({ ...trace, taskId: `${index}` }))]);
    const columns = await page
      .locator(".chart.tall > div")
      .evaluateAll((all) =>
        all.map((column) => [
          column.offsetLeft / column.offsetWidth,
          [...column.children].reduce((sum, part) => sum + part.offsetHeight, 0) / column.offsetHeight,
        ]),
      );
    assertNear(columns.flat(), [0, 1, 1, 2 / 3, 10, 1 / 3], 0.1);
    assert.deepEqual((await page.locator(".ticks span").allInnerTexts()).slice(0, 3), [
      "Mar 1",
      "Mar 3",
      "Mar 5",
    ]);
    await unfold(page);
    assert.match(await page.innerText("#trend table"), /2026-03-11\s+20s\s+12/);
  });

  test("a comparison names its inputs, labels zero, and colours a change by whether it is good", async (t) => {
    const page = await open(t, ["compare", cohort(SLOW), cohort(QUICK, { outcome: "aborted" })]);
    assert.match(await page.innerText("#summary"), /Baseline first path.*Candidate second path/s);
    const [saving, giving] = [/^tool time/, /^completion/].map((hasText) =>
      page.locator(".metric", { hasText }),
    );
    assert.match(await saving.innerText(), /12s → 7\.0s\s+0\s+-6\.0s to -4\.0s\s+-5\.0s\s+lower, better/);
    assert.match(await giving.innerText(), /lower, worse/);

    const [zero, interval] = await Promise.all(
      [".zero", ".interval"].map((it) => saving.locator(it).boundingBox()),
    );
    assert.ok(interval.width > 0 && interval.x + interval.width < zero.x + zero.width / 2);
    const fill = (row) => row.locator(".point").evaluate((point) => getComputedStyle(point).backgroundColor);
    assert.notEqual(await fill(saving), await fill(giving));
  });

  test("figures that a log lacks are absent", async (t) => {
    const unpriced = await open(t, ["report", reruns()]);
    assert.equal(await unpriced.innerText(".headline"), "The agent worked 1m 13s");
    assert.doesNotMatch(await unpriced.textContent("main"), /\$|Cost|tokens/);
    const turnless = await open(t, ["report", cohort(SLOW)]);
    assert.doesNotMatch(await turnless.textContent("main"), /By model|\d turns?/);
  });
});
