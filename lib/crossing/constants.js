// The engine's words and limits.

import { addon } from "../addon.js";

/** @type {import("../native.js").Constants} */
export const constants = addon.constants();
