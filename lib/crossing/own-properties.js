// Looks into a caller's value without running any of the caller's code.

import { types } from "node:util";

/** What stands for the value of an accessor. */
export const UNREADABLE = Symbol("unreadable");

export const { isProxy } = types;
const { getPrototypeOf, hasOwn, prototype: plainPrototype } = Object;
const getterOf = /** @type {any} */ (plainPrototype).__lookupGetter__;

/**
 * @param {object} object Not a proxy.
 * @param {PropertyKey} key
 * @returns {unknown}
 */
export function ownValue(object, key) {
  // Several times faster than a property descriptor, for an array's items above all.
  if (!hasOwn(object, key)) return undefined;
  return getterOf.call(object, key) === undefined ? /** @type {any} */ (object)[key] : UNREADABLE;
}

/**
 * Whether an object's own properties are all there is to it. It may come from another realm.
 *
 * @param {object} object Not a proxy.
 */
export function isPlain(object) {
  const prototype = getPrototypeOf(object);
  if (prototype === plainPrototype) return true;
  if (prototype === null) return !ArrayBuffer.isView(object);
  return !isProxy(prototype) && getPrototypeOf(prototype) === null && Object.keys(prototype).length === 0;
}
