/**
 * Spells out what a terminal would act on, in JSON's own way.
 *
 * @param {string} line
 */
export function printable(line) {
  // Outside the function, this would have Unicode's tables read while Pi starts.
  const controls = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
  return line.replace(controls, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
