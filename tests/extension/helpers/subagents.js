// Stands in for the subagent packages. `Agent` runs a child in this process, with a copy of the parent's system
// prompt, and `spawn_pi` starts another Pi. Both children load the extensions that the settings name.

import { spawn } from "node:child_process";
import { once } from "node:events";
import * as Pi from "@earendil-works/pi-coding-agent";

const parameters = { type: "object", properties: {} };
const done = { content: [{ type: "text", text: "The child is done" }], details: {} };

async function inProcess({ isInMemory, noExtensions }, ctx) {
  const { cwd, sessionManager: parent } = ctx;
  const prompt = ctx.getSystemPrompt();
  const resourceLoader = new Pi.DefaultResourceLoader({
    cwd,
    agentDir: Pi.getAgentDir(),
    noExtensions,
    systemPromptOverride: () => prompt,
  });
  await resourceLoader.reload();
  const sessionManager = isInMemory
    ? Pi.SessionManager.inMemory(cwd)
    : Pi.SessionManager.create(cwd, parent.getSessionDir(), { parentSession: parent.getSessionFile() });
  const { session } = await Pi.createAgentSession({ cwd, resourceLoader, sessionManager });
  await session.bindExtensions({});
  await session.prompt("Help");
  await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
  session.dispose();
}

function asProcess() {
  const args = [process.argv[1], "-p", "--no-session", "Help"];
  return once(spawn(process.execPath, args, { stdio: "ignore" }), "close");
}

export default function subagents(pi) {
  for (const [name, run] of Object.entries({ Agent: inProcess, spawn_pi: asProcess })) {
    const execute = (_id, args, _signal, _onUpdate, ctx) => run(args, ctx).then(() => done);
    pi.registerTool({ name, label: name, description: name, parameters, execute });
  }
}
