// `npm run docs`: writes docs/detectors.md from the built addon and the generated types. With --check, it only compares.

/** @import { DetectorInfo, DetectorSetInfo } from "../lib/lab/index.js" */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../lib/addon-file.js";
import { listDetectorSets } from "../lib/lab/index.js";
import { linkTo, table, writeOrCheck } from "./generated-page.js";

/** @param {DetectorSetInfo} set */
function setSection(set) {
  const rows = set.detectors.map((detector) => [
    `\`${detector.code}\``,
    detector.kind === "overhead" ? "overhead" : detector.confidences.join(" or "),
    detector.finds,
    detector.quietOn,
    `\`${detector.guidanceId}\``,
  ]);
  return `## ${set.id}\n\n${table(["Code", "Confidence", "Finds", "Stays quiet on", "Rule"], rows)}`;
}

const types = readFileSync(join(packageRoot, "lib/generated.d.ts"), "utf8");

/** The words that a type may hold, if it is a short list of them. @param {string} type */
function wordsOf(type) {
  const words = types.match(new RegExp(`^export type ${type} = (".*");$`, "m"))?.[1]?.split(" | ") ?? [];
  return words.length > 20 ? "" : words.join(", ").replaceAll('"', "`");
}

/** The fields of a generated type, each with its comment and the words that it may hold. @param {string} name */
function fieldsOf(name) {
  const body = types.match(new RegExp(`^export type ${name} = \\{(.*?)\\};$`, "ms"))?.[1] ?? "";
  return Array.from(
    body.matchAll(/(?:\/\*\*(.*?)\*\/\s*)?(\w+)\??: (\w+)/gs),
    ([, comment, field, type]) => ({
      field: `\`${field}\``,
      meaning: [comment?.replace(/\s*\n \*?\s*/g, " ").trim(), wordsOf(`${type}`)].filter(Boolean).join(" "),
    }),
  );
}

/** @param {string} heading @param {string} name */
function factsTable(heading, name) {
  const fields = fieldsOf(name);
  const plain = fields.filter(({ meaning }) => !meaning).map(({ field }) => field);
  const rows = fields.filter(({ meaning }) => meaning).map(({ field, meaning }) => [field, meaning]);
  return table([heading, "Meaning"], [...rows, [plain.join(", "), "As named."]]);
}

/** @param {readonly DetectorSetInfo[]} sets @param {DetectorInfo["kind"]} kind */
function ruleRows(sets, kind) {
  const detectors = sets.flatMap((set) => set.detectors).filter((one) => one.kind === kind);
  const rules = new Map(detectors.map((one) => [one.guidanceId, one.guidance]));
  return [...rules.keys()].sort().map((id) => [`\`${id}\``, `${rules.get(id)}`]);
}

/** @param {readonly DetectorSetInfo[]} sets */
function page(sets) {
  const setRows = sets.map((set) => [
    `[\`${set.id}\`](${linkTo(set.id)})`,
    set.recommended ? `${set.status}, recommended` : set.status,
    set.summary,
  ]);
  return `<!-- Generated from detectors/ by \`npm run docs\`. Edit the detectors, not this page. -->

# Detectors

A detector flags what looks avoidable in a task, or an overhead of the provider or your set-up.
\`pi-tooltime detectors CODE\` shows one with an example. See also [prices](findings.md),
[precision](accuracy.md#precision-of-the-findings) and [writing your own](writing-detectors.md).

${table(["Set", "Status", "Summary"], setRows)}

The recommended sets run unless you [choose others](findings.md#choosing-and-pinning-sets). They give no finding worth
under a second, and put no call under two codes. Only high findings can become guidance. \`slowCallMs\` is 5 s by default.

${sets.map(setSection).join("\n\n")}

## Guidance rules

${table(["Rule", "What Coach Mode tells the model"], ruleRows(sets, "finding"))}

## Advice on overheads

These never reach the model.

${table(["Rule", "What you can do"], ruleRows(sets, "overhead"))}

## Facts

${factsTable("On the task", "TaskFacts")}

${factsTable("On a call", "CallFacts")}

${factsTable("On an earlier call", "EarlierCallFacts")}

${factsTable("On a turn", "TurnFacts")}
`;
}

writeOrCheck("docs/detectors.md", page(listDetectorSets()));
