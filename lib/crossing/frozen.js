/**
 * Freezes plain data that the addon has made, with all that it holds.
 *
 * @template T
 * @param {T} value
 * @returns {T}
 */
export function deepFreeze(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    for (const item of value) deepFreeze(item);
  } else {
    // This is several times faster than `Object.values`, which would be a tenth of the time to decode a trace.
    for (const key in value) {
      if (typeof value[key] === "object" && Object.hasOwn(value, key)) deepFreeze(value[key]);
    }
  }
  return Object.freeze(value);
}
