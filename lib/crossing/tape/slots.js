// What a tape's slots stand for. native/addon/src/core_v1/tape/mod.rs has the format.

import { constants } from "../constants.js";

export const ABSENT = -1;
export const UNUSABLE = -2;
export const FALSE = -3;
export const TRUE = -4;
export const FIRST_WORD = -5;
export const TEXT = -1_000_000;

/** Room for a task of 500 calls. A larger tape is made when one is needed, and isn't kept. */
export const USUAL_SLOTS = 8_192;

/** By the slot's negative. */
export const fixedValues = [undefined, undefined, undefined, false, true, ...constants.words];
export const slotOfWord = new Map(constants.words.map((word, place) => [word, FIRST_WORD - place]));
