//! Decides whose time each moment of a task was: a call's, the user's, or neither.

use foldhash::HashMap;

use crate::model::interval::{Interval, Union};
use crate::model::time::Ms;

/// When a call ran.
#[derive(Clone, Debug, Default)]
pub struct Span {
    /// Start order, from 1.
    pub sequence: u64,
    pub interval: Interval,
    /// The sequence of the call that made this one.
    pub parent: Option<u64>,
    /// The parts of `interval` spent waiting for the user.
    pub waits: Vec<Interval>,
    /// The length or the place of `interval` is a guess.
    pub estimated: bool,
    /// The call was refused, malformed or never answered.
    pub never_ran: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Charge {
    pub duration_ms: Ms,
    pub is_parent: bool,
}

pub(super) struct Bill {
    /// One for each span, in the same order.
    pub charges: Vec<Charge>,
    pub tool_wall_ms: Ms,
    pub user_wait_ms: Ms,
}

/// `other_waits` are waits for the user outside any call, such as a permission dialog.
pub(super) fn bill(spans: &[Span], other_waits: &[Interval]) -> Bill {
    let mut children: HashMap<u64, Vec<&Span>> = HashMap::default();
    for span in spans {
        if let Some(parent) = span.parent {
            children.entry(parent).or_default().push(span);
        }
    }

    let mut busy = Vec::with_capacity(spans.len());
    let charges = spans.iter().map(|span| {
        let children = children.get(&span.sequence).map_or(&[][..], Vec::as_slice);
        let placed_children = children.iter().filter(|child| !child.estimated).map(|child| child.interval);
        let not_its_own: Union = span.waits.iter().copied().chain(placed_children).collect();
        let own_ms: Ms = not_its_own.gaps_in(span.interval).map(Interval::length).sum();

        // An estimated child has a length but no place, so its parent's span stands for it on the wall.
        if !(span.estimated && span.parent.is_some()) {
            busy.extend(not_its_own.gaps_in(span.interval));
        }
        let unplaced_ms =
            children.iter().filter(|child| child.estimated).map(|child| working_ms(child)).sum();
        Charge { duration_ms: own_ms.saturating_sub(unplaced_ms), is_parent: !children.is_empty() }
    });
    let charges = charges.collect();

    let busy: Union = busy.into_iter().collect();
    let waits: Union = spans.iter().flat_map(|span| &span.waits).chain(other_waits).copied().collect();
    // While a tool runs beside a dialog the time is the tool's, so that the shares of a task add up.
    Bill { charges, tool_wall_ms: busy.length(), user_wait_ms: waits.length_outside(&busy) }
}

fn working_ms(span: &Span) -> Ms {
    span.interval.length().saturating_sub(span.waits.iter().map(|wait| wait.length()).sum())
}
