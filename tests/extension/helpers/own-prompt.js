export default function ownPrompt(pi) {
  pi.on("before_agent_start", () => ({ systemPrompt: "You are someone else." }));
}
