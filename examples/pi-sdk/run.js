// Runs each task in Analytics Mode and in Coach Mode with Pi's SDK, then compares the two.
//
//   node run.js PROVIDER/MODEL [FOLDER FOR THE TRACES]

/** @import { Task } from "./tasks.js" */

import { execSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as pi from "@earendil-works/pi-coding-agent";
import {
  analyzeTraces,
  buildGuidance,
  compareTraces,
  createTaskRecorder,
  formatComparison,
} from "pi-tooltime/lab";
import { TASKS } from "./tasks.js";

const [modelName = "", results = "tooltime-results"] = process.argv.slice(2);
const [provider, ...modelId] = modelName.split("/");
const modelRuntime = await pi.ModelRuntime.create();
const model = modelRuntime.getModel(provider, modelId.join("/"));
if (!model) {
  console.error("Name a model as PROVIDER/MODEL. `pi --list-models` shows yours.");
  process.exit(2);
}

// With no evidence this is the baseline guidance. Analyze earlier traces here to try their rules.
const guidance = buildGuidance(analyzeTraces([]));

/** @param {pi.ExtensionAPI} api */
function coach(api) {
  api.on("before_agent_start", ({ systemPromptOptions }) => {
    systemPromptOptions.sections.tool_economy = guidance.text;
  });
}

/** @param {Task} task @param {boolean} isCoached @param {string} cwd */
async function run({ id, setup, prompt, check }, isCoached, cwd) {
  execSync(setup, { cwd });
  // An installed Tooltime must not coach the baseline, so no other extension is loaded.
  const resourceLoader = new pi.DefaultResourceLoader({
    cwd,
    agentDir: pi.getAgentDir(),
    noExtensions: true,
    extensionFactories: isCoached ? [coach] : [],
  });
  await resourceLoader.reload();
  const sessionManager = pi.SessionManager.inMemory(cwd);
  const { session } = await pi.createAgentSession({
    cwd,
    model,
    modelRuntime,
    resourceLoader,
    sessionManager,
  });

  const options = { taskId: id, sessionId: randomUUID(), cwd, prompt, maxCalls: 5_000 };
  const recorder = createTaskRecorder({ ...options, guidance: isCoached ? guidance : undefined });
  session.subscribe((event) => {
    if (event.type === "tool_execution_start") {
      recorder.record({
        type: "start",
        callId: event.toolCallId,
        toolName: event.toolName,
        input: event.args,
      });
    } else if (event.type === "tool_execution_end") {
      recorder.record({
        type: "finish",
        callId: event.toolCallId,
        result: event.result,
        isError: event.isError,
      });
    }
  });
  await session.prompt(prompt).finally(() => session.dispose());

  // Finished first, so that the check isn't timed.
  const trace = recorder.finish();
  return { ...trace, outcome: spawnSync(check, { cwd, shell: true }).status === 0 ? "completed" : "error" };
}

/** @type {{analytics: object[], coach: object[]}} */
const traces = { analytics: [], coach: [] };
const modes = /** @type {const} */ (["analytics", "coach"]);
mkdirSync(results, { recursive: true });
for (const [index, task] of TASKS.entries()) {
  // The order alternates, so that warm caches favour neither mode.
  for (const mode of index % 2 === 0 ? modes : modes.toReversed()) {
    const cwd = mkdtempSync(join(tmpdir(), "tooltime-eval-"));
    const trace = await run(task, mode === "coach", cwd).finally(() => rmSync(cwd, { recursive: true }));
    console.error(`${task.id}, ${mode}: ${trace.outcome}`);
    traces[mode].push(trace);
    appendFileSync(join(results, `${mode}.jsonl`), `${JSON.stringify(trace)}\n`);
  }
}
console.log(formatComparison(compareTraces(traces.analytics, traces.coach)));
