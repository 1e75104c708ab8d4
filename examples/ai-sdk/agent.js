// A small coding agent on the AI SDK, with no Pi in it. Put your own agent in its place.

import { exec } from "node:child_process";
import { randomUUID } from "node:crypto";
import { generateText, isStepCount, jsonSchema, tool } from "ai";
import { recordTo } from "pi-tooltime/ai-sdk";
import { createTaskRecorder } from "pi-tooltime/lab";

/** @typedef {{exitCode: number | string, output: string}} Ran */

/** @type {(command: string, cwd: string) => Promise<Ran>} */
export const shell = (command, cwd) =>
  new Promise((resolve) => {
    exec(command, { cwd }, (error, stdout, stderr) =>
      resolve({ exitCode: error ? (error.code ?? 1) : 0, output: stdout + stderr }),
    );
  });

/**
 * Runs one case, and gives its recorder, which is not yet finished.
 *
 * @param {{model: string, caseId: string, prompt: string, cwd: string}} run
 */
export async function runAgent({ model, caseId, prompt, cwd }) {
  // Tooltime knows the usual names of shell and file tools. Map any other with the option `tools`.
  const runCommand = tool({
    description: "Run a shell command.",
    inputSchema: /** @type {typeof jsonSchema<{command: string}>} */ (jsonSchema)({
      type: "object",
      properties: { command: { type: "string" } },
      required: ["command"],
    }),
    execute: ({ command }) => shell(command, cwd),
  });

  const recorder = createTaskRecorder({
    sessionId: randomUUID(),
    caseId,
    prompt,
    cwd,
  });
  // This tool returns its failures and doesn't throw them, so Tooltime has to be told which they are.
  const integrations = recordTo(recorder, { isFailure: (ran) => /** @type {Ran} */ (ran).exitCode !== 0 });
  await generateText({
    model,
    prompt,
    tools: { runCommand },
    stopWhen: isStepCount(50),
    telemetry: { integrations },
  });
  return recorder;
}
