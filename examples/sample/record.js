// Records the sample anew: real Pi and real tools, with a scripted model. It takes about a quarter of an hour.

import { execSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as pi from "@earendil-works/pi-coding-agent";
import { billing, getModel, provider, script } from "./model.js";
import { FILES } from "./project.js";
import { MODELS, SESSIONS } from "./script.js";

const USER_THINKS_MS = 8_000;
const BREAK_MS = 330_000;

const home = realpathSync(mkdtempSync(join(tmpdir(), "tooltime-sample-")));
const [cwd, agentDir] = [join(home, "invoices"), join(home, "agent")];
Object.assign(process.env, {
  HOME: home,
  PI_CODING_AGENT_DIR: agentDir,
  PI_OFFLINE: "1",
  PI_TELEMETRY: "0",
  npm_config_update_notifier: "false",
});

for (const [path, content] of Object.entries(FILES)) {
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  writeFileSync(join(cwd, path), content);
}
writeFileSync(join(home, ".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n");
execSync('git init -qb main && git add -A && git commit -qm "Start"', { cwd });

const askUser = pi.defineTool({
  name: "ask_user",
  label: "Ask",
  description: "Ask the user a question.",
  parameters: { type: "object", properties: { question: { type: "string" } }, required: ["question"] },
  execute: () => sleep(USER_THINKS_MS, { content: [{ type: "text", text: "A percentage." }], details: {} }),
});

const modelRuntime = await pi.ModelRuntime.create();
modelRuntime.registerNativeProvider(provider);

for (const [name, tasks] of Object.entries(SESSIONS)) {
  // Pi stores its system prompt, and its own names the folder that Pi is installed in.
  const resourceLoader = new pi.DefaultResourceLoader({
    cwd,
    agentDir,
    extensionFactories: [billing],
    systemPrompt: "You are a coding agent.",
  });
  await resourceLoader.reload();
  const options = {
    cwd,
    modelRuntime,
    resourceLoader,
    model: getModel(MODELS[name]),
    customTools: [askUser],
  };
  const { session } = await pi.createAgentSession(options);

  for (const task of tasks) {
    console.log(task.prompt);
    if (task.followsBreak) await sleep(BREAK_MS);
    script(task, MODELS[name]);
    await session.prompt(task.prompt);
  }
  const recorded = readFileSync(String(session.sessionFile), "utf8");
  writeFileSync(join(import.meta.dirname, `${name}.jsonl`), recorded.replaceAll(home, "/home/dev"));
  session.dispose();
}
rmSync(home, { recursive: true });
