// A set-up file for vitest: it gives the AI SDK a model that runs the shell commands in SCRIPT, one a step.

import { customProvider } from "ai";
import { MockLanguageModelV4 } from "ai/test";

const step = (unified, content) => ({
  content: [content],
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
});
const calls = JSON.parse(process.env.SCRIPT).map((command, index) =>
  step("tool-calls", {
    type: "tool-call",
    toolCallId: `${index}`,
    toolName: "runCommand",
    input: JSON.stringify({ command }),
  }),
);
const scripted = new MockLanguageModelV4({
  doGenerate: [...calls, step("stop", { type: "text", text: "Done." })],
});

globalThis.AI_SDK_DEFAULT_PROVIDER = customProvider({ languageModels: { scripted } });
