// Stands in for the subagent packages. `Agent` runs a child in this process, with a copy of the parent's system
// prompt, and `spawn_pi` starts another Pi. Both children load the extensions that the settings name.

import { spawn } from "node:child_process";
import { once } from "node:events";
import * as Pi from "@earendil-works/pi-coding-agent";

const parameters = { type: "object", properties: {} };
const content = [{ type: "text", text: "The child is done" }];

/** With `reportsUsage`, it gives what the child has used in its result's details, as `pi-subagents` does. */
async function inProcess({ isInMemory, noExtensions, reportsUsage }, ctx) {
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
  const results = session.messages
    .filter(({ role }) => role === "assistant")
    .map(({ model, usage }) => ({ model, usage: { ...usage, cost: usage.cost.total } }));
  session.dispose();
  return reportsUsage ? { results } : {};
}

function asProcess() {
  const args = [process.argv[1], "-p", "--no-session", "Help"];
  return once(spawn(process.execPath, args, { stdio: "ignore" }), "close").then(() => ({}));
}

export default function subagents(pi) {
  for (const [name, run] of Object.entries({ Agent: inProcess, spawn_pi: asProcess })) {
    const execute = (_id, args, _signal, _onUpdate, ctx) =>
      run(args, ctx).then((details) => ({ content, details }));
    pi.registerTool({ name, label: name, description: name, parameters, execute });
  }
}
