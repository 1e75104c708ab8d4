import assert from "node:assert/strict";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { openSettings } from "../../extension/stamp/settings-file.js";
import { readFixture } from "./support.js";

const SAVED = readFixture("pi-stamp.json");
const DEFAULTS = {
  hourCycle: "24h",
  showSeconds: true,
  dateContext: "day-change",
  locale: "invariant",
  timeZone: "local",
  responseTiming: "off",
  assistantMetadata: "off",
  toolStamps: false,
};

function settingsPath(t, content) {
  const folder = mkdtempSync(join(tmpdir(), "stamp settings é "));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "pi-stamp.json");
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

test("neither the file nor its folder is made before the first save", (t) => {
  const path = join(dirname(settingsPath(t)), "agent", "pi-stamp.json");
  const file = openSettings(path);
  assert.deepEqual(file.settings, DEFAULTS);
  assert.equal(existsSync(dirname(path)), false);

  assert.equal(file.save("hourCycle", "12h"), undefined);
  assert.equal(readFileSync(path, "utf8"), '{\n\t"hourCycle": "12h"\n}\n');
});

test("a file reads the same however an editor saved it", (t) => {
  const expected = JSON.parse(SAVED);
  const reversed = JSON.stringify(Object.fromEntries(Object.entries(expected).reverse()));
  for (const text of [SAVED, `\ufeff${SAVED}`, SAVED.replaceAll("\n", "\r\n\r\n"), reversed]) {
    assert.deepEqual(openSettings(settingsPath(t, text)).settings, expected);
  }
});

test("IANA's short and older zone names are accepted", (t) => {
  for (const timeZone of ["CET", "utc", "GMT", "Japan", "US/Eastern", "Etc/GMT+2"]) {
    assert.equal(openSettings(settingsPath(t, JSON.stringify({ timeZone }))).settings.timeZone, timeZone);
  }
});

test("a save replaces the file with a private one, keeping unknown fields and others' changes", (t) => {
  const path = settingsPath(t, "{}");
  const file = openSettings(path);
  const others = '{"__proto__":{"a":[1]},"note":"2026-01-02 日本語","toolStamps":true';
  writeFileSync(path, `${others}}`);
  const before = statSync(path);

  file.save("timeZone", "Asia/Kolkata");
  assert.deepEqual(
    JSON.parse(readFileSync(path, "utf8")),
    JSON.parse(`${others},"timeZone":"Asia/Kolkata"}`),
  );
  assert.deepEqual(file.settings, { ...DEFAULTS, toolStamps: true, timeZone: "Asia/Kolkata" });
  assert.notEqual(statSync(path).ino, before.ino);
  assert.equal(statSync(path).mode & 0o777, 0o600);
  assert.deepEqual(readdirSync(dirname(path)), ["pi-stamp.json"]);
});

test("a save goes through a dotfile manager's link", (t) => {
  const [path, target] = [settingsPath(t), settingsPath(t, SAVED)];
  symlinkSync(target, path);
  openSettings(path).save("hourCycle", "24h");
  assert.ok(lstatSync(path).isSymbolicLink());
  assert.equal(readFileSync(target, "utf8"), SAVED.replace("12h", "24h"));
});

test("an invalid file is named with its fault, gives the defaults and is never overwritten", (t) => {
  for (const [content, cause] of [
    ["", /end of JSON/],
    ['{"toolStamps": true,\n}', /line 2/],
    ["\x1b[2J", /not valid JSON/],
    ["[]", /one JSON object/],
    ['{"toolStamps": true, "hourCycle": "13h"}', /hourCycle is "13h", but must be "24h" or "12h"/],
    ['{"showSeconds": "false"}', /showSeconds is "false", but must be true or false/],
    ['{"locale": "en_US"}', /locale is "en_US".*BCP 47/],
    ['{"locale": "english"}', /locale is "english"/],
    ['{"locale": ["fr"]}', /locale is \["fr"\]/],
    ['{"timeZone": "Mars/Olympus"}', /timeZone is "Mars\/Olympus".*IANA/],
    ['{"timeZone": "BST"}', /timeZone is "BST".*IANA/],
    ['{"timeZone": "ast"}', /timeZone is "ast".*IANA/],
    [Buffer.from(`\ufeff${SAVED}`, "utf16le"), /utf-8/],
    [JSON.stringify({ note: "x".repeat(65_536) }), /64 KiB/],
  ]) {
    const path = settingsPath(t, content);
    const file = openSettings(path);
    assert.match(file.problem, cause);
    assert.doesNotMatch(file.problem, /\p{Cc}/u);
    assert.ok(file.problem.includes(path));
    assert.match(file.save("dateContext", "never"), cause);
    assert.deepEqual(file.settings, DEFAULTS);
    assert.deepEqual(readFileSync(path), Buffer.from(content));
  }
});

test("a folder or a dangling link in the file's place is left alone", (t) => {
  const [folder, link] = [settingsPath(t), settingsPath(t)];
  mkdirSync(folder);
  symlinkSync("missing.json", link);
  assert.match(openSettings(folder).save("toolStamps", true), /not a regular file/);
  assert.match(openSettings(link).save("toolStamps", true), /links to a file that is missing/);
  assert.ok(lstatSync(link).isSymbolicLink());
});

test("a file that broke after it was read is not overwritten, and its settings stay", (t) => {
  const path = settingsPath(t, SAVED);
  const file = openSettings(path);
  writeFileSync(path, "{");
  assert.match(file.save("hourCycle", "24h"), /read-only/);
  assert.equal(readFileSync(path, "utf8"), "{");
  assert.deepEqual(file.settings, JSON.parse(SAVED));
});

test("a save that would make the file invalid changes nothing", (t) => {
  const nearlyFull = JSON.stringify({ note: "x".repeat(65_520) });
  const path = settingsPath(t, nearlyFull);
  const file = openSettings(path);
  assert.match(file.save("timeZone", "Nowhere"), /Not saved: timeZone is "Nowhere"/);
  assert.match(file.save("toolStamps", true), /Not saved: .*64 KiB/);
  assert.equal(readFileSync(path, "utf8"), nearlyFull);
  assert.deepEqual(file.settings, DEFAULTS);
});
