// Dates and times of day, in the chosen locale and zone.

/** @import { Settings } from "./settings.js" */

import { systemLocale } from "./system-locale.js";

/** Building an `Intl` formatter costs far more than using one. @type {WeakMap<Settings, Formats>} */
const formatsBySettings = new WeakMap();

/** @typedef {{date: (ms: number) => string, time: (ms: number) => string}} Formats */

/**
 * The time, after the date if the settings call for one.
 *
 * @param {{timestamp: number, previousTimestamp?: number}} stamp
 * @param {Settings} settings
 */
export function clockParts({ timestamp, previousTimestamp = timestamp }, settings) {
  const formats = formatsBySettings.get(settings) ?? createFormats(settings);
  formatsBySettings.set(settings, formats);

  const date = formats.date(timestamp);
  const showDate =
    settings.dateContext === "day-change"
      ? date !== formats.date(previousTimestamp)
      : settings.dateContext === "always";
  return showDate ? [date, formats.time(timestamp)] : [formats.time(timestamp)];
}

/** @param {Settings} settings @returns {Formats} */
function createFormats({ locale, timeZone, hourCycle, showSeconds }) {
  const invariant = locale === "invariant";
  const tag = invariant ? "en-US" : locale;
  /** @param {Intl.DateTimeFormatOptions} fields */
  const formatter = (fields) =>
    new Intl.DateTimeFormat(tag === "system" ? systemLocale() : tag, {
      calendar: "gregory",
      timeZone: timeZone === "local" ? undefined : timeZone,
      ...fields,
    });

  const time = formatter({
    hourCycle: hourCycle === "12h" ? "h12" : "h23",
    hour: hourCycle === "12h" ? "numeric" : "2-digit",
    minute: "2-digit",
    second: showSeconds ? "2-digit" : undefined,
  });
  const date = formatter(
    invariant ? { year: "numeric", month: "2-digit", day: "2-digit" } : { dateStyle: "medium" },
  );
  return {
    time: (ms) => forTerminal(time.format(ms)),
    date: (ms) => (invariant ? isoDate(date.formatToParts(ms)) : forTerminal(date.format(ms))),
  };
}

/** @param {Intl.DateTimeFormatPart[]} parts */
function isoDate(parts) {
  const { year, month, day } = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return `${year}-${month}-${day}`;
}

/** Some locales put direction marks and narrow spaces between the fields. @param {string} text */
function forTerminal(text) {
  return text.replace(/\p{Bidi_Control}/gu, "").replace(/\s/g, " ");
}
