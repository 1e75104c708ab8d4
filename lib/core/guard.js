// What a caller's getter or iterator throws may hold their data, so our own error takes its place.

/**
 * @template T
 * @param {unknown} value
 * @param {string} name
 * @param {(object: any) => T} read
 * @returns {T}
 */
export function readFields(value, name, read) {
  if (typeof value !== "object" || value === null) throw new TypeError(`${name} must be an object`);
  try {
    return read(value);
  } catch {
    throw new TypeError(`${name} could not be read`);
  }
}

/**
 * @param {unknown} items
 * @param {string} name
 * @param {(item: unknown) => void} visit What this throws is passed on.
 */
export function forEachItem(items, name, visit) {
  let isVisiting = false;
  try {
    for (const item of /** @type {Iterable<unknown>} */ (items)) {
      isVisiting = true;
      visit(item);
      isVisiting = false;
    }
  } catch (error) {
    throw isVisiting ? error : new TypeError(`${name} must be an iterable that can be read to its end`);
  }
}
