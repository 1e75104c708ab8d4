import assert from "node:assert/strict";
import { mock, test } from "node:test";
import * as layout from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { isMessageStamp, storedText } from "../../extension/stamp/entries.js";
import { formatCost, formatElapsed, stampLines } from "../../extension/stamp/labels.js";
import { mountRow, stampRow } from "../../extension/stamp/row.js";
import { resolveSettings } from "../../extension/stamp/settings.js";
import { EVERYTHING_ON, readFixture } from "./support.js";

const { version1, version2, version3, version4, version4Untimed, tool } = JSON.parse(
  readFixture("entries.json"),
);
const lines = (data, settings, debug) =>
  stampLines(data, resolveSettings({ timeZone: "UTC", ...settings }), debug);
const withMetadata = (fields) => ({ ...version4, metadata: { ...version4.metadata, ...fields } });

function clock(settings, time, previousTime) {
  const previousTimestamp = previousTime && Date.parse(previousTime);
  return lines({ version: 2, role: "user", timestamp: Date.parse(time), previousTimestamp }, settings)[0];
}

test("clocks follow the hour cycle, seconds, date, locale and zone", () => {
  for (const [settings, expected, time = "2026-12-25T14:32:08Z"] of [
    [{}, "14:32:08"],
    [{}, "00:00:05", "2026-12-25T00:00:05Z"],
    [{ hourCycle: "12h" }, "2:32:08 PM"],
    [{ hourCycle: "12h" }, "12:00:05 AM", "2026-12-25T00:00:05Z"],
    [{ showSeconds: false }, "14:32"],
    [{ dateContext: "always" }, "2026-03-05 · 04:02:08", "2026-03-05T04:02:08Z"],
    [{ timeZone: "Asia/Kathmandu" }, "20:17:08"],
    [{ dateContext: "always", locale: "en-US", hourCycle: "12h" }, "Dec 25, 2026 · 2:32:08 PM"],
    [{ dateContext: "always", locale: "fr-FR" }, "25 déc. 2026 · 14:32:08"],
    [{ dateContext: "always", locale: "zh-TW", hourCycle: "12h" }, "2026年12月25日 · 下午2:32:08"],
    [{ dateContext: "always", locale: "th-TH" }, "25 ธ.ค. 2026 · 14:32:08"],
    [{ dateContext: "always", locale: "ar-EG" }, "٢٥/١٢/٢٠٢٦ · ١٤:٣٢:٠٨"],
  ]) {
    assert.equal(clock(settings, time), expected);
  }
});

test("a date marks a change of day in the chosen zone, across daylight saving too", () => {
  for (const [timeZone, previous, time, expected] of [
    ["UTC", undefined, "2026-12-25T17:00Z", "17:00:00"],
    ["UTC", "2026-12-25T15:00Z", "2026-12-25T17:00Z", "17:00:00"],
    ["Asia/Taipei", "2026-12-25T15:00Z", "2026-12-25T17:00Z", "2026-12-26 · 01:00:00"],
    ["Asia/Taipei", "2026-12-25T23:00Z", "2026-12-26T01:00Z", "09:00:00"],
    ["UTC", "2025-12-25T17:00Z", "2026-12-25T17:00Z", "2026-12-25 · 17:00:00"],
    ["UTC", "2026-12-26T00:01Z", "2026-12-25T23:59Z", "2026-12-25 · 23:59:00"],
    // A day of 25 hours, then one of 23.
    ["America/New_York", "2026-11-01T04:10Z", "2026-11-02T04:50Z", "23:50:00"],
    ["America/New_York", "2026-03-08T05:10Z", "2026-03-09T04:05Z", "2026-03-09 · 00:05:00"],
  ]) {
    assert.equal(clock({ timeZone }, time, previous), expected);
  }
  assert.equal(clock({ dateContext: "never" }, "2026-12-26T01:00Z", "2026-12-25T01:00Z"), "01:00:00");
});

