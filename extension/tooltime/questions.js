// The subcommands that put a question to the addon.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Question, View } from "../../lib/generated.js" */
/** @import { Session } from "./session.js" */

import { addon } from "../../lib/addon.js";
import { fieldsOf, parseFlags } from "../../lib/cli/arguments.js";
import { ORDERS, SUBCOMMANDS } from "./completion.js";
import { logOf } from "./follower.js";
import { promptCacheOf } from "./prompt-cache.js";

/**
 * Asks with the store freshly read.
 *
 * @param {{ctx: ExtensionContext, session: Session}} context
 * @param {string} name
 * @param {string[]} words What follows the name.
 */
export async function ask({ ctx, session }, name, words) {
  const question = { ...questionOf(name, words, ctx), sessionDir: ctx.sessionManager.getSessionDir() };
  if (name === "prompt") question.cache = promptCacheOf(ctx, session.isPromptReplaced);
  session.storeSpending();
  await session.store.load();
  return addon.answer(session.native, question);
}

/** Those of the command line's flags that make sense inside Pi. */
const FLAGS = ["all", "since", "until", "model", "by", "sort", "code", "limit"];
/** @type {Record<string, import("../../lib/cli/commands.js").CommandName>} The command whose flags each of these takes. */
const COMMANDS = { last: "show", page: "advice", analyze: "advice", compare: "advice" };

/**
 * @param {string} name
 * @param {string[]} typed
 * @param {ExtensionContext} ctx
 * @returns {Omit<Question, "sessionDir">}
 */
function questionOf(name, typed, ctx) {
  if (name === "today") return { view: { name }, scope: "30d" };
  if (name === "detectors") return { view: { name, code: typed[0] } };
  const command = COMMANDS[name] ?? name;
  const { given, words } = parseFlags(
    command,
    typed.map((word) => (word === "by" ? "--by" : word)),
  );
  const sort =
    name === "tasks" ? ORDERS.find((order) => words.some((word) => word.toLowerCase() === order)) : undefined;
  const [word, extra] = words.filter((word) => word.toLowerCase() !== sort);
  const foreign = Object.keys(given).find((flag) => !FLAGS.includes(flag));
  if (foreign) throw new Error(`--${foreign} is only for pi-tooltime in a shell.`);
  if (extra !== undefined || (name === "last" && word)) {
    throw new Error(
      `/tooltime ${name} takes ${SUBCOMMANDS.get(name)?.usage ?? "no argument"}. See /tooltime help.`,
    );
  }

  const options = { ...(sort && { sort }), ...fieldsOf("view", given) };
  const asked = { scope: given.all ? "all" : word, filter: fieldsOf("filter", given) };
  if (given.all && word && command !== "show") asked.filter.since ??= word;
  switch (name) {
    case "compare":
      return { ...asked, view: { name: "compare-modes" } };
    case "page":
      return { ...asked, view: { name: "report" }, wantsPage: true };
    case "last":
    case "show":
      return {
        view: { name: "show", task: word ?? "last", ...options },
        ownSession: logOf(ctx.sessionManager),
      };
    default:
      return { ...asked, view: /** @type {View} */ ({ name, ...options }) };
  }
}
