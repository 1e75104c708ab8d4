// A small history of Pi sessions whose every figure is known, for the commands that ask questions of it.

import { scratchFolder } from "../support/cli.js";
import { Script } from "../support/session-script.js";

/** Gives each response of a script a model, and a price if it has one. */
export function answeredBy(script, model, costUsd) {
  for (const { message } of script.entries.filter((entry) => entry.message?.role === "assistant")) {
    message.model ??= model;
    message.usage ??= { input: 100, output: 10, cacheRead: 0, cacheWrite: 0, cost: { total: costUsd ?? 0 } };
  }
  return script;
}

/** Adds a task of one turn for each `[command, ms, more]`, and a last turn. Each turn takes a second. */
export function addTask(script, prompt, commands) {
  script.wait(1_000).user(prompt);
  for (const [command, ms, more] of commands) {
    script
      .asks([["call", "bash", { command }]], { ms: 1_000 })
      .wait(ms)
      .result("call", ms, more);
  }
  return script.answer({ ms: 1_000 });
}

export const sessionAt = (id, cwd, time) => new Script({ id, cwd, at: Date.parse(time) });

/**
 * | Prompt | Ends | Project | Model | Active | Cost |
 * | Fix the cart | Sunday 1 March | shop | big | 33 s | $0.75 |
 * | Past midnight | Monday 2 March | shop | small | 122 s | $0.02 |
 * | Find it | Tuesday 3 March | blog | small | 62 s | none |
 */
export function withHistory(t) {
  const folder = scratchFolder(t);
  const first = addTask(sessionAt("aaa-1", "/work/shop", "2026-03-01T10:00Z"), "Fix the cart", [
    ["make docs | tail -5", 20_000, { isError: true, text: "Command exited with code 2" }],
    ["make docs", 10_000],
  ]);
  const second = addTask(sessionAt("aab-2", "/work/shop", "2026-03-01T23:59Z"), "Past midnight", [
    ["make all", 120_000],
  ]);
  const third = addTask(sessionAt("bbb-3", "/work/Blog", "2026-03-03T10:00Z"), "Find it", [
    ["find / -name x", 60_000],
  ]);
  const scripts = [
    answeredBy(first, "acme/big", 0.25),
    answeredBy(second, "small", 0.01),
    answeredBy(third, "small"),
  ];
  const files = scripts.map((script, index) =>
    folder.write(`.pi/agent/sessions/a/${index}.jsonl`, script.text()),
  );
  return { ...folder, files };
}
