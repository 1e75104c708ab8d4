//! A Core v1 trace crosses as a tape: a reused `Float64Array` with one slot a value, and one string with all its
//! texts. That is several times faster than JSON or a walk over properties. `lib/tape/` is the other end.
//! Its fields are Core v1's, so it never changes.
//!
//! | Slot | Stands for |
//! | --- | --- |
//! | 0 or more | that number, or a list's length |
//! | -1 to -4 | `undefined`, anything unusable, `false`, `true` |
//! | -5 and down | a fixed word, by its place in [`WORDS`] |
//! | [`TEXT`] and down | the next so many UTF-16 units of the string |

mod read;
mod write;

use once_cell::sync::Lazy;
pub use read::with_raw_trace;
use tooltime_core::classify::agents::CORE_V1;
use tooltime_core::model::vocabulary::{
    Confidence, Family, Intent, Mode, Operation, Outcome, ResultKind, Scope,
};
pub use write::hand_over;

use crate::crossing::linked;

const ABSENT: f64 = -1.0;
const FALSE: f64 = -3.0;
const TRUE: f64 = -4.0;
const FIRST_WORD: f64 = -5.0;
const TEXT: f64 = -1_000_000.0;

/// The words of a call's fields, with which [`WORDS`] begins.
const OF_CALLS: [&[&str]; 4] = [Family::WORDS, Operation::WORDS, Scope::WORDS, ResultKind::WORDS];
/// Where each of those lists begins. Calls are most of a trace, so their words are not looked up.
const FAMILIES: usize = 0;
const OPERATIONS: usize = FAMILIES + OF_CALLS[0].len();
const SCOPES: usize = OPERATIONS + OF_CALLS[1].len();
const RESULT_KINDS: usize = SCOPES + OF_CALLS[2].len();

/// The fixed texts that a trace is likely to hold. Any other crosses in the string.
pub static WORDS: Lazy<Vec<&str>> = Lazy::new(|| {
    let of_tasks = [Outcome::WORDS, Mode::WORDS, Intent::WORDS, Confidence::WORDS];
    let mut words = [OF_CALLS.concat(), of_tasks.concat()].concat();
    words.extend(CORE_V1.tools.iter().map(|&(name, _)| name));
    for detector in linked().everything().detectors() {
        words.extend([detector.code.as_str(), &detector.rule.id, &detector.rule.text]);
    }
    words
});