test("elapsed times and costs round as documented", () => {
  const elapsed = {
    0: "0.0s",
    1: "<0.1s",
    99: "<0.1s",
    100: "0.1s",
    3249: "3.2s",
    3250: "3.3s",
    59949: "59.9s",
    59950: "1m 00s",
    119600: "2m 00s",
    125000: "2m 05s",
  };
  for (const [ms, label] of Object.entries(elapsed)) assert.equal(formatElapsed(Number(ms)), label);
  const costs = {
    0: "$0",
    0.00009: "<$0.0001",
    0.0001: "$0.0001",
    0.018: "$0.018",
    0.99999: "$1",
    1.5: "$1.5",
    12.346: "$12.35",
    100: "$100",
  };
  for (const [dollars, label] of Object.entries(costs)) assert.equal(formatCost(Number(dollars)), label);
});

test("response timing is shown only where it was recorded", () => {
  assert.deepEqual(lines(version3), ["14:32:10"]);
  assert.deepEqual(lines(version3, { responseTiming: "duration" }), ["14:32:10 · 3.2s"]);
  const detailed = { responseTiming: "detailed" };
  assert.deepEqual(lines(version3, detailed), ["14:32:10 · first 0.8s · total 3.2s"]);
  assert.deepEqual(lines(version4, detailed), ["14:32:14 · first n/a · total 2m 05s"]);
  assert.deepEqual(lines(version4Untimed, detailed), ["14:32:15"]);
});

test("metadata is compact or expanded, and leaves out what was not reported", () => {
  const compact = (data) => lines(data, { assistantMetadata: "compact" }).slice(1);
  const expanded = (data) => lines(data, { assistantMetadata: "expanded" }).slice(1);
  assert.deepEqual(compact(version4), ["alias → model-2 · 3,050 tok · est $0.018"]);
  assert.deepEqual(compact(withMetadata({ responseModel: "alias", usage: { input: 1, output: 2 } })), [
    "alias",
  ]);
  assert.deepEqual(expanded(version4), [
    "api anthropic-messages · provider anthropic · requested alias · response model-2 · stop stop",
    "tokens in 1,000 · out 50 · reasoning 10 · cache read 2,000 · cache write 0 · total 3,050 · est cost $0.018",
  ]);
  assert.deepEqual(expanded(version4Untimed), ["api a · provider p · requested m · stop aborted"]);
  assert.equal(expanded(withMetadata({ usage: { estimatedCost: 0 } }))[1], "est cost $0");
});

test("the debug view needs both metadata and an expanded transcript", () => {
  assert.deepEqual(lines(version4, {}, true), ["14:32:14"]);
  assert.deepEqual(lines(version4, { assistantMetadata: "compact" }, true).slice(2), [
    "debug · response id msg_1",
    "debug · diagnostics 7 (showing 2)",
    "debug · retry · TimeoutError · code ETIMEDOUT",
    "debug · fallback",
  ]);
});

test("tool stamps show only while they are on", () => {
  assert.deepEqual(lines(tool), []);
  assert.deepEqual(lines(tool, { toolStamps: true }), ["tool read · 1.3s · success"]);
});

test("a malformed entry shows nothing", () => {
  for (const data of [
    undefined,
    null,
    "stamp",
    [],
    { ...version1, version: 5 },
    { ...version1, role: "system" },
    { ...version1, timestamp: "today" },
    { ...version1, timestamp: 1e20 },
    { ...version1, previousTimestamp: 1 },
    { ...version2, previousTimestamp: null },
    { ...version3, role: "user" },
    { ...version3, completedAt: version3.timestamp - 1 },
    { ...version3, firstContentAt: version3.completedAt + 1 },
    { ...version4Untimed, firstContentAt: version4Untimed.timestamp },
    withMetadata({ stopReason: "deferred" }),
    withMetadata({ usage: {} }),
    withMetadata({ usage: { input: -1 } }),
    withMetadata({ diagnostics: Array(6).fill({ type: "retry" }) }),
    withMetadata({ diagnostics: [{ type: "retry", message: "text" }] }),
    withMetadata({ model: "\x1b[2J" }),
    { ...tool, completedAt: tool.startedAt - 1 },
    { ...tool, toolName: "a\u202eb" },
    { ...tool, outcome: "unknown" },
  ]) {
    assert.deepEqual(lines(data, EVERYTHING_ON, true), [], JSON.stringify(data));
  }
});

