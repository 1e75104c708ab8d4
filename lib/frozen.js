/**
 * Parses the addon's own JSON into deeply frozen values.
 *
 * @param {string} json
 * @returns {any}
 */
export function parseFrozen(json) {
  return deepFreeze(JSON.parse(json));
}

/** @param {unknown} value */
function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}
