// The eight settings: their defaults and the values they accept.

/**
 * @typedef {object} Settings
 * @property {"24h" | "12h"} hourCycle
 * @property {boolean} showSeconds
 * @property {"day-change" | "always" | "never"} dateContext
 * @property {string} locale
 * @property {string} timeZone
 * @property {"off" | "duration" | "detailed"} responseTiming
 * @property {"off" | "compact" | "expanded"} assistantMetadata
 * @property {boolean} toolStamps
 *
 * @typedef {object} Field
 * @property {(string | boolean)[]} values The first is the default.
 * @property {{wanted: string, accepts: (text: string) => unknown}} [other] Free text that `Intl` judges.
 */

const THREE_LETTER_ZONES = /^(CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|UTC|WET)$/i;

/** `Intl` also takes names that IANA lacks, and reads BST as Dhaka and AST as Alaska. @param {string} zone */
const isAbbreviation = (zone) => /^[a-z]{3}$/i.test(zone) && !THREE_LETTER_ZONES.test(zone);

/** @type {Record<keyof Settings, Field>} */
export const FIELDS = {
  hourCycle: { values: ["24h", "12h"] },
  showSeconds: { values: [true, false] },
  dateContext: { values: ["day-change", "always", "never"] },
  locale: {
    values: ["invariant", "system"],
    other: {
      wanted: "a BCP 47 tag such as fr-FR",
      accepts: (tag) => Intl.DateTimeFormat.supportedLocalesOf(tag).length > 0,
    },
  },
  timeZone: {
    values: ["local", "UTC"],
    other: {
      wanted: "an IANA zone such as Asia/Taipei",
      accepts: (timeZone) => !isAbbreviation(timeZone) && new Intl.DateTimeFormat("en-US", { timeZone }),
    },
  },
  responseTiming: { values: ["off", "duration", "detailed"] },
  assistantMetadata: { values: ["off", "compact", "expanded"] },
  toolStamps: { values: [false, true] },
};

export const SETTING_NAMES = /** @type {(keyof Settings)[]} */ (Object.keys(FIELDS));

/**
 * Lays a partial document over the defaults. Fields of other names are not ours to judge.
 *
 * @param {Record<string, unknown>} document
 * @returns {Settings}
 * @throws If a setting has a value that it does not accept.
 */
export function resolveSettings(document) {
  const settings = SETTING_NAMES.map((name) => {
    const { values, other } = FIELDS[name];
    const value = Object.hasOwn(document, name) ? document[name] : values[0];
    if (accepts(FIELDS[name], value)) return [name, value];
    const wanted = [...values.map((allowed) => JSON.stringify(allowed)), ...(other ? [other.wanted] : [])];
    throw new Error(`${name} is ${JSON.stringify(value)}, but must be ${wanted.join(" or ")}`);
  });
  return Object.fromEntries(settings);
}

/** @param {Field} field @param {unknown} value */
function accepts({ values, other }, value) {
  if (values.some((allowed) => allowed === value)) return true;
  try {
    return typeof value === "string" && Boolean(other?.accepts(value));
  } catch {
    return false;
  }
}
