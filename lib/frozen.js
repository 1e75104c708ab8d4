/**
 * Freezes plain data that the addon has made, with all that it holds.
 *
 * @template T
 * @param {T} value
 * @returns {T}
 */
export function deepFreeze(value) {
  if (typeof value !== "object" || value === null) return value;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof item === "object") deepFreeze(item);
  }
  return Object.freeze(value);
}
