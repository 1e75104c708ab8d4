// The subcommands that put a question to the addon.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Question, View } from "../../lib/generated.js" */
/** @import { Session } from "./session.js" */

import { addon } from "../../lib/addon.js";
import { ORDERS } from "./completion.js";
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

/**
 * @param {string} name
 * @param {string[]} words
 * @param {ExtensionContext} ctx
 * @returns {Omit<Question, "sessionDir">}
 */
function questionOf(name, words, ctx) {
  const [word] = words;
  switch (name) {
    case "detectors":
      return { view: { name, code: word } };
    case "compare":
      return { view: { name: "compare-modes" }, scope: word };
    case "page":
      return { view: { name: "report" }, scope: word, wantsPage: true };
    case "last":
    case "show":
      return {
        view: word && word !== "last" ? { name: "show", task: word } : { name: "last" },
        ownSession: logOf(ctx.sessionManager),
      };
    case "tasks": {
      const sort = ORDERS.find((order) => words.some((typed) => typed.toLowerCase() === order));
      const scope = words.filter((typed) => typed.toLowerCase() !== sort).join(" ") || undefined;
      return { view: { name, sort }, scope };
    }
    default:
      return { view: /** @type {View} */ ({ name }), scope: word };
  }
}
