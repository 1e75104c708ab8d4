// The demo's scripted model, as a Pi extension. It wastes time on purpose, and ignores any advice.

import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";

/** @param {string} command */
const run = (command) => fauxAssistantMessage(fauxToolCall("bash", { command }), { stopReason: "toolUse" });

/** @type {import("@earendil-works/pi-ai").FauxResponseFactory} */
function quoteGuidance(context) {
  const quoted = JSON.stringify(context).match(/Tool economy:(\\n- [^\\"]+)+/)?.[0];
  return fauxAssistantMessage(quoted?.replaceAll("\\n", "\n") ?? "I was given no guidance.");
}

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function scriptedModel(pi) {
  const faux = fauxProvider({ provider: "scripted", models: [{ id: "demo" }] });
  pi.registerProvider(faux.provider);
  pi.on("before_agent_start", (event) => {
    const topic = "prompt" in event && event.prompt?.match(/the (\w+) tests/)?.[1];
    if (!topic) return faux.setResponses([quoteGuidance]);
    faux.setResponses([
      run("node --test | tail -3"),
      run(`node --test | grep ${topic}`),
      fauxAssistantMessage(`The ${topic} tests pass.`),
    ]);
  });
  pi.on("tool_execution_start", ({ args }) => console.log(`    $ ${args.command}`));
}
