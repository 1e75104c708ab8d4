// The sample's scripted model. Its pace, prices and cache are made up, to be like those of a hosted one.

/** @import { AssistantMessage } from "@earendil-works/pi-ai" */
/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Task } from "./script.js" */

import { setTimeout as sleep } from "node:timers/promises";
import {
  calculateCost,
  fauxAssistantMessage,
  fauxProvider,
  fauxText,
  fauxThinking,
} from "@earendil-works/pi-ai";

const ROUND_TRIP_MS = 1_500;
const MS_PER_CHARACTER = { "scripted-large": 12, "scripted-small": 6 };
const OVERLOADED_MS = 9_000;
/** A real agent's instructions and tools take about this much of every request. */
const INSTRUCTION_TOKENS = 14_000;
/** The project is tiny, so that its logs are. Each character that is read stands for this many tokens of a real one. */
const TOKENS_PER_CHARACTER = 50;
const THOUGHT = "What do I know so far, and what is the smallest step that tells me more? ".repeat(4);

const faux = fauxProvider({
  provider: "scripted",
  models: [
    {
      id: "scripted-large",
      reasoning: true,
      contextWindow: 1_000_000,
      cost: { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 },
    },
    { id: "scripted-small", cost: { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 } },
  ],
});
export const { provider, getModel } = faux;

let missesCache = false;

/** @type {(task: Task, model: string) => void} */
export function script(task, model) {
  missesCache = Boolean(task.followsBreak);
  const pace = MS_PER_CHARACTER[/** @type {keyof typeof MS_PER_CHARACTER} */ (model)];
  const replies = [...task.turns, fauxText(task.answer)].map((turn, index) => () => {
    const content = [task.isHard ? fauxThinking(THOUGHT) : [], turn].flat();
    const reply = fauxAssistantMessage(content, {
      stopReason: index < task.turns.length ? "toolUse" : "stop",
    });
    return sleep(ROUND_TRIP_MS + pace * JSON.stringify(content).length, reply);
  });
  const overloaded = () =>
    sleep(OVERLOADED_MS, fauxAssistantMessage([], { stopReason: "error", errorMessage: "529 Overloaded" }));
  faux.setResponses(task.meetsError ? [overloaded, ...replies] : replies);
}

/**
 * The faux provider counts tokens but has no prices, so this extension bills each response.
 *
 * @param {ExtensionAPI} pi
 */
export function billing(pi) {
  const unseen = { cached: 0, all: INSTRUCTION_TOKENS };
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") bill(message, unseen);
    if (message.role === "toolResult" && ["read", "bash"].includes(message.toolName)) {
      for (const block of message.content)
        unseen.all += "text" in block ? block.text.length * TOKENS_PER_CHARACTER : 0;
    }
  });
}

/**
 * @param {AssistantMessage} message
 * @param {{cached: number, all: number}} unseen The tokens that the faux provider does not count.
 */
function bill({ usage, model, stopReason }, unseen) {
  const isWarm = usage.cacheRead > 0 && !missesCache;
  const context = usage.cacheRead + usage.cacheWrite + unseen.all;
  const cacheRead = isWarm ? usage.cacheRead + unseen.cached : 0;
  const billed = {
    output: usage.output,
    cacheRead,
    cacheWrite: context - cacheRead,
    totalTokens: context + usage.output,
  };
  Object.assign(
    usage,
    stopReason === "error" ? { output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0 } : billed,
  );
  calculateCost(getModel(model) ?? getModel(), usage);
  missesCache = false;
  if (stopReason !== "error") unseen.cached = unseen.all;
}
