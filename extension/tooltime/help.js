// `/tooltime help`.

/** @import { Document } from "../../lib/generated.js" */

import { SUBCOMMANDS } from "./completion.js";

const NOTES = [
  "SCOPE is project (the default), session, today, yesterday, days such as 7d, or all for every project.",
  "ORDER is time, cost or avoidable. TASK is the start of an id from tasks.",
  "In a shell, pi-tooltime also groups and filters, and reads all of Pi's sessions.",
];

/** @returns {Document} */
export function help() {
  /** @type {import("../../lib/generated.js").Cell[][]} */
  const rows = [...SUBCOMMANDS].map(([name, { usage, description }]) => [
    { style: "accent", text: name },
    { style: "plain", text: usage ? `${description} ${usage}` : description },
  ]);
  return [
    { type: "text", style: "strong", indent: 0, text: "/tooltime COMMAND" },
    { type: "table", columns: ["whole", "wrap"], rows },
    { type: "gap" },
    ...NOTES.map((text) => /** @type {const} */ ({ type: "text", style: "dim", indent: 0, text })),
  ];
}
