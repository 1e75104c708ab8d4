export default function askAfterwards(pi) {
  pi.on("tool_result", async (_event, ctx) => void (await ctx.ui.confirm("Keep the result?", "")));
}
