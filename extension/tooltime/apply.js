// `/tooltime apply`: offers the compaction setting that this project's history advises, and writes it if asked to.

/** @import { CommandContext } from "./command.js" */

import { join, resolve } from "node:path";
import { addon } from "../../lib/addon.js";
import { environment } from "../../lib/crossing/environment.js";
import { notify } from "./notify.js";
import { readSetting, writeSetting } from "./pi-settings.js";

const PROJECT_FILE = join(".pi", "settings.json");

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
  const inProject = settingOfProject(ctx, keys);
  const reserved = [inProject, present, compaction.reserveTokens].find((it) => typeof it === "number") ?? 0;
  const ifOff =
    compaction.enabled === false
      ? ["That needs automatic compaction, which is off. /settings turns it on."]
      : [];
  if (reserved >= setting.reserveTokens) {
    const at = count(model.contextWindow - reserved);
    return notify(ctx, [`Pi is already set to compact ${route} at ${at} tokens.`, ...ifOff]);
  }
  const byHand = `To make the change yourself, set ${name} to ${setting.reserveTokens} there.`;
  if (inProject !== undefined) {
    const obstacle = `This project's ${PROJECT_FILE} has that setting and goes before yours, so nothing was changed.`;
    return notify(ctx, [setting.reason, obstacle, byHand]);
  }

  const change = `This sets ${name} to ${setting.reserveTokens} in ${file}, for every project.`;
  if (
    !(await ctx.ui.confirm(`Compact at ${count(setting.atTokens)} tokens?`, `${setting.reason}\n\n${change}`))
  ) {
    return notify(ctx, ["Nothing was changed."]);
  }
  const former = await writeSetting(file, keys, setting.reserveTokens).catch((error) => {
    const cause = error.code
      ? `${file} can't be written (${error.code}), so it was left alone.`
      : error.message;
    throw new Error(`${cause} ${byHand}`);
  });
  notify(ctx, [
    `Pi compacts ${route} at ${count(setting.atTokens)} tokens, from /reload or its next start.`,
    ...ifOff,
    `To undo it, ${former === undefined ? `delete ${name}` : `set ${name} back to ${JSON.stringify(former)}`} in ${file}.`,
    `To check it in a week or two: pi-tooltime compare --split ${new Date().toISOString().slice(0, 19)}Z`,
  ]);
}

/**
 * Pi does without the settings of a project that isn't trusted, and without those that it can't read.
 *
 * @param {CommandContext["ctx"]} ctx
 * @param {string[]} keys
 */
function settingOfProject(ctx, keys) {
  try {
    return ctx.isProjectTrusted() ? readSetting(join(ctx.cwd, PROJECT_FILE), keys) : undefined;
  } catch {
    return undefined;
  }
}
