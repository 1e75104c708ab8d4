// `pi-tooltime detectors --new FILE`.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, parse } from "node:path";
import { addon } from "../addon.js";
import { printable } from "../text/printable.js";
import { UsageError } from "./arguments.js";
import { print } from "./terminal.js";

/** @param {string} file */
export function writeNewSet(file) {
  const { name: stem, ext } = parse(file);
  if (ext !== ".mjs" && ext !== ".js") throw new UsageError("--new needs a name such as acme.mjs.");
  const name = setNameOf(stem);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, sourceOf(name), { flag: "wx" });
  } catch (error) {
    const { code, syscall, message } = /** @type {NodeJS.ErrnoException} */ (error);
    const cause = code === "EEXIST" && syscall === "open" ? "it is there already" : message;
    throw new UsageError(`${file} was not written: ${cause}.`);
  }
  const word = printable(/^[\w./\\:-]+$/.test(file) ? file : `"${file}"`);
  print(`Wrote the set ${name}@1. Try it on your sessions:`);
  print(`  pi-tooltime findings --all --detectors ${word} --sets ${name}`);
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
) => `// A detector set for Pi Tooltime. Its docs/writing-detectors.md lists the facts, and shows how to test a set.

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
