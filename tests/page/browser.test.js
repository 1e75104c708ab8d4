// Whether the page can be read: on any screen, in any colours, and whatever its input holds.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { cohort, record, SLOW, sample } from "../compare/support.js";
import { Script } from "../support/session-script.js";
import { reruns, runs, skip, unfold, useBrowser } from "./support.js";

/** Runs in the page: the texts and boxes that stick out of their card, or out of the window. */
function overflowing() {
  const sticksOut = (element) => {
    const bounds = (element.parentElement.closest("section") ?? document.body).getBoundingClientRect();
    const texts = [...element.childNodes]
      .filter((node) => node.nodeType === Node.TEXT_NODE)
      .map((text) => {
        const range = document.createRange();
        range.selectNode(text);
        return range;
      });
    const right = Math.max(...[element, ...texts].map((it) => it.getBoundingClientRect().right));
    return right > Math.min(bounds.right, innerWidth);
  };
  return [...document.querySelectorAll("body *")]
    .filter(sticksOut)
    .slice(-5)
    .map((element) => element.outerHTML.slice(0, 80));
}

/** Runs in the page: the words that are broken across lines. */
function brokenWords() {
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const broken = [];
  while (texts.nextNode()) {
    for (const { 0: word, index } of texts.currentNode.data.matchAll(/[a-z]+/gi)) {
      const range = document.createRange();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      if (
        new Set([...range.getClientRects()].filter(({ width }) => width > 0).map(({ top }) => top)).size > 1
      )
        broken.push(word);
    }
  }
  return broken;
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
  const texts = [...document.querySelectorAll("body :not(script)")].filter(
    (it) => it.lastChild?.nodeType === Node.TEXT_NODE,
  );
  const contrasts = texts.map((element) => {
    const pair = [luminance(getComputedStyle(element).color) + 0.05, behind(element) + 0.05];
    return Math.max(...pair) / Math.min(...pair);
  });
  return { background: behind(document.body), contrast: Math.min(...contrasts) };
}

describe("the page in a browser", { skip }, () => {
  const open = useBrowser();

  const month = Array.from({ length: 30 }, (_, day) =>
    record([[0, 3_600_000 * (day + 1), "", day % 2 === 0]], {
      at: new Date(Date.UTC(2026, 2, day + 1)).toISOString(),
      toolName: "mcp__observability_platform__search_dashboards_by_description",
      sessionId: `day-${day}`,
      policyVersion: `${day % 2}`.repeat(64),
    }),
  );
  const calls = [
    ["report", sample],
    ["compare", sample, month],
  ];
  for (const [colorScheme, width] of [
    ["light", 360],
    ["dark", 1280],
  ]) {
    test(`it fits and can be read in ${colorScheme}, ${width} wide`, async (t) => {
      for (const call of calls) {
        const page = await open(t, call, { colorScheme, width });
        await unfold(page);
        assert.deepEqual(await page.evaluate(overflowing), []);
        assert.deepEqual(await page.evaluate(brokenWords), []);
        const { background, contrast } = await page.evaluate(colours);
        assert.equal(background < 0.5, colorScheme === "dark");
        assert.ok(contrast >= 4.5, `${contrast}`);
      }
    });
  }

  test("text of twice the size fits 360 wide", async (t) => {
    for (const call of calls) {
      const page = await open(t, call, { width: 360, flags: ["--with-commands"] });
      await page.addStyleTag({ content: "html { font-size: 200% }" });
      await unfold(page);
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).fontSize), "30px");
      assert.deepEqual(await page.evaluate(overflowing), []);
    }
  });

  test("forced colours leave every bar", async (t) => {
    const page = await open(t, ["compare", month, month.slice(0, 10)], { forcedColors: "active" });
    await unfold(page);
    for (const bar of [".split .bar", ".rows li", ".chart.tall", ".timeline svg", ".steps .tools", ".plot"]) {
      const element = page.locator(bar).first();
      const drawn = await element.screenshot();
      const blank = await element.screenshot({ style: "i, path, li::after { visibility: hidden }" });
      assert.ok(!drawn.equals(blank), bar);
    }
  });

  test("times carry their zone", async (t) => {
    const page = await open(t, ["report", reruns()], { env: { TZ: "JST-9" } });
    assert.match(await page.innerText("header"), /2026-03-01 \(JST\)/);
    assert.match(await page.innerText(".task summary"), /2026-03-01 19:00 JST/);
  });

  test("whatever makes the figures doubtful is said", async (t) => {
    const [one, flags] = [cohort([0]), ["--since", "2030-01-01"]];
    const damaged = { text: () => `${reruns().text()}{"type":\n` };
    for (const [call, options, message] of [
      [["report", one], { flags }, /No tasks\./],
      [["report", damaged], {}, /Skipped 1 damaged line/],
      [["compare", one, damaged], {}, /Candidate.*Skipped 1 damaged line/s],
      [
        ["report", cohort(SLOW, { detectorSets: ["mine@1"] })],
        {},
        /lacks mine@1, whose findings are left out/,
      ],
      [["compare", one, one], { flags }, /Nothing to compare/],
      [["compare", one, one], {}, /too few to tell/],
      [["compare", cohort(SLOW), cohort(SLOW, { detectorSets: ["core@2"] })], {}, /different detector sets/],
    ]) {
      const text = await (await open(t, call, options)).innerText("body");
      assert.match(text, message);
      assert.doesNotMatch(text, /input-\d|lacks.*Nothing looks avoidable|Nothing looks avoidable.*lacks/s);
    }
  });

  const markup = `"></script><b id="mine">bold</b>`;

  test("markup in a trace never becomes the page's", async (t) => {
    const [trace] = cohort([900], { taskId: markup, policyVersion: markup, detectorSets: [markup] });
    const traces = [{ ...trace, calls: [{ ...trace.calls[0], toolName: markup, program: markup }] }];
    for (const call of [
      ["report", traces],
      ["compare", traces, cohort(SLOW)],
    ]) {
      const page = await open(t, call, { flags: ["--with-commands"] });
      assert.equal(await page.locator("#mine").count(), 0);
      assert.ok((await page.locator(".steps .tools").count()) > 0);
    }
  });

  test("with commands, a hostile prompt, project or command is shown as text", async (t) => {
    const script = new Script({ cwd: `/${markup}` }).user(markup);
    runs(script, `echo '${markup}\u202e\x1b[2J'`, 100).answer();
    const page = await open(t, ["report", script], { flags: ["--with-commands"] });
    await unfold(page);
    assert.equal(await page.locator("#mine").count(), 0);
    assert.equal(await page.innerText(".task .what b"), markup);
    assert.equal(await page.innerText(".steps code"), `echo '${markup}\\u{202e}\\u{1b}[2J'`);
    assert.equal(await page.innerText(".ids code"), `/${markup}`);
    assert.match(await page.innerText("footer"), /holds prompts, commands, paths and ids/);
  });
});
