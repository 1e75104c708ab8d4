// A CI gate for an AI SDK agent, with no Pi. It fails when too much tool time looks avoidable.
//
//   node run.js MODEL PROMPT [BUDGET IN SECONDS]

import { exec } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { generateText, isStepCount, jsonSchema, tool } from "ai";
import { analyzeTraces, createTaskRecorder, formatAnalysis } from "pi-tooltime";
import { recordTools } from "./record-tools.js";

const [model, prompt, budget = "30"] = process.argv.slice(2);
const budgetMs = Number(budget) * 1_000;
if (!model || !prompt || !(budgetMs >= 0)) {
  console.error("Usage: node run.js MODEL PROMPT [BUDGET IN SECONDS]");
  process.exit(2);
}

// Tooltime reads `command` as shell in a tool that is named `bash`.
const tools = {
  bash: tool({
    description: "Run a shell command.",
    inputSchema: /** @type {typeof jsonSchema<{command: string}>} */ (jsonSchema)({
      type: "object",
      properties: { command: { type: "string" } },
      required: ["command"],
    }),
    execute: async ({ command }) => (await promisify(exec)(`exec 2>&1\n${command}`).catch(withOutput)).stdout,
  }),
};

/**
 * The model needs to see why a command failed.
 *
 * @param {{code: unknown, stdout: string}} failure
 * @returns {never}
 */
function withOutput({ code, stdout }) {
  throw new Error(`${stdout}\nCommand exited with code ${code}`);
}

const recorder = createTaskRecorder({ sessionId: randomUUID(), prompt });
await generateText({ model, prompt, tools: recordTools(tools, recorder), stopWhen: isStepCount(50) });

const analysis = analyzeTraces([recorder.finish()]);
console.log(formatAnalysis(analysis, { audience: "human" }));

// Tools that were never wrapped would meet any budget.
if (analysis.callCount === 0) {
  console.error("Failed: no tool call was recorded.");
  process.exitCode = 1;
} else if (analysis.suspectedWasteMs > budgetMs) {
  console.error(`Failed: ${analysis.suspectedWasteMs} ms look avoidable, and the budget is ${budgetMs} ms.`);
  process.exitCode = 1;
}
