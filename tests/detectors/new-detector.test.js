import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { changedPaths, copyPackage, succeeded } from "./support.js";

const copy = copyPackage();
after(copy.remove);
// In the copy core@2 is still open, so that there is a set which takes some of its detectors from an older version.
const openSet = join(copy.folder, "detectors/core_v2/set.rs");
writeFileSync(openSet, readFileSync(openSet, "utf8").replace("Status::Stable", "Status::Experimental"));
const newDetector = (...args) => copy.node("scripts/new-detector.js", ...args);

function assertRefused(args, message) {
  const before = copy.sources();
  const { status, stdout, stderr } = newDetector(...args);
  assert.match(stderr, message);
  assert.deepEqual([status, stdout, changedPaths(before, copy.sources())], [2, "", []]);
}

for (const [args, message] of [
  [[], /Usage: npm run new-detector -- SET@VERSION CODE/],
  [["trial@1", "a.b", "more"], /Usage:/],
  [["trial", "a.b"], /"trial" is not a set/],
  [["Trial@1", "a.b"], /is not a set/],
  [["../trial@1", "a.b"], /is not a set/],
  [["trial@0", "a.b"], /is not a set/],
  [["trial@4294967296", "a.b"], /is not a set/],
  [["trial@1", "a_b"], /"a_b" is not a code/],
  [["trial@1", "a..b"], /is not a code/],
  [["trial@1", "a.2b"], /is not a code/],
  [["trial@1", "a".repeat(65)], /is not a code/],
  [["trial@1", "set"], /set cannot name a detector's file/],
  [["shell@2", "a.b"], /shell@2 is stable/],
  [["shell@1", "a.b"], /shell@1 has been replaced by shell@2/],
  [["core@1", "a.b"], /core@1 is stable.* Start core@\d+/],
  [["core@2", "search.broad-scope"], /detectors\/core_v2\/search_broad_scope.rs already exists/],
  [["core@2", "search.slow-empty"], /search.slow-empty would clash: it is already in core@2/],
  [["trial@1", "call.timeout"], /call.timeout would clash: it belongs to the set shell/],
  [["trial@1", "avoid.repeat"], /a rule called avoid-repeat already exists/],
]) {
  test(`new-detector refuses ${JSON.stringify(args)} and writes nothing`, () => assertRefused(args, message));
}

test("new-detector adds one file to a set that exists, and knows it before any build", () => {
  succeeded(newDetector("my-trial@1", "first.one"));
  const before = copy.sources();
  succeeded(newDetector("my-trial@1", "second.one"));
  assert.deepEqual(changedPaths(before, copy.sources()), ["detectors/my_trial_v1/second_one.rs"]);
  const source = readFileSync(join(copy.folder, "detectors/my_trial_v1/second_one.rs"), "utf8");
  assert.match(source, /id: "second-one"[\s\S]*code: "second.one"/);

  assertRefused(["my-trial@1", "second-one"], /second_one.rs already exists/);
  assertRefused(["trial@1", "second.one"], /it belongs to the set my-trial/);
});
