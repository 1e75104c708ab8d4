// `/tooltime apply`: offers the compaction setting that this project's history advises, and writes it if asked to.

/** @import { CommandContext } from "./command.js" */

import { join, resolve } from "node:path";
import { addon } from "../../lib/addon.js";
import { environment } from "../../lib/crossing/environment.js";
import { notify } from "./notify.js";
import { readSetting, writeSetting } from "./pi-settings.js";

/** @param {number} number */
const count = (number) => number.toLocaleString("en");

/** @param {CommandContext} context */
export async function apply({ pi, ctx, session }) {
  const { model } = ctx;
  if (!ctx.hasUI) throw new Error("/tooltime apply asks first, so it needs the terminal or RPC.");
  if (!model) throw new Error("/tooltime apply needs a model. Choose one with /model.");
  const route = `${model.provider}/${model.id}`;
  const keys = ["compaction", "modelOverrides", route, "reserveTokens"];
  const [name, file] = [
    `compaction.modelOverrides["${route}"].reserveTokens`,
    resolve(environment().agentDir, "settings.json"),
  ];
  const present = readSetting(file, keys);

  session.storeSpending();
  await session.store.idle;
  const request = {
    model: { route, tokens: model.contextWindow },
    sessionDir: ctx.sessionManager.getSessionDir(),
  };
  const setting = await addon
    .adviseSetting(session.native, request)
    .catch((error) => notify(ctx, [error.message]));
  if (!setting) return;
  const { compaction = {} } = pi.getSettings();
  const reserved = typeof present === "number" ? present : (compaction.reserveTokens ?? 0);
  if (reserved >= setting.reserveTokens) {
    return notify(ctx, [
      `Pi already compacts ${route} at ${count(model.contextWindow - reserved)} tokens, so there is nothing to change.`,
    ]);
  }

  const change = `This sets ${name} to ${setting.reserveTokens} in ${file}, for every project.`;
  if (
    !(await ctx.ui.confirm(`Compact at ${count(setting.atTokens)} tokens?`, `${setting.reason}\n\n${change}`))
  ) {
    return notify(ctx, ["Nothing was changed."]);
  }
  const former = await writeSetting(file, keys, setting.reserveTokens);
  const inProject = compaction.modelOverrides?.[route]?.reserveTokens;
  notify(ctx, [
    `Pi compacts ${route} at ${count(setting.atTokens)} tokens, from /reload or its next start.`,
    ...(compaction.enabled === false
      ? ["That needs automatic compaction, which is off. /settings turns it on."]
      : []),
    ...(inProject !== undefined && inProject !== present
      ? [`Here ${join(".pi", "settings.json")} sets the same key, and goes first.`]
      : []),
    `To undo it, ${former === undefined ? `delete ${name}` : `set ${name} back to ${JSON.stringify(former)}`} in ${file}.`,
    `To check it in a week or two: pi-tooltime compare --split ${new Date().toISOString().slice(0, 19)}Z`,
  ]);
}
