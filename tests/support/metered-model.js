// A provider that counts the tokens in each request and keeps a prefix cache, so that the true bill is known, by source.

/** A token is this many characters of a message's JSON. It is not what Tooltime guesses, and differs by role. */
const CHARS_PER_TOKEN = { system: 4.4, user: 3.9, assistant: 3.1, tool: 2.7 };
const SUMMARY = "The work so far, in brief. ".repeat(280);

const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map(({ text }) => text).join("");

export class Meter {
  /** Dollars by source, as `report --json` names them. */
  bySource = {};
  compactionCount = 0;
  /** The messages of the latest turn. */
  #cached = [];
  #cost;

  /** @param cost In dollars for a million tokens. */
  constructor(cost) {
    this.#cost = cost;
  }

  get total() {
    return Object.values(this.bySource).reduce((sum, usd) => sum + usd, 0);
  }

  /** The cache runs out. */
  cool() {
    this.#cached = [];
  }

  /** Answers a request for a summary itself, and any other with what `next` gives. */
  answer({ messages, tools }, next) {
    const isSummary = !tools?.length;
    const reply = isSummary ? { text: SUMMARY } : next();
    const names = new Map(
      messages.flatMap((it) => it.tool_calls ?? []).map((call) => [call.id, call.function.name]),
    );
    const parts = messages.map((message, at) => {
      const role = message.role === "developer" ? "system" : message.role;
      const text = JSON.stringify(at === 0 ? [tools, message] : message);
      const source = {
        system: "start",
        user: textOf(message).includes(SUMMARY.trim()) ? "summary" : "prompt",
        assistant: "own-output",
        tool: `result:${names.get(message.tool_call_id)}`,
      }[role];
      return { text, source, tokens: Math.ceil(text.length / CHARS_PER_TOKEN[role]) };
    });

    const usage = {
      input: 0,
      cached: 0,
      output: Math.ceil((JSON.stringify(reply).length + 90) / CHARS_PER_TOKEN.assistant),
    };
    const size = parts.reduce((sum, { tokens }) => sum + tokens, 0);
    const cost = this.#cost.tiers?.findLast((tier) => size > tier.inputTokensAbove) ?? this.#cost;
    let isCached = !isSummary;
    for (const [at, { text, source, tokens }] of parts.entries()) {
      isCached &&= this.#cached[at] === text;
      usage.input += tokens;
      usage.cached += isCached ? tokens : 0;
      this.#charge(isSummary ? "other" : source, tokens * (isCached ? cost.cacheRead : cost.input));
    }
    this.#charge(isSummary ? "other" : "writing", usage.output * cost.output);
    if (isSummary) this.compactionCount++;
    else this.#cached = parts.map(({ text }) => text);
    return { ...reply, usage };
  }

  #charge(source, millionths) {
    this.bySource[source] = (this.bySource[source] ?? 0) + millionths / 1e6;
  }
}
