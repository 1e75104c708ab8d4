// A task of 20 calls, with the mix of tools, commands and sizes that real sessions have.

import { Script } from "../support/session-script.js";
import { fakeClock, START } from "../support/tasks.js";

const CODE =
  'export function total(items) {\n\treturn items.reduce((sum, { price }) => sum + price, "0");\n}\n';
const code = (length) => CODE.repeat(Math.ceil(length / CODE.length)).slice(0, length);

/** Through JSON, so that its strings are flat and its objects shaped as a provider's would be. */
export function callsOf(serial) {
  const path = (name) => `src/module-${serial}/${name}.ts`;
  const call = (toolName, input, ms, size, isError = false) => ({
    toolName,
    input,
    ms,
    isError,
    result: { content: [{ type: "text", text: code(size) }] },
  });
  const bash = (command, ...rest) => call("bash", { command }, ...rest);
  const read = (name, size) => call("read", { path: path(name) }, 9, size);
  const edit = (name, size) =>
    call("edit", { path: path(name), edits: [{ oldText: code(size), newText: code(size + 80) }] }, 12, 60);
  const calls = [
    bash("cd /project && git status --short && git log --oneline -5", 40, 400),
    bash(`cd /project && rg -n "total${serial}" src --type ts | head -30`, 120, 1_500),
    read("cart", 6_000),
    read("price", 2_500),
    call("read", { path: path("index"), offset: 120, limit: 60 }, 9, 2_000),
    bash("ls -la src", 15, 600),
    bash("cd /project && npm test 2>&1 | tail -20", 14_000, 1_200, true),
    edit("cart", 300),
    edit("price", 120),
    bash(`cd /project && npx vitest run ${path("cart.test")} 2>&1 | tail -30`, 2_500, 900),
    read("cart.test", 9_000),
    call("write", { path: path("tax"), content: code(1_500) }, 8, 50),
    bash(`find . -name "*.config.*" -not -path "*/node_modules/*"`, 300, 200),
    edit("index", 200),
    bash("cd /project && npm run build 2>&1 | grep -E 'error|warning' | head", 8_000, 300),
    bash(`sed -n 10,80p ${path("tax")}`, 15, 1_500),
    edit("tax", 150),
    bash("cd /project && npm test 2>&1 | tail -20", 14_000, 800),
    bash("git diff --stat", 30, 300),
    bash(`cd /project && git add -A && git commit -m "Fix the total of cart ${serial}"`, 900, 200),
  ];
  return JSON.parse(
    JSON.stringify(calls.map((each, index) => ({ ...each, callId: `call_${serial}_${index}` }))),
  );
}

export const PROMPT =
  "The cart's total is wrong when an item is on sale. Find out why, fix it, and add a test.";

/** With no `clock`, the recorder reads the process's. */
export function record(api, calls, clock) {
  const task = api.createTaskRecorder({ sessionId: "bench", cwd: "/project", prompt: PROMPT, clock });
  for (const { callId, toolName, input, ms, result, isError } of calls) {
    task.record({ type: "start", callId, toolName, input });
    if (clock) clock.ms += ms;
    task.record({ type: "finish", callId, result, isError });
  }
  return task.finish();
}

export const traceLine = (api, serial, at = START) =>
  JSON.stringify(record(api, callsOf(serial), fakeClock(at + serial * 60_000)));

/** A session file of such tasks. Twenty are about 1 MB. */
export function sessionText(serial, { taskCount = 20, at = START + serial * 7_200_000 } = {}) {
  const script = new Script({ id: `session-${serial}`, at });
  for (let task = 0; task < taskCount; task++) {
    script.wait(30_000).user(PROMPT);
    for (const { callId, toolName, input, ms, result, isError } of callsOf(task)) {
      script.asks([[callId, toolName, input]], { ms: 3_000 });
      const { message } = script.entries.at(-1);
      message.content.unshift({ type: "thinking", thinking: PROMPT.repeat(3) });
      const cost = { input: 0.001, output: 0.002, cacheRead: 0.01, cacheWrite: 0.003, total: 0.016 };
      const usage = { input: 12, output: 140, cacheRead: 31_000, cacheWrite: 800, totalTokens: 31_952, cost };
      Object.assign(message, { api: "openai-completions", provider: "scripted", model: "model", usage });
      script.wait(ms).result(callId, ms, { text: result.content[0].text, isError, toolName });
    }
    script.answer({ ms: 4_000 });
  }
  return script.text();
}
