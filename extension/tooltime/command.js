// `/tooltime`.

/** @import { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent" */
/** @import { Session } from "./session.js" */

import { pathToFileURL } from "node:url";
import { addon } from "../../lib/addon.js";
import { apply } from "./apply.js";
import { SUBCOMMANDS } from "./completion.js";
import { show } from "./documents.js";
import { help } from "./help.js";
import { MODE_ENTRY, MODES } from "./mode.js";
import { notify } from "./notify.js";
import { ask } from "./questions.js";
import { statusOf } from "./status.js";
import { waitAtMost } from "./wait.js";

const RUN_START_WAIT_MS = 10_000;
const ANALYZE_REQUEST =
  "Here is a report on where your tool time went. Say briefly which habits cost the most, and what you " +
  "would do differently. Don't call any tools.";

/** @typedef {{pi: ExtensionAPI, ctx: ExtensionCommandContext, session: Session}} CommandContext */

/** @type {Record<string, (context: CommandContext, words: string[]) => Promise<void>>} The other subcommands only show something. */
const ACTIONS = {
  apply,
  status,
  mode,
  analyze,
  reload,
  import: importSessions,
  erase,
  page,
  help: async ({ pi, ctx }) => show(pi, ctx, help()),
};

/**
 * @param {string} args
 * @param {CommandContext} context
 */
export async function runCommand(args, context) {
  const [typed = "today", ...words] = args.split(/\s+/).filter(Boolean);
  const name = /^(--help|-h|\?)$/.test(typed) ? "help" : typed.toLowerCase();
  try {
    const subcommand = SUBCOMMANDS.get(name);
    if (!subcommand) throw new Error(`/tooltime takes ${[...SUBCOMMANDS.keys()].join(", ")}.`);
    if (!subcommand.isQuery && words.length > (subcommand.usage ? 1 : 0)) {
      throw new Error(`/tooltime ${name} takes ${subcommand.usage ?? "no argument"}. See /tooltime help.`);
    }
    if (name in ACTIONS) return await ACTIONS[name](context, words);
    const { document, withWords } = await ask(context, name, words);
    show(context.pi, context.ctx, document, withWords);
  } catch (error) {
    notify(context.ctx, [/** @type {Error} */ (error).message], "error");
  }
}

/** @type {(context: CommandContext, words: string[]) => Promise<void>} */
async function page(context, words) {
  const { page: path, document } = await ask(context, "page", words);
  const warnings = document.flatMap((block) => (block.type === "text" ? block.text : []));
  notify(context.ctx, [
    "The page is written. Open it in a browser:",
    pathToFileURL(path ?? "").href,
    ...warnings,
  ]);
}

/** @param {CommandContext} context */
async function status({ pi, ctx, session }) {
  await session.store.load();
  const request = { sessionDir: ctx.sessionManager.getSessionDir() };
  show(pi, ctx, statusOf(session, await addon.status(session.native, request)));
}

/** @type {(context: CommandContext, words: string[]) => Promise<void>} */
async function mode({ pi, ctx, session }, [typed]) {
  const wanted = typed?.toLowerCase();
  if (!wanted || !MODES.some((name) => name === wanted)) {
    const advice = `The mode is ${session.mode.name}. /tooltime mode takes off, analytics or coach.`;
    return notify(ctx, [advice], wanted ? "error" : "info");
  }
  const wasOff = session.mode.name === "off";
  pi.appendEntry(MODE_ENTRY, { mode: wanted });
  session.followsParent = false;
  session.restart(ctx);
  if (session.settings.modeLayer === "environment") {
    notify(
      ctx,
      [`Saved ${wanted}, but PI_TOOLTIME_MODE decides while it is set: ${session.mode.name}.`],
      "warning",
    );
  } else {
    notify(ctx, [`Tooltime's mode is ${wanted} for this session.`, ...(wasOff ? session.notices : [])]);
  }
}

/** @type {(context: CommandContext, words: string[]) => Promise<void>} */
async function analyze(context, words) {
  // Sent to a running agent, the report would become part of a recorded task.
  await context.ctx.waitForIdle();
  const {
    document: [block, ...warnings],
  } = await ask(context, "analyze", words);
  if (warnings.length > 0) show(context.pi, context.ctx, warnings);
  const report = block.type === "text" ? block.text : "";
  const begun = context.session.expectSelfAnalysis(report);
  context.pi.sendUserMessage(`${ANALYZE_REQUEST}\n\n\`\`\`text\n${report}\n\`\`\``, {
    deliverAs: "followUp",
  });
  if (context.ctx.hasUI) return;
  // Print mode ends with the command, which would be before the answer.
  await waitAtMost(begun, RUN_START_WAIT_MS);
  await context.ctx.waitForIdle();
}

/** @param {CommandContext} context */
async function reload({ ctx, session }) {
  await session.reload(ctx);
  const lines = [`Tooltime has read its config again. The mode is ${session.mode.name}.`, ...session.notices];
  notify(ctx, lines, lines.length > 1 ? "warning" : "info");
}

/** @param {CommandContext} context */
async function importSessions({ ctx, session }) {
  if (session.mode.name === "off")
    throw new Error("Mode off stores nothing. Try /tooltime mode analytics first.");
  const { lines } = await session.store.import(ctx.sessionManager.getSessionDir());
  await session.store.load();
  notify(ctx, lines);
  session.tellOfFaults();
}

/** @param {CommandContext} context */
async function erase({ ctx, session }) {
  if (!ctx.hasUI) throw new Error("/tooltime erase asks first, so it needs the terminal or RPC.");
  const question = "This deletes the project's traces for good. Pi's own sessions stay.";
  if (!(await ctx.ui.confirm("Erase Tooltime's traces?", question)))
    return notify(ctx, ["Nothing was erased."]);
  const problems = await session.store.erase();
  if (problems.length > 0) notify(ctx, ["Not everything could be erased:", ...problems], "error");
  else notify(ctx, ["This project's traces are erased."]);
}
