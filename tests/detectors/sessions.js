// Small sessions whose calls have ids of their own, for tests of findings.

import { Script } from "../support/session-script.js";

export const NOT_FOUND = { text: "Could not find the exact text in a.ts.", isError: true };

/** Each step is `[id, tool, input, ms, result?]`, made by a turn of 5 s. A round trip is then 2 s. */
export function session(steps, options) {
  const script = new Script(options).user();
  for (const [id, tool, input, ms, result] of steps) {
    script
      .asks([[id, tool, input]], { ms: 5_000 })
      .wait(ms)
      .result(id, ms, result);
  }
  return script.answer({ ms: 5_000 }).text();
}

/** `again` is a refiltered rerun of `first`, `miss` a failed edit that `redo` redoes, and `root` a slow search. */
export const MIXED = [
  ["first", "bash", { command: "npm test | tail" }, 20_000],
  ["again", "bash", { command: "npm test | grep FAIL" }, 20_000],
  ["miss", "edit", { path: "a.ts" }, 10, NOT_FOUND],
  ["redo", "edit", { path: "a.ts" }, 10],
  ["root", "bash", { command: "find / -name x" }, 12_000],
];
