//! Which of a task's results enter the context, and about how large each is.

use foldhash::HashMap;

use crate::model::vocabulary::ResultKind;
use crate::record::{Size, TimedCall};

/// One result that the model is sent.
pub struct SentResult {
    /// The sequence of the turn that it follows.
    pub turn: u64,
    /// The index of its call.
    pub call: usize,
    pub tokens: f64,
}

/// In order of turn. The model only sees what a script prints, so that is shared among the calls nested in it,
/// by the sizes of their own results. If none is known, it stays the script's.
pub fn by_turn(calls: &[TimedCall]) -> Vec<SentResult> {
    let mut nested = HashMap::<u64, Vec<(usize, u64)>>::default();
    for (index, call) in calls.iter().enumerate() {
        if let (Some(parent), Some(chars @ 1..)) = (call.parent, call.result_chars) {
            nested.entry(parent).or_default().push((index, chars));
        }
    }
    let mut results = Vec::new();
    for (index, call) in calls.iter().enumerate().filter(|(_, call)| call.parent.is_none()) {
        let Some(turn) = call.turn else { continue };
        let is_data = call.result_chars.is_none() && call.result_kind == ResultKind::Nonempty;
        let tokens =
            Size { chars: call.result_chars.unwrap_or(0), image_count: is_data.into() }.guess_tokens();
        let whole = [(index, 1)];
        let parts = nested.get(&call.sequence).map_or(&whole[..], Vec::as_slice);
        let all: f64 = parts.iter().map(|&(_, chars)| chars as f64).sum();
        results.extend(parts.iter().map(|&(call, chars)| SentResult {
            turn,
            call,
            tokens: tokens * chars as f64 / all,
        }));
    }
    results.sort_by_key(|result| result.turn);
    results
}
