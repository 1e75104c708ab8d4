// Finding one's way around the page, by keyboard and by touch, with its script and without.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { record, sample } from "../compare/support.js";
import { Script } from "../support/session-script.js";
import { focused, follow, reruns, runs, skip, tabTo, unfold, useBrowser } from "./support.js";

const lineOf = (link) => link.locator("xpath=ancestor::li[1]");

describe("exploring the page", { skip }, () => {
  const open = useBrowser();

  for (const javaScriptEnabled of [true, false]) {
    test(`Enter leads from a finding to its calls and back, script ${javaScriptEnabled ? "on" : "off"}`, async (t) => {
      const page = await open(t, ["report", reruns()], { javaScriptEnabled });
      await tabTo(page, /rerun.*2 cases in 1 task/s);
      await page.keyboard.press("Enter");
      await tabTo(page, /make in task 1, at 1:00/);
      await page.keyboard.press("Enter");

      await page.locator(".steps a:focus").waitFor();
      assert.match(await lineOf(focused(page)).innerText(), /0:48\s+10s\s+make\s+2\. First run, not charged/);
      await page.keyboard.press("Enter");
      await page.locator(".entries a:focus").waitFor();
      assert.match(await focused(page).innerText(), /make in task 1, at 1:00/);
    });
  }

  test("only the steps of the finding that was followed stand out", async (t) => {
    const page = await open(t, ["report", reruns()]);
    await tabTo(page, /rerun.*2 cases/s);
    await page.keyboard.press("Enter");
    await tabTo(page, /cargo build in task 1, at 0:24/);
    await page.keyboard.press("Enter");
    // The browser moves the focus at once, but tells the page's script of the new address a moment later.
    await page.locator(".steps .tools.current").first().waitFor();
    const calls = await page.locator(".steps .tools.current time").allInnerTexts();
    assert.deepEqual(calls, ["0:02", "0:24"]);
  });

  test("a task opens by keyboard into its programs, turns and calls, with their outcomes as text", async (t) => {
    const page = await open(t, ["report", reruns()], { javaScriptEnabled: false });
    await tabTo(page, /2026-03-01 10:00 UTC.*6 turns · 5 calls/s);
    await page.keyboard.press("Enter");
    assert.match(await page.innerText(".task .rows"), /cargo build 2 calls\s+40s\s+make 2 calls\s+20s/);
    const steps = await page.locator(".steps p").allInnerTexts();
    assert.deepEqual(
      steps.map((text) => text.replace(/ \d\..*/s, "")),
      ["cargo build", "cargo build", "cat failed: non-zero exit", "make", "make"]
        .flatMap((call, index) => [`Turn ${index + 1}`, call])
        .concat("Turn 6"),
    );
  });

  test("a tap follows a finding, and a tap on the timeline finds the call under it", async (t) => {
    const page = await open(t, ["report", reruns()], { width: 360, hasTouch: true, isMobile: true });
    await page.locator(".kind summary").first().tap();
    await page.locator(".kind .entries a").first().tap();
    await page.locator(".steps a:focus").waitFor();
    const lane = page.locator(".timeline .tools");
    await lane.tap({ position: { x: (await lane.boundingBox()).width * 0.9, y: 5 } });
    assert.match(await page.innerText(".current"), /^1:00/);
  });

  test("a slowest call leads to its line", async (t) => {
    const page = await open(t, ["report", reruns()]);
    await tabTo(page, /cat in task 1.*failed/s);
    await page.keyboard.press("Enter");
    assert.match(await page.innerText(".steps li:focus"), /10ms\s+cat failed/);
  });

  test("tasks are ranked by their length, and can be sorted and filtered by keyboard", async (t) => {
    const script = new Script().user().answer({ ms: 3 * 60_000 });
    for (let index = 0; index < 20; index++)
      runs(script.wait(60_000).user(), "make", 50_000 - index).answer();
    runs(script.wait(60_000).user(), "find / -name x", 40_000).answer();
    const page = await open(t, ["report", script]);
    const shown = () => page.locator(".task > summary:visible").allInnerTexts();
    assert.match((await shown())[0], /^1\s.*0 calls\s+3m 00s/s);

    await tabTo(page, /^Avoidable$/);
    await page.keyboard.press("Space");
    assert.match((await shown())[0], /^22\s.*avoidable/s);
    await tabTo(page, /^Latest$/);
    await page.keyboard.press("Tab");
    await page.keyboard.type("find");
    assert.deepEqual([(await shown()).length, await page.innerText("output")], [1, "1 of 22"]);
  });

  test("a link arrives though the filter hides its task, and does so again", async (t) => {
    const page = await open(t, [
      "report",
      reruns().wait(1_000).user().bash("find / -name x", 5_000).answer(),
    ]);
    for (let round = 0; round < 2; round++) {
      await page.fill("input", "find");
      assert.equal(await page.innerText("output"), "1 of 2");
      assert.match(await follow(page, "#time .entries a"), /20s\s+cargo build/);
      assert.ok(await focused(page).isVisible());
    }
  });

  test("a click on any Failed mark lands on its own failed step, among too many steps to list", async (t) => {
    const script = new Script().user();
    for (let call = 0; call < 425; call++) {
      const isError = call % 25 === 12;
      runs(
        script,
        `make part-${call}`,
        isError ? 10 : 1_000 + call,
        isError ? { isError, text: "Command exited with code 1" } : {},
      );
    }
    const page = await open(t, ["report", script.answer()], { flags: ["--with-commands"] });
    await unfold(page);
    assert.match(await page.innerText(".steps"), /steps left out/);
    const lane = page.locator(".timeline .failed");
    const marks = [...(await lane.locator("path").getAttribute("d")).matchAll(/M(\d+) /g)];
    assert.equal(marks.length, 17);
    const { width } = await lane.boundingBox();
    for (const [at, [, left]] of marks.entries()) {
      await lane.click({ position: { x: (width * (Number(left) + 2)) / 1_000, y: 3 } });
      assert.match(await page.innerText(".current"), RegExp(`part-${25 * at + 12}\\s+failed`));
    }
  });

  test("every finding has a line, every link a target, and no id is used twice", async (t) => {
    const crowd = Array.from({ length: 2_000 }, (_, index) => [index * 10, index * 10 + 5, "ls"]);
    const late = record([...crowd, [30_000, 34_000, "npm test"], [35_000, 39_000, "npm test"]]);
    for (const call of [
      ["report", sample],
      ["report", [late]],
      ["compare", sample, reruns()],
    ]) {
      const page = await open(t, call);
      const { ids, targets, cases } = await page.evaluate(() => {
        const all = (selector) => [...document.querySelectorAll(selector)];
        return {
          ids: all("[id]").map((it) => it.id),
          targets: all("a").map((it) => it.getAttribute("href").slice(1)),
          cases: all(".kind.avoidable .entries a").map((it) => !!document.querySelector(`.steps ${it.hash}`)),
        };
      });
      assert.equal(new Set(ids).size, ids.length);
      assert.deepEqual(
        targets.filter((target) => !ids.includes(target)),
        [],
      );
      assert.deepEqual([...new Set(cases)], [true]);
      await unfold(page);
      assert.doesNotMatch(await page.innerText("#findings"), /Left out/);
    }
  });
});
