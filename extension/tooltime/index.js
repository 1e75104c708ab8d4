// The entry point. It imports no Pi package, so Pi has nothing to compile at start-up.

/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */

import { notify } from "./notify.js";

// Outside the factory, which Pi calls again for every session and reload.
let hasToldOfFailure = false;

/** @param {ExtensionAPI} pi */
export default async function tooltime(pi) {
  try {
    const { register } = await import("./register.js");
    register(pi);
  } catch (error) {
    standDown(pi, `Tooltime is not recording. ${/** @type {Error} */ (error).message} Then restart Pi.`);
  }
}

/**
 * @param {ExtensionAPI} pi
 * @param {string} reason
 */
function standDown(pi, reason) {
  pi.on("session_start", (_event, ctx) => {
    if (!hasToldOfFailure) notify(ctx, [reason], "warning");
    hasToldOfFailure = true;
  });
  pi.registerCommand("tooltime", {
    description: "Why Tooltime is not recording",
    handler: async (_args, ctx) => notify(ctx, [reason], "warning"),
  });
}
