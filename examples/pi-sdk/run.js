// Runs each task in Analytics Mode and in Coach Mode, with Pi's SDK and the real extension. Then it compares them.
//
//   node run.js PROVIDER/MODEL [FOLDER FOR THE TRACES]

/** @import { LabTrace } from "pi-tooltime/lab" */
/** @import { Task } from "./tasks.js" */

import { execSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as pi from "@earendil-works/pi-coding-agent";
import { compareTraces, formatComparison, readTraces } from "pi-tooltime/lab";
import { TASKS } from "./tasks.js";

const TOOLTIME = fileURLToPath(import.meta.resolve("pi-tooltime/extension"));
const MODES = /** @type {const} */ (["analytics", "coach"]);

const [modelName = "", results = "tooltime-results"] = process.argv.slice(2);
const [provider, ...modelId] = modelName.split("/");
const modelRuntime = await pi.ModelRuntime.create();
const model = modelRuntime.getModel(provider, modelId.join("/"));
if (!model) {
  console.error("Name a model as PROVIDER/MODEL. `pi --list-models` shows yours.");
  process.exit(2);
}

/** @type {(task: Task, mode: string, folder: string) => Promise<LabTrace>} */
async function run({ id, setup, prompt, check }, mode, folder) {
  const [cwd, agentDir] = [join(folder, "project"), join(folder, "agent")];
  mkdirSync(cwd);
  execSync(setup, { cwd });
  // An extension is not told a host's agentDir, so it learns that and its mode from the environment. With a
  // folder of its own, no run sees your config or another run's traces.
  Object.assign(process.env, { PI_CODING_AGENT_DIR: agentDir, PI_TOOLTIME_MODE: mode });
  const resourceLoader = new pi.DefaultResourceLoader({
    cwd,
    agentDir,
    additionalExtensionPaths: [TOOLTIME],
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

  // The first call starts the extension, and the last has it finish writing.
  await session.bindExtensions({});
  await session.prompt(prompt);
  await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
  session.dispose();

  const score = spawnSync(check, { cwd, shell: true }).status === 0 ? 1 : 0;
  for await (const trace of readTraces(join(agentDir, "state"))) return { ...trace, caseId: id, score };
  throw new Error(`Tooltime recorded nothing of ${id}.`);
}

/** @type {{analytics: LabTrace[], coach: LabTrace[]}} */
const traces = { analytics: [], coach: [] };
mkdirSync(results, { recursive: true });
for (const [index, task] of TASKS.entries()) {
  // The order alternates, so that warm caches favour neither mode.
  for (const mode of index % 2 === 0 ? MODES : [...MODES].reverse()) {
    const folder = mkdtempSync(join(tmpdir(), "tooltime-eval-"));
    const trace = await run(task, mode, folder).finally(() => rmSync(folder, { recursive: true }));
    console.error(`${task.id}, ${mode}: ${trace.score ? "solved" : "not solved"}`);
    traces[mode].push(trace);
    appendFileSync(join(results, `${mode}.jsonl`), `${JSON.stringify(trace)}\n`);
  }
}
console.log(formatComparison(compareTraces(traces.analytics, traces.coach)));
