// Words for what a user's detector code has thrown.

/**
 * One line, with the place in the user's code if the stack has one. It never throws, whatever it is given.
 *
 * @param {unknown} thrown
 */
export function describeThrown(thrown) {
  try {
    const [words] = String(thrown).split("\n");
    const frames = String(Object(thrown).stack).split("\n");
    const theirs = frames.find((line) => /^\s+at .*:\d+:\d+\)?$/.test(line) && !line.includes("node:"));
    const [, file, line] = theirs?.match(/([^\s(/\\?]+)(?:\?[^:]*)?:(\d+):\d+\)?$/) ?? [];
    const isOurs = theirs?.includes(new URL(".", import.meta.url).href);
    return `${words.slice(0, 300)}${file && !isOurs ? ` (${file}:${line})` : ""}`.toWellFormed();
  } catch {
    return "a value that has no text";
  }
}
