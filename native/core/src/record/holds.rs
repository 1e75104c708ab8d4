//! The time around calls in which nothing ran. That is where hooks work, and no call's length includes it.

use super::Span;
use crate::model::interval::{Interval, Union};
use crate::model::time::Ms;

/// For each span, the part of its holds that no call, no `other` work and no other hold accounts for.
pub(super) fn held_ms(spans: &[Span], other: impl Iterator<Item = Interval>) -> Vec<Ms> {
    let mut held = vec![0; spans.len()];
    let holds =
        spans.iter().enumerate().flat_map(|(at, span)| span.holds.iter().map(move |&hold| (hold, at)));
    let mut holds: Vec<_> = holds.collect();
    if holds.is_empty() {
        return held;
    }
    holds.sort_unstable();
    let taken: Union = spans.iter().map(|span| span.interval).chain(other).collect();
    let mut counted_until = 0;
    for (hold, at) in holds {
        let own = Interval::new(hold.start.max(counted_until), hold.end);
        counted_until = own.end;
        held[at] += taken.gaps_in(own).map(Interval::length).sum::<Ms>();
    }
    held
}
