// `npm run docs`: writes docs/detectors.md from the detectors of the built addon. With --check, it only compares.

/** @import { DetectorInfo, DetectorSetInfo } from "../lib/lab/index.js" */

import { listDetectorSets } from "../lib/lab/index.js";
import { linkTo, table, writeOrCheck } from "./generated-page.js";

/** @param {DetectorSetInfo} set @param {DetectorInfo} detector */
const headingOf = (set, detector) => `${detector.code} in ${set.id}`;

/** @param {DetectorSetInfo} set @param {DetectorInfo} detector */
function detectorSection(set, detector) {
  return `### ${headingOf(set, detector)}

${detector.finds}

- **Why it costs:** ${detector.why}
- **Example:** ${detector.example}
- **Stays quiet on:** ${detector.quietOn}`;
}

/** @param {DetectorSetInfo} set */
function setSection(set) {
  const rows = set.detectors.map((detector) => [
    `[\`${detector.code}\`](${linkTo(headingOf(set, detector))})`,
    detector.title,
    detector.kind === "overhead" ? "overhead" : detector.confidences.join(" or "),
    `\`${detector.guidanceId}\``,
  ]);
  const sections = set.detectors.map((detector) => detectorSection(set, detector));
  return [`## ${set.id}`, table(["Code", "Finds", "Confidence", "Rule"], rows), ...sections].join("\n\n");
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

A detector flags the calls and turns of one task that look avoidable, or that are an overhead of the provider
or of your own set-up. Detectors come in versioned sets, and a stable version never changes its codes, rules or
triggers. [Findings](findings.md) explains their prices,
[Accuracy](accuracy.md#precision-of-the-findings) gives their measured precision, and
[Writing detectors](writing-detectors.md) shows how to add your own.

${table(["Set", "Status", "Summary"], setRows)}

Pi, the command line and lab run the recommended sets unless you
[choose others](findings.md#choosing-and-pinning-sets).

Only findings of high confidence can become guidance. The recommended sets give no finding that is worth under a
second. \`slowCallMs\` is 5 s unless you set it. A call *mutates* unless it is
[known to change nothing](shell-commands.md).

${sets.map(setSection).join("\n\n")}

## Guidance rules

${table(["Rule", "What Coach Mode tells the model"], ruleRows(sets, "finding"))}

## Advice on overheads

The report shows these lines to you. They never reach the model.

${table(["Rule", "What you can do"], ruleRows(sets, "overhead"))}
`;
}

writeOrCheck("docs/detectors.md", page(listDetectorSets()));
