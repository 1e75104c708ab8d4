const CONTROL = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/**
 * Spells out what a terminal would act on, in JSON's own way.
 *
 * @param {string} line
 */
export function printable(line) {
  return line.replace(CONTROL, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
