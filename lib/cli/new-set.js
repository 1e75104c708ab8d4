// `pi-tooltime detectors --new FILE`.

import { parse } from "node:path";
import { addon } from "../addon.js";
import { UsageError } from "./arguments.js";
import { shellWord, writeNewFile } from "./new-file.js";
import { print } from "./terminal.js";

/** @param {string} file */
export function writeNewSet(file) {
  const { name: stem, ext } = parse(file);
  if (ext !== ".mjs" && ext !== ".js") throw new UsageError("--new needs a name such as acme.mjs.");
  const name = setNameOf(stem);
  writeNewFile(file, sourceOf(name));
  print(`Wrote the set ${name}@1. Try it on your sessions:`);
  print(`  pi-tooltime findings --all --detectors ${shellWord(file)} --sets ${name}`);
}

/** A valid name that is close to the file's, and that no bundled set has. @param {string} stem */
function setNameOf(stem) {
  const name =
    stem
      .toLowerCase()
      .slice(0, 40)
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "set";
  const taken = ["recommended", ...addon.detectorSets().map((set) => set.name)];
  return /^\d/.test(name) || taken.includes(name) ? `my-${name}` : name;
}

/** @param {string} name */
const sourceOf = (
  name,
) => `// A detector set for Pi Tooltime. Its docs/writing-detectors.md is the guide, and shows how to test a set.

/** @type {import("pi-tooltime/lab").DetectorSet} */
export default {
  name: "${name}",
  version: 1,
  detectors: [
    {
      code: "${name}.slow-failure",
      title: "A slow call that failed",
      // Only high findings can bring the rule into the model's prompt.
      confidences: ["medium"],
      rule: {
        id: "${name}-check-first",
        text: "Before a slow command, check what it needs with a quick one.",
      },
      check(task) {
        const slowFailures = task.calls.filter((call) => call.isError && call.durationMs >= task.slowCallMs);
        return slowFailures.map((call) => ({
          confidence: "medium",
          calls: [call.sequence],
          roundTrips: [call.turn],
        }));
      },
    },
  ],
};
`;
