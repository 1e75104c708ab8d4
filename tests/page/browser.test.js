// The page in headless Chromium.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { cohort, createFolder, QUICK, record, SLOW, sample } from "../compare/support.js";

const executablePath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);
const skip = !executablePath && "No browser is on PATH. Install Chromium: apt-get install chromium";

/** Runs in the page: the elements that stick out of their card, or out of the window. */
function overflowing() {
  const sticksOut = (element) => {
    const bounds = (element.parentElement.closest("section") ?? document.body).getBoundingClientRect();
    return element.getBoundingClientRect().right > Math.min(bounds.right, innerWidth);
  };
  return [...document.querySelectorAll("body *")]
    .filter(sticksOut)
    .map((element) => element.outerHTML.slice(0, 80));
}

/** Runs in the page: its background's luminance, and the least contrast of any text with its own. */
function colours() {
  const luminance = (colour) => {
    const channels = colour.match(/[\d.]+/g).map((value) => value / (colour.startsWith("rgb") ? 255 : 1));
    const [red, green, blue] = channels.map((value) => ((value + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : luminance(colour);
  };
  const texts = [...document.querySelectorAll("body *")].filter(
    (it) => it.lastChild?.nodeType === Node.TEXT_NODE,
  );
  const contrasts = texts.map((element) => {
    const pair = [luminance(getComputedStyle(element).color) + 0.05, behind(element) + 0.05];
    return Math.max(...pair) / Math.min(...pair);
  });
  return { background: behind(document.body), contrast: Math.min(...contrasts) };
}

describe("the page in a browser", { skip }, () => {
  let browser;
  before(async () => {
    browser = await chromium.launch({ executablePath });
  });
  after(() => browser?.close());

  /** Opens the page of a command, whose arguments are paths or lists of traces. */
  async function open(t, [command, ...inputs], { flags = [], width = 1280, ...options } = {}) {
    const { root, write, tooltime } = createFolder(t);
    const paths = inputs.map((input, index) =>
      Array.isArray(input) ? write(`${index}.jsonl`, input) : input,
    );
    assert.equal(tooltime([command, ...paths, ...flags, "--html", "page.html"]).status, 0);
    const page = await browser.newPage({ viewport: { width, height: 800 }, ...options });
    t.after(() => page.close());
    const [url, events] = [pathToFileURL(join(root, "page.html")).href, []];
    page.on("request", (request) => events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    await page.goto(url);
    assert.deepEqual(events, [url]);
    assert.equal(await page.locator("script, link, img, iframe, [href], [src]").count(), 0);
    assert.doesNotMatch(await page.textContent("body"), /NaN|\binf\b/);
    return page;
  }

  const month = Array.from({ length: 30 }, (_, day) =>
    record([[0, 3_600_000 * (day + 1), "", day % 2 === 0]], {
      at: new Date(Date.UTC(2026, 2, day + 1)).toISOString(),
      toolName: `mcp__server__${"long".repeat(12)}`,
      sessionId: `day-${day}`,
      policyVersion: `${day % 2}`.repeat(64),
    }),
  );
  for (const colorScheme of ["light", "dark"]) {
    for (const width of [360, 1280]) {
      test(`it fits and can be read in ${colorScheme}, ${width} wide`, async (t) => {
        for (const call of [
          ["report", sample],
          ["compare", sample, month],
        ]) {
          const page = await open(t, call, { colorScheme, width });
          assert.deepEqual(await page.evaluate(overflowing), []);
          const { background, contrast } = await page.evaluate(colours);
          assert.equal(background < 0.5, colorScheme === "dark");
          assert.ok(contrast >= 4.5, `${contrast}`);
        }
      });
    }
  }

  test("with scripts off, a report has its split, findings, programs, days and timelines", async (t) => {
    const page = await open(t, ["report", sample], { javaScriptEnabled: false });
    const [split, findings, programs, , days, tasks] = await page.locator("section").allInnerTexts();
    assert.match(split, /Model and other.*Tools.*Waiting for the user\s+8\.\ds/s);
    assert.match(findings, /test\.full-suite-loop.*run only the tests for what you changed/s);
    assert.match(programs, /npm test.*npm run build/s);
    assert.match(days, /\d{4}-\d\d-\d\d/);
    assert.match(tasks, /A call that timed out.*Left out: 2 tasks/s);
  });

  test("a timeline is to scale, with parallel calls in lanes and flagged calls marked", async (t) => {
    const calls = [
      [0, 4_000, "npm test"],
      [1_000, 3_000, "cargo build", true],
      [5_000, 9_000, "npm test"],
    ];
    const page = await open(t, ["report", [record(calls)]]);
    const lane = await page.locator(".lane").first().boundingBox();
    const drawn = async (title) => {
      const { x, y, width } = await page.getByTitle(title, { exact: true }).boundingBox();
      return [(x - lane.x) / lane.width, width / lane.width]
        .map((part) => Math.round(part * 100))
        .concat(y > lane.y);
    };
    assert.deepEqual(await drawn("npm test 4.0s"), [0, 40, false]);
    assert.deepEqual(await drawn("cargo build 2.0s, failed"), [10, 20, true]);
    assert.deepEqual(await drawn("npm test 4.0s, looks avoidable"), [50, 40, false]);
    const fill = (call) => getComputedStyle(call).backgroundColor;
    const [first, rerun] = await Promise.all(
      (await page.getByTitle("npm test").all()).map((it) => it.evaluate(fill)),
    );
    assert.notEqual(first, rerun);
  });

  test("a comparison draws a saving's interval to the left of zero", async (t) => {
    const page = await open(t, ["compare", cohort(SLOW), cohort(QUICK)]);
    const row = page.locator(".metric", { hasText: "tool time" });
    assert.match(await row.innerText(), /12s → 7\.0s\s+-6\.0s to -4\.0s\s+-5\.0s\s+lower/);
    const [plot, interval] = await Promise.all(
      [".plot", ".interval"].map((it) => row.locator(it).boundingBox()),
    );
    assert.ok(interval.width > 0 && interval.x + interval.width < plot.x + plot.width / 2);
  });

  test("no tasks, one task and different sets each get their message", async (t) => {
    const [one, flags] = [cohort([0]), ["--since", "2030-01-01"]];
    for (const [call, options, message] of [
      [["report", one], { flags }, /No tasks\./],
      [["compare", one, one], { flags }, /Nothing to compare/],
      [["compare", one, one], {}, /too few to tell/],
      [["compare", cohort(SLOW), cohort(SLOW, { detectorSets: ["core@2"] })], {}, /different detector sets/],
    ]) {
      assert.match(await (await open(t, call, options)).innerText("body"), message);
    }
  });

  test("markup in a trace never becomes the page's", async (t) => {
    const markup = '"><b id="mine">bold</b>';
    const [trace] = cohort([900], { taskId: markup, policyVersion: markup, detectorSets: [markup] });
    const traces = [{ ...trace, calls: [{ ...trace.calls[0], toolName: markup, program: markup }] }];
    for (const call of [
      ["report", traces],
      ["compare", traces, cohort(SLOW)],
    ]) {
      const page = await open(t, call);
      assert.equal(await page.locator("#mine").count(), 0);
      assert.ok((await page.locator(".call").count()) > 0);
    }
    // The page's own "<1%" is escaped like any other text.
    const page = await open(t, ["report", [record([[0, 1, "ls"]])]]);
    assert.match(await page.innerText(".figures"), /<1% of/);
  });
});
