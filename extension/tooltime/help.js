// `/tooltime help`.

/** @import { Document } from "../../lib/generated.js" */

import { constants } from "../../lib/crossing/constants.js";
import { SUBCOMMANDS } from "./completion.js";

const NOTES = [
  "SCOPE is project (the default), session, all for every project, today, yesterday, a length such as 7d or 12h, or a date.",
  `GROUP is ${constants.groupings.join(", ")}.`,
  "ORDER is time, cost or avoidable. TASK is the start of an id from tasks.",
  "--since, --until, --model, --limit and --code work as they do for pi-tooltime in a shell, which reads all of Pi's sessions.",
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
