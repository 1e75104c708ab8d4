// Which mode holds, and on whose say.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Mode, Settings } from "../../lib/generated.js" */
/** @import { Inheritance } from "./family.js" */

export const MODE_ENTRY = "pi-tooltime-mode";
/** @type {Mode[]} */
export const MODES = ["off", "analytics", "coach"];

const SOURCES = {
  default: "the default",
  user: "your config file",
  project: "the project's config file",
  environment: "PI_TOOLTIME_MODE",
};

/** @typedef {{name: Mode, source: string, isChosen: boolean}} ResolvedMode `isChosen` is by `/tooltime mode`. */

/**
 * The modes that the branch has saved, newest first. A child saves the `off` that it inherits only so that
 * `import` passes over its tasks, and marks it `inherited`.
 *
 * @param {ExtensionContext} ctx
 * @returns {{mode: Mode, inherited?: boolean}[]}
 */
export function savedModes(ctx) {
  return ctx.sessionManager
    .getBranch()
    .flatMap((entry) =>
      entry.type === "custom" && entry.customType === MODE_ENTRY ? Object(entry.data) : [],
    )
    .filter(({ mode }) => MODES.includes(mode))
    .reverse();
}

/**
 * The session's own mode: the environment beats the branch's last saved mode, which beats the files.
 *
 * @param {Settings} settings
 * @param {ExtensionContext} ctx
 * @returns {ResolvedMode}
 */
export function ownMode({ mode, modeLayer }, ctx) {
  const saved = modeLayer === "environment" ? undefined : savedModes(ctx).find(({ inherited }) => !inherited);
  return saved
    ? { name: saved.mode, source: "/tooltime mode", isChosen: true }
    : { name: mode, source: SOURCES[modeLayer], isChosen: false };
}

/**
 * A parent beats all but the environment. It lifts a child's `off` only as `/tooltime mode` would: if the user
 * chose the parent's mode, and the child's comes from a file.
 *
 * @param {ResolvedMode} own
 * @param {Inheritance | undefined} parent
 * @returns {ResolvedMode}
 */
export function followParent(own, parent) {
  if (!parent || own.source === SOURCES.environment) return own;
  if (own.name === "off" && (own.isChosen || !parent.isChosen)) return own;
  return { name: parent.mode, source: "the Pi session that started this one", isChosen: parent.isChosen };
}
