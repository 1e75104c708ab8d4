// Whether the timeline, the trend and the intervals draw what was measured.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { cohort, QUICK, record, SLOW } from "../compare/support.js";
import { Script } from "../support/session-script.js";
import { assertNear, reruns, runs, skip, unfold, useBrowser } from "./support.js";

const DEFAULT_MAX_CALLS = 500;

/** For each lane of the first timeline: its name, and the percentage of each tenth of it that is painted. */
const lanes = (page) =>
  page.evaluate(() =>
    [...document.querySelector(".timeline").querySelectorAll("svg")].map((lane) => {
      const [tenths, bars] = [Array(10).fill(0), [...lane.querySelectorAll("path:not(.cut)")]];
      for (let x = 0; x < 1_000; x++) {
        for (let y = 0; y < 10; y++) {
          if (bars.some((path) => path.isPointInFill({ x: x + 0.5, y: y + 0.5 })))
            tenths[Math.floor(x / 100)] += 0.1;
        }
      }
      return [lane.previousSibling.textContent, tenths.map(Math.round)];
    }),
  );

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

  test("a wait of hours is drawn short and named, so that the work keeps the timeline", async (t) => {
    const script = runs(new Script().user(), "make", 598_000);
    runs(script.call("ask_user", { question: "Which?" }, 13 * 3_600_000), "make docs", 598_000);
    const page = await open(t, ["report", script.answer()]);
    await unfold(page);
    const drawn = Object.fromEntries(await lanes(page));
    assertNear(drawn.Tools, [100, 100, 100, 100, 80, 80, 100, 100, 100, 100], 3);
    assertNear(drawn.Waiting, [0, 0, 0, 0, 20, 20, 0, 0, 0, 0], 3);
    assert.match(await page.innerText(".timeline .axis"), /shortens 1 wait \(13h 00m\)\s+13h 20m/);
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

  const days = (count, ms, tasksOn = () => 1) =>
    Array.from({ length: count }, (_, day) =>
      cohort(Array(tasksOn(day)).fill(ms), { at: new Date(Date.UTC(2026, 0, 5 + day, 12)).toISOString() }),
    )
      .flat()
      .map((trace, index) => ({ ...trace, taskId: `${index}` }));

  test("at 360 wide a trend ends on its last date, and its table cuts no figure", async (t) => {
    const page = await open(t, ["report", days(200, 3_599_000, (day) => (day === 199 ? 85 : 1))], {
      width: 360,
    });
    await unfold(page);
    const ticks = page.locator(".ticks").first().locator("time:visible");
    assert.deepEqual(await ticks.allInnerTexts(), ["Jan 5", "Apr 13", "Jul 20"]);
    const [tick, column] = await Promise.all(
      [ticks, page.locator(".chart.tall > div")].map((it) => it.last().boundingBox()),
    );
    assertNear([tick.x + tick.width], [column.x + column.width], 1);

    assert.equal(await page.locator("#trend td").last().innerText(), "88");
    const cut = await page.locator("#trend :is(table, td, tbody th)").evaluateAll((cells) =>
      cells
        .filter((cell) => {
          const { right } = cell.closest("details").getBoundingClientRect();
          return cell.scrollWidth > cell.clientWidth || cell.getBoundingClientRect().right > right + 0.5;
        })
        .map((cell) => cell.textContent),
    );
    assert.deepEqual(cut, []);
  });

  test("two trends side by side have one period and one scale", async (t) => {
    const [long, short] = [days(200, 59_000), days(10, 29_000)];
    const alone = await open(t, ["report", short]);
    assert.match(await alone.innerText("#trend .note"), /in one day/);
    const page = await open(t, ["compare", long, short]);
    const each = (part) =>
      page
        .locator("#trend .cohort")
        .evaluateAll(
          (cohorts, part) => cohorts.map((cohort) => cohort.querySelector(part).textContent),
          part,
        );
    assert.deepEqual(await each("summary"), Array(2).fill("Each week’s figures"));
    assert.deepEqual(await each(".scale span"), Array(2).fill("1m 00s"));
  });

  test("a comparison's intervals keep their heading at any width", async (t) => {
    for (const width of [360, 1280]) {
      const page = await open(t, ["compare", cohort(SLOW), cohort(QUICK)], { width });
      const [heading, plot] = await Promise.all(
        [page.getByText("95% interval", { exact: true }), page.locator(".plot")].map((it) =>
          it.first().boundingBox(),
        ),
      );
      assert.ok(heading.y < plot.y);
      assertNear([heading.x + heading.width / 2], [plot.x + plot.width / 2], 1);
    }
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
