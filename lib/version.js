import { readFileSync } from "node:fs";

/** The package's version. @type {string} */
export const version = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).version;
