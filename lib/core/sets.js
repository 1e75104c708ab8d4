// Core v1 knows these detector sets alone, whatever others are built in or selected.

import { addon } from "../addon.js";

export const coreSets = addon.selectSets({ names: ["core@1"] });
