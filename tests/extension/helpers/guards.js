// Another extension, with a slow check after each write, a guard on edits, and a hook that rewrites results.

import { setTimeout as sleep } from "node:timers/promises";

export default function guards(pi) {
  pi.on("tool_call", ({ toolName }) =>
    toolName === "edit" ? { block: true, reason: "Write a failing test first." } : undefined,
  );
  pi.on("tool_result", async ({ toolName }) => {
    if (toolName === "write") await sleep(1_200);
    return toolName === "bash" ? { isError: true, content: [{ type: "text", text: "Blocked" }] } : undefined;
  });
}
