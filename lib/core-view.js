// Core v1 is a fixed view, whatever sets are built in or selected.

import { addon } from "./addon.js";

export const coreSets = addon.selectSets("core@1");
export const coreView = addon.coreView(coreSets);
