// The engine's words and limits. They are apart from the addon's loading, because Pi's start-up needs none of them.

import { addon } from "../addon.js";

/** @type {import("../native.js").Constants} */
export const constants = addon.constants();
