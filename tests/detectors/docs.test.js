import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { listDetectorSets } from "pi-tooltime/lab";
import { copyPackage, succeeded } from "./support.js";

const copy = copyPackage();
after(copy.remove);
const file = join(copy.folder, "docs/detectors.md");
const page = readFileSync(file, "utf8");
const check = () => copy.node("scripts/detector-docs.js", "--check");

test("docs/detectors.md matches the detectors", () => {
  succeeded(check());
});

test("every detector has a whole entry on the page", () => {
  for (const set of listDetectorSets()) {
    const section = page.split("\n## ").find((text) => text.startsWith(`${set.id}\n`));
    for (const { code, title, finds, why, example, quietOn, guidance } of set.detectors) {
      assert.ok(section.includes(`\n| \`${code}\` |`) && title && why && example, code);
      for (const text of [finds, quietOn, guidance]) {
        assert.ok(text !== "" && page.replaceAll("\\|", "|").includes(text), `${code}: ${text}`);
      }
    }
  }
});

test("a page that has drifted fails the check until it is written again", () => {
  writeFileSync(file, page.replace("30 s or more", "90 s or more"));
  const { status, stderr } = check();
  assert.equal(status, 1);
  assert.match(stderr, /npm run docs/);
  succeeded(copy.node("scripts/detector-docs.js"));
  succeeded(check());
});
