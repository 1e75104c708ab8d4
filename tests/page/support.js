// Pages in headless Chromium, and sessions to make them from.

import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { scratchFolder } from "../support/cli.js";
import { Script } from "../support/session-script.js";
import { jsonLines } from "../support/tasks.js";

const executablePath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);
export const skip = !executablePath && "No browser is on PATH. Install Chromium: apt-get install chromium";

/**
 * Starts a browser for a suite. The function that it returns opens the page of a command, each of whose
 * inputs is a path, a session's script or a list of traces. A request, an error or a log fails the test.
 */
export function useBrowser() {
  let browser;
  before(async () => {
    browser = await chromium.launch({ executablePath });
  });
  after(() => browser?.close());

  return async function open(t, [command, ...inputs], { flags = [], env, width = 1280, ...options } = {}) {
    const { root, write, run } = scratchFolder(t);
    const paths = inputs.map((input, index) =>
      typeof input === "string" ? input : write(`input-${index}.jsonl`, input.text?.() ?? jsonLines(input)),
    );
    const { status, stderr } = run([command, ...paths, ...flags, "--html", "page.html"], { env });
    assert.equal(status, 0, stderr);
    assert.ok(statSync(join(root, "page.html")).size < 2_000_000);

    const page = await browser.newPage({ viewport: { width, height: 800 }, ...options });
    const [url, events] = [pathToFileURL(join(root, "page.html")).href, []];
    page.on("request", (request) => events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    page.on("pageerror", (error) => events.push(error.message));
    t.after(async () => {
      await page.close();
      assert.deepEqual(events, [url]);
    });
    await page.goto(url);
    assert.doesNotMatch(await page.textContent("main"), /NaN|\binf\b/);
    return page;
  };
}

export const unfold = (page) =>
  page.evaluate(() => {
    for (const fold of document.querySelectorAll("details")) fold.open = true;
  });

export const focused = (page) => page.locator(":focus");

/** Clicks the first such link, waits for the focus to reach its target, and gives the text there. */
export async function follow(page, link) {
  await page.locator(link).first().click();
  await page.waitForFunction(() => {
    const [target, { activeElement }] = [document.querySelector(":target"), document];
    return target && [target, target.previousElementSibling].includes(activeElement);
  });
  return focused(page).innerText();
}

export function assertNear(actual, expected, margin) {
  assert.ok(
    actual.length === expected.length &&
      actual.every((value, at) => Math.abs(value - expected[at]) <= margin),
    `${actual} is not near ${expected}`,
  );
}

/** Presses Tab until the focus is on something with this text. */
export async function tabTo(page, pattern) {
  for (let presses = 0; presses < 100; presses++) {
    await page.keyboard.press("Tab");
    const [text] = await focused(page).allInnerTexts();
    if (pattern.test(text)) return;
  }
  assert.fail(`Tab never reaches ${pattern}`);
}

/** Adds a turn of 2 s that runs one command. */
export const runs = (script, command, ms, more) =>
  script
    .asks([["call", "bash", { command }]], { ms: 2_000 })
    .wait(ms)
    .result("call", ms, more);

/** One task that runs two slow commands twice each, to see other output. */
export function reruns(options) {
  const script = new Script(options).user("Fix the rounding");
  runs(script, "cargo build 2>&1 | tail -5", 20_000);
  runs(script, "cargo build 2>&1 | grep warning", 20_000);
  runs(script, "cat missing.txt", 10, { isError: true, text: "Command exited with code 1" });
  runs(script, "make docs 2>&1 | tail -5", 10_000);
  runs(script, "make docs 2>&1 | grep error", 10_000);
  return script.answer({ ms: 3_000 });
}
