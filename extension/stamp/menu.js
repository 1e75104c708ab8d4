// The /stamp menu. It uses only the dialogs that the terminal and RPC clients both have.

/** @import { ExtensionUIContext as Ui } from "@earendil-works/pi-coding-agent" */
/** @import { Settings } from "./settings.js" */
/** @import { SettingsFile } from "./settings-file.js" */

import { plainText, storedText } from "./entries.js";
import { NO_LINES } from "./row.js";
import { FIELDS, SETTING_NAMES } from "./settings.js";

const BACK = "Back";
const OTHER = "Other…";

/** Each setting's title, and the words for its fixed values. */
const WORDING = /** @type {Record<keyof Settings, [string, Record<string, string>]>} */ ({
  hourCycle: ["Clock", { "24h": "24-hour", "12h": "12-hour" }],
  showSeconds: ["Seconds", { true: "Shown", false: "Hidden" }],
  dateContext: ["Date", { "day-change": "Day changes", always: "Always", never: "Never" }],
  locale: ["Locale", { invariant: "Invariant", system: "System" }],
  timeZone: ["Time zone", { local: "Local" }],
  responseTiming: ["Response timing", { off: "Off", duration: "Duration", detailed: "Detailed" }],
  assistantMetadata: ["Assistant metadata", { off: "Off", compact: "Compact", expanded: "Expanded" }],
  toolStamps: ["Tool stamps", { true: "Shown", false: "Hidden" }],
});

const HELP = `Stamp help
A stamp's clock is when Pi created the message above it. No stamp is sent to the model.
Response timing ends with the reply, before its tools run; "first" is its first streamed content.
Metadata and tool stamps are recorded only while they are on. Costs are Pi's estimates.
With metadata on, expanding the transcript (Ctrl+O by default) adds response ids and diagnostics.`;

/** @param {Ui} ui @param {SettingsFile} file */
export async function showMenu(ui, file) {
  for (;;) {
    const choice = await ui.select(`Stamp\n${summary(file.settings)}`, [
      "Settings",
      "Status",
      "Help",
      "Close",
    ]);
    if (choice === "Settings") await showSettings(ui, file);
    else if (choice === "Status") await ui.select(status(file), [BACK]);
    else if (choice === "Help") await ui.select(HELP, [BACK]);
    else return;
  }
}

/** @param {keyof Settings} name @param {string | boolean} value */
const valueLabel = (name, value) => WORDING[name][1][String(value)] ?? String(value);

/** @param {keyof Settings} name @param {Settings} settings */
const settingLabel = (name, settings) => `${WORDING[name][0]}: ${valueLabel(name, settings[name])}`;

/** @param {Settings} settings */
function summary(settings) {
  return [
    valueLabel("hourCycle", settings.hourCycle),
    settings.showSeconds ? "seconds" : "no seconds",
    settings.dateContext === "day-change" ? "Day changes" : `Date ${settings.dateContext}`,
    valueLabel("locale", settings.locale),
    valueLabel("timeZone", settings.timeZone),
    `Timing ${settings.responseTiming}`,
    `Metadata ${settings.assistantMetadata}`,
    `Tool stamps ${settings.toolStamps ? "shown" : "hidden"}`,
  ].join(" · ");
}

/** @param {SettingsFile} file */
function status({ settings, document, path, problem }) {
  const rows = SETTING_NAMES.map(
    (name) => `${settingLabel(name, settings)} (${Object.hasOwn(document, name) ? "saved" : "default"})`,
  );
  // A misspelt key is not an error, so this is the only place where it shows.
  const ignored = Object.keys(document).filter((key) => !Object.hasOwn(FIELDS, key));
  if (ignored.length > 0) rows.push(`Ignored keys: ${storedText(ignored.join(", ")) ?? ""}`);
  return ["Stamp status", ...rows, problem ?? `File: ${plainText(path)}`].join("\n");
}

/** @param {Ui} ui @param {SettingsFile} file */
async function showSettings(ui, file) {
  while (!file.problem) {
    const rows = SETTING_NAMES.map((name) => settingLabel(name, file.settings));
    const name = SETTING_NAMES[rows.indexOf((await ui.select("Stamp settings", [...rows, BACK])) ?? BACK)];
    if (!name) return;
    const value = await askValue(ui, name, file.settings);
    if (value === undefined) continue;
    const failure = file.save(name, value);
    if (failure) ui.notify(failure, "error");
    redrawTranscript(ui);
  }
  await ui.select(`Stamp settings\n${file.problem}`, [BACK]);
}

/** @param {Ui} ui @param {keyof Settings} name @param {Settings} settings */
async function askValue(ui, name, settings) {
  const { values, other } = FIELDS[name];
  const labels = values.map((value) => valueLabel(name, value));
  const choice = await ui.select(settingLabel(name, settings), other ? [...labels, OTHER] : labels);
  if (choice !== OTHER || !other) return values[labels.indexOf(choice ?? BACK)];
  return (await ui.input(`${WORDING[name][0]}: ${other.wanted}`))?.trim() || undefined;
}

/**
 * Has Pi ask for every row again. A widget's factory is where an extension is handed the terminal;
 * over RPC it is not called.
 *
 * @param {Ui} ui
 */
function redrawTranscript(ui) {
  ui.setWidget("pi-stamp", (tui) => {
    tui.invalidate();
    return NO_LINES;
  });
  ui.setWidget("pi-stamp", undefined);
}
