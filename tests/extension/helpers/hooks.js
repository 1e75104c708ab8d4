// Another extension, with the hooks and tools that real ones have.

import { setTimeout as sleep } from "node:timers/promises";

const parameters = { type: "object", properties: {} };
const say = (text) => ({ content: [{ type: "text", text }], details: {} });

export default function hooks(pi) {
  const tool = (name, execute, more) =>
    pi.registerTool({ name, label: name, description: name, parameters, execute, ...more });
  const asking = async (_id, _args, _signal, _onUpdate, ctx) =>
    say(String(await ctx.ui.confirm("Sure?", "")));
  tool("deploy", asking);
  tool("ask_user", () => sleep(300, say("yes")));
  tool("slow", () => sleep(1_500, say("done")));
  tool("pair", () => sleep(300, say("yes")));
  tool("Frobnicate", async () => say("ok"), { annotations: { readOnlyHint: true } });

  pi.on("tool_call", async ({ input }, ctx) => {
    if (input.command?.includes("# ask") && !(await ctx.ui.confirm("Allow?", ""))) return { block: true };
    if (input.command?.includes("# rewrite")) input.command = "ls";
    return undefined;
  });
  pi.on("tool_result", ({ input }) => (input.command?.includes("# slow hook") ? sleep(400) : undefined));

  pi.registerCommand("wake", {
    handler: async () =>
      pi.sendMessage({ customType: "wake", content: "Wake up", display: true }, { triggerTurn: true }),
  });
  pi.registerCommand("reload-pi", { handler: (_args, ctx) => ctx.reload() });
  pi.registerCommand("go-to", { handler: (id, ctx) => ctx.navigateTree(id) });
}
