// `/tooltime status`.

/** @import { Document, SessionStatus, Style } from "../../lib/generated.js" */
/** @import { Session } from "./session.js" */

import { version } from "../../lib/version.js";
import { exportCounts } from "./remote.js";

const MAX_PROBLEMS = 5;

/**
 * @param {Session} session
 * @param {SessionStatus} facts
 * @returns {Document}
 */
export function statusOf({ settings, mode, arm, store, exporter, internalError }, facts) {
  const { slowCallMs, maxCallsPerTask, retentionDays, maxTasks, thresholds, coachHoldoutPercent } = settings;
  const side = arm === "holdout" ? "is held out, and runs as analytics" : "is coached";
  const exportState = exporter.origin ? `on, to ${exporter.origin}` : "off";
  const { pendingCount, droppedCount, failedCount, latestError } = exportCounts();
  const unlisted = store.problems.length - MAX_PROBLEMS;

  /** @type {[Style, string | false | null | undefined][]} */
  const lines = [
    ["plain", `Mode: ${mode.name} (from ${mode.source})`],
    ["plain", arm && `Holdout: ${coachHoldoutPercent}% of sessions; this one ${side}`],
    ["plain", `Config: ${settings.files.join(", ")}`],
    ["plain", `Detector sets: ${settings.detectorSets.join(", ")}`],
    ["plain", `Thresholds: ${listed({ slowCallMs, ...thresholds })}`],
    ["plain", `Limits: ${listed({ retentionDays, maxTasks, maxCallsPerTask })}`],
    ["plain", `Store: ${facts.store}`],
    [
      "plain",
      `Tasks: ${facts.taskCount}; writes pending: ${store.pendingWrites}; writes failed: ${store.failedWrites}; calls dropped: ${facts.droppedCallCount}`,
    ],
    [
      "plain",
      facts.hasOlderTasks &&
        "Those are the newest, which Coach Mode goes by. Reports read the older ones too.",
    ],
    [
      "plain",
      `Remote Export: ${exportState}; ${pendingCount} pending, ${droppedCount} dropped, ${failedCount} failed`,
    ],
    ...settings.warnings.map((warning) => warn(`Config warning: ${warning}`)),
    warn(exporter.refusal && `Remote Export is off, as ${exporter.refusal}`),
    warn(latestError && `Latest export error: ${latestError}`),
    warn(store.latestError && `Latest storage error: ${store.latestError}`),
    ...store.problems.slice(0, MAX_PROBLEMS).map((problem) => warn(`Store warning: ${problem}`)),
    warn(unlisted > 0 && `More store warnings: ${unlisted}`),
    warn(internalError && `Latest internal error: ${internalError}`),
    ["accent", facts.importHint],
    ["dim", "/tooltime help lists the commands."],
  ];
  return [
    { type: "text", style: "strong", indent: 0, text: `Tooltime ${version}` },
    ...lines.flatMap(([style, text]) =>
      text ? [{ type: /** @type {const} */ ("text"), style, indent: 2, text }] : [],
    ),
  ];
}

/**
 * @param {string | false | undefined} text
 * @returns {[Style, string | false | undefined]}
 */
const warn = (text) => ["warning", text];

/** @param {Record<string, unknown>} values */
const listed = (values) =>
  Object.entries(values)
    .map(([key, value]) => `${key} ${value ?? "none"}`)
    .join(", ");
