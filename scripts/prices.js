// `npm run prices`: rewrites the price list from the catalog in Pi's own @earendil-works/pi-ai (MIT).

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{input: number, output: number, cacheRead: number, cacheWrite: number, inputTokensAbove?: number}} Rates */
/** @typedef {{id: string, type: string, contextWindow: number, cost: Rates & {tiers?: Rates[]}}} Model */

const root = join(import.meta.dirname, "..");
const MAKERS = ["anthropic", "openai", "openai-codex"];
/** They still list the models that their makers have retired, and that older logs name. */
const RESELLERS = ["vercel-ai-gateway", "openrouter"];

/** @param {string} name */
const read = (name) =>
  JSON.parse(
    readFileSync(
      join(root, "node_modules/@earendil-works/pi-ai/dist/providers/data", `${name}.json`),
      "utf8",
    ),
  );
/** @type {(provider: string) => Model[]} */
const modelsOf = (provider) =>
  Object.values(read(provider))
    .flatMap(Object.values)
    .filter(({ type }) => type === "chat");

/** The catalog has 0 where there is no price of its own, which in our list would mean free. @param {Rates} rates */
const ratesOf = ({ inputTokensAbove, input, output, cacheRead, cacheWrite }) => ({
  inputTokensAbove,
  input,
  output,
  cacheRead: cacheRead || undefined,
  cacheWrite: cacheWrite || undefined,
});
/** @param {Model} model */
const priceOf = ({ cost }) => ({ ...ratesOf(cost), tiers: cost.tiers?.map(ratesOf) });

/** @type {Record<string, {price: object, windows: Record<string, number>}>} */
const models = {};
for (const provider of MAKERS) {
  for (const model of modelsOf(provider)) {
    models[model.id] ??= { price: priceOf(model), windows: {} };
    models[model.id].windows[provider] = model.contextWindow;
  }
}
for (const model of RESELLERS.flatMap(modelsOf)) {
  const [maker, name] = model.id.split("/");
  const id = maker === "anthropic" ? name.replaceAll(".", "-") : name;
  if (MAKERS.includes(maker) && /^(claude|gpt-\d|o\d)/.test(id) && !/-(batch|fast)$|:/.test(id)) {
    models[id] ??= { price: priceOf(model), windows: {} };
  }
}

const lines = Object.keys(models)
  .sort()
  .map((id) => `    "${id}": ${JSON.stringify(models[id])}`);
const date = read(".manifest").generatedAt.slice(0, 10);
writeFileSync(
  join(root, "native/core/src/prices/list.json"),
  `{\n  "date": "${date}",\n  "models": {\n${lines.join(",\n")}\n  }\n}\n`,
);
