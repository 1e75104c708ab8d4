// Records the sample anew: real Pi and real tools, with a scripted model. It takes about three minutes.

import { execSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fauxAssistantMessage, fauxProvider } from "@earendil-works/pi-ai";
import * as pi from "@earendil-works/pi-coding-agent";
import { FILES } from "./project.js";
import { SESSIONS } from "./script.js";

const USER_THINKS_MS = 8_000;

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

const model = fauxProvider({ provider: "scripted" });
const modelRuntime = await pi.ModelRuntime.create();
modelRuntime.registerNativeProvider(model.provider);

for (const [name, tasks] of Object.entries(SESSIONS)) {
  // Pi stores its system prompt, and its own names the folder that Pi is installed in.
  const resourceLoader = new pi.DefaultResourceLoader({
    cwd,
    agentDir,
    systemPrompt: "You are a coding agent.",
  });
  await resourceLoader.reload();
  const options = { cwd, modelRuntime, resourceLoader, model: model.getModel(), customTools: [askUser] };
  const { session } = await pi.createAgentSession(options);

  for (const { prompt, turns, answer } of tasks) {
    console.log(prompt);
    model.setResponses(
      [...turns, answer].map((content) => async () => {
        const reply = fauxAssistantMessage(content, { stopReason: content === answer ? "stop" : "toolUse" });
        // A longer reply takes longer.
        return sleep(500 + 4 * JSON.stringify(content).length, reply);
      }),
    );
    await session.prompt(prompt);
  }
  const recorded = readFileSync(String(session.sessionFile), "utf8");
  writeFileSync(join(import.meta.dirname, `${name}.jsonl`), recorded.replaceAll(home, "/home/dev"));
  session.dispose();
}
rmSync(home, { recursive: true });
