//! A trace crosses as a tape: a reused `Float64Array` with one slot a value, and one string with all its
//! texts. That is several times faster than JSON or a walk over properties. `lib/tape/` is the other end.
//!
//! | Slot | Stands for |
//! | --- | --- |
//! | 0 or more | that number, or a list's length |
//! | -1 to -4 | `undefined`, anything unusable, `false`, `true` |
//! | -5 and down | a fixed word, by its place in [`WORDS`] |
//! | [`TEXT`] and down | the next so many UTF-16 units of the string |

mod read;
mod write;

use neon::prelude::*;
use once_cell::sync::Lazy;
pub use read::with_raw_trace;
use serde_json::json;
use tooltime_core::classify::MAX_PROMPT_CHARS;
use tooltime_core::classify::input::{BUDGET, INSPECTED_KEYS};
use tooltime_core::classify::result::{HEAD_CHARS, MAX_CONTENT_ITEMS, TAIL_CHARS};
use tooltime_core::model::Program;
use tooltime_core::model::trace::{MAX_CALLS, MAX_FINDINGS, MAX_RULE_IDS, MAX_SET_IDS, ToolName};
use tooltime_core::model::vocabulary::{
    Arm, Confidence, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope, Source,
};
pub use write::hand_over;

use crate::crossing::{Call, export, registry, to_json};

const ABSENT: f64 = -1.0;
const FALSE: f64 = -3.0;
const TRUE: f64 = -4.0;
const FIRST_WORD: f64 = -5.0;
const TEXT: f64 = -1_000_000.0;

/// Every fixed text that a trace can hold.
static WORDS: Lazy<Vec<&str>> = Lazy::new(|| {
    let of_calls = [
        ToolName::BUILT_IN,
        Family::WORDS,
        Operation::WORDS,
        Scope::WORDS,
        ResultKind::WORDS,
        Program::WORDS,
    ];
    let of_tasks = [Outcome::WORDS, Mode::WORDS, Intent::WORDS, Confidence::WORDS, Source::WORDS, Arm::WORDS];
    let mut words = [of_calls.concat(), of_tasks.concat()].concat();
    for set in registry().sets() {
        words.push(&set.id);
        words.extend(
            set.detectors.iter().flat_map(|detector| [detector.code, detector.rule.id, detector.rule.text]),
        );
    }
    words
});

export! { "constants" => constants }

/// The words and limits that JavaScript's side of each crossing works with.
fn constants<'cx>(cx: Call<'_, 'cx>) -> JsResult<'cx, JsString> {
    let constants = json!({
        "words": *WORDS,
        "caps": { "calls": MAX_CALLS, "findings": MAX_FINDINGS, "ruleIds": MAX_RULE_IDS, "setIds": MAX_SET_IDS },
        "input": { "inspectedKeys": INSPECTED_KEYS, "budget": BUDGET },
        "result": { "headChars": HEAD_CHARS, "tailChars": TAIL_CHARS, "items": MAX_CONTENT_ITEMS },
        "promptChars": MAX_PROMPT_CHARS,
    });
    to_json(cx, &constants)
}
