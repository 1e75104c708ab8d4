// Connects the settings, the rows, the recorder and the menu to Pi.

/** @import { EntryRenderer, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */

import { ENTRY_TYPE, plainText } from "./entries.js";
import { showMenu } from "./menu.js";
import { recordStamps } from "./recorder.js";
import { mountRow, stampRow } from "./row.js";
import { openSettings } from "./settings-file.js";

// Outside the factory, which Pi calls again for every session and reload.
let saidStandingDown = false;

/**
 * @param {ExtensionAPI} pi
 * @param {import("./row.js").TextLayout} layout
 */
export function registerStamps(pi, layout) {
  // On /reload Pi draws the transcript before session_start, so the settings cannot wait for that event.
  const file = openSettings();
  pi.registerEntryRenderer(
    ENTRY_TYPE,
    /** @this {unknown} */ function ({ data }, { expanded }, theme) {
      return mountRow(this, stampRow(data, { settings: file.settings, debug: expanded, theme, layout }));
    },
  );

  // The mode and other extensions' commands are known only once the session starts.
  const unsubscribe = pi.on("session_start", (_event, ctx) => {
    unsubscribe();
    const rival = pi.getCommands().find(({ name, source }) => source === "extension" && name === "stamp");
    if (rival) return standDown(pi, ctx, rival.sourceInfo.path);

    if (file.problem) ctx.ui.notify(file.problem, "warning");
    pi.registerCommand("stamp", {
      description: "Choose what the transcript's stamps show",
      async handler(_args, ctx) {
        if (!ctx.hasUI) throw new Error(`/stamp needs the terminal or RPC. Edit ${file.path} instead.`);
        await showMenu(ctx.ui, file);
      },
    });
    if (ctx.mode === "tui") recordStamps(pi, () => file.settings);
  });
}

/**
 * @param {ExtensionAPI} pi
 * @param {ExtensionContext} ctx
 * @param {string} rivalPath
 */
function standDown(pi, ctx, rivalPath) {
  // Pi takes the first renderer in load order, skips an empty one, and has no call to remove one.
  pi.registerEntryRenderer(ENTRY_TYPE, /** @type {EntryRenderer} */ (/** @type {unknown} */ (undefined)));
  if (saidStandingDown) return;
  saidStandingDown = true;
  ctx.ui.notify(
    `pi-tooltime leaves stamps to the extension that already has /stamp: ${plainText(rivalPath)}. ` +
      "Switch one of the two off with `pi config`.",
    "warning",
  );
}
