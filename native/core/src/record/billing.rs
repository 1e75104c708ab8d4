//! Decides whose time each moment of a task was: a call's, a turn's, the user's, or nobody's.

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
    /// The sequence of the turn that made it, or that made its parent.
    pub turn: Option<u64>,
    /// For calls that were given equal shares of one measured length: a number that only they have.
    pub batch: Option<u64>,
    /// The parts of `interval` spent waiting for the user.
    pub waits: Vec<Interval>,
    /// The length or the place of `interval` is a guess.
    pub estimated: bool,
    /// `interval` also holds the response that made the call, so it can be far longer than the call.
    pub includes_response: bool,
    /// The call was refused, malformed or never answered.
    pub never_ran: bool,
    /// The agent has measured the tool's execution, which shows that no hook kept it from running.
    pub was_executed: bool,
    /// When it had been asked for and not yet answered. They may overlap `interval` and other calls.
    pub holds: Vec<Interval>,
    /// The front end would have seen a person being asked, so the holds are the hooks' alone.
    pub sees_prompts: bool,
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
    /// For each turn, its time while no tool ran and no earlier turn did.
    pub turn_ms: Vec<Ms>,
    pub user_wait_ms: Ms,
}

/// `turns` are in start order. `other_waits` are waits for the user outside any call, such as a permission dialog.
pub(super) fn bill(spans: &[Span], turns: &[Interval], other_waits: &[Interval]) -> Bill {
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
    // A harness may end a turn only after its calls, so a call's wait for the user is not the model's time.
    let asking = spans.iter().flat_map(|span| &span.waits).copied();
    let in_calls: Union = busy.parts().chain(asking).collect();
    let mut billed_until = 0;
    let turn_ms = turns.iter().map(|turn| {
        let own = Interval::new(turn.start.max(billed_until), turn.end);
        billed_until = own.end;
        in_calls.gaps_in(own).map(Interval::length).sum()
    });
    // While a tool or the model works beside a dialog the time is theirs, so that the shares of a task add up.
    let taken: Union = in_calls.parts().chain(turns.iter().copied()).collect();
    let idle_ms = other_waits.iter().copied().collect::<Union>().length_outside(&taken);
    let (tool_wall_ms, turn_ms) = (busy.length(), turn_ms.collect());
    Bill { charges, tool_wall_ms, turn_ms, user_wait_ms: in_calls.length() - tool_wall_ms + idle_ms }
}

pub(super) fn working_ms(span: &Span) -> Ms {
    span.interval.length().saturating_sub(span.waits.iter().map(|wait| wait.length()).sum())
}