test("no value of a stored field makes a stamp throw or print a control character", () => {
  const damaged = fc
    .constantFrom(version3, version4, tool)
    .chain((stamp) =>
      fc
        .tuple(fc.constantFrom(...Object.keys(stamp)), fc.jsonValue({ stringUnit: "binary" }))
        .map(([key, value]) => ({ ...stamp, [key]: value })),
    );
  fc.assert(
    fc.property(damaged, (data) => assert.doesNotMatch(lines(data, EVERYTHING_ON, true).join(""), /\p{Cc}/u)),
  );
});

test("stored text is one bounded line, and always reads back", () => {
  assert.equal(storedText(" a\x1b\n\u202e\x9b b\ud83d "), "a b\ufffd");
  assert.equal(storedText("😀".repeat(200)), "😀".repeat(160));
  assert.equal(storedText("x ".repeat(200)), "x ".repeat(80).trimEnd());
  assert.equal(storedText("\n"), undefined);
  const anyText = fc.string({ unit: "binary", maxLength: 400, size: "max" });
  fc.assert(fc.property(anyText, (text) => isMessageStamp(withMetadata({ model: storedText(`m${text}`) }))));
});

const theme = { fg: (_color, text) => `\x1b[2m${text}\x1b[22m` };
const view = {
  settings: resolveSettings({ ...EVERYTHING_ON, locale: "zh-TW", dateContext: "always" }),
  debug: true,
  theme,
  layout,
};

test("every line ends at the right edge, at widths 1 to 200", () => {
  for (const model of [
    "通义千问-最大".repeat(12),
    "👩‍👩‍👧‍👦🇹🇼 ❤️ e\u0301🚀".repeat(6),
    "m".repeat(160),
    "กำ कि ｶﾞ",
  ]) {
    for (const data of [withMetadata({ model }), { ...tool, toolName: model }]) {
      const row = stampRow(data, view);
      for (let width = 1; width <= 200; width++) {
        const rendered = row.render(width);
        for (const line of rendered) assert.equal(layout.visibleWidth(line), width, JSON.stringify(line));
        const shown = layout.stripTerminalSequences(rendered.join("")).replaceAll(" ", "");
        if (width >= 4) assert.ok(shown.includes(model.replaceAll(" ", "")), `text lost at width ${width}`);
      }
    }
  }
});

test("Pi's wrapper keeps its lines until the width changes or the renderer is called again", () => {
  const wrapper = Object.assign(new layout.Container(), { entry: { customType: "pi-stamp" } });
  const row = stampRow(version4, view);
  const render = mock.method(row, "render");
  wrapper.addChild(mountRow(wrapper, row));
  for (const width of [80, 80, 40, 40]) wrapper.render(width);
  mountRow(wrapper, row);
  assert.deepEqual(wrapper.render(40), stampRow(version4, view).render(40));
  assert.deepEqual(
    render.mock.calls.map((call) => call.arguments[0]),
    [80, 40, 40],
  );
  assert.equal(row.render(40), row.render(40));
});

test("anything else that the renderer is called on is left alone", () => {
  for (const other of [undefined, {}, new layout.Container()]) {
    const row = stampRow(version4, view);
    assert.equal(mountRow(other, row), row);
    assert.equal(mountRow(other, undefined), undefined);
    assert.equal(Object.hasOwn(other ?? {}, "render"), false);
  }
});
