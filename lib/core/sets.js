// Core v1 knows these detector sets alone, whatever others are built in or selected.

import { addon } from "../addon.js";

export const CORE_SET = "core@1";
export const coreSets = addon.selectSets({ names: [CORE_SET] });
