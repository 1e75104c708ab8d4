//! When each family worked, so that a moment counts once however many of its members worked in it.

use foldhash::HashMap;

use super::parents::session_of;
use crate::analyze::spans::{Gap, Spans};
use crate::model::fingerprint::Digest;
use crate::model::interval::{Interval, Union};
use crate::model::set_aside::elapsed_ms;
use crate::model::time::{Moment, Ms};
use crate::model::trace::Trace;

/// The times of each session by the wall clock, with those of the subagents that have been added to it.
#[derive(Default)]
pub(super) struct FamilyTimes {
    worked: HashMap<Digest, Union>,
    set_aside: HashMap<Digest, Union>,
}

impl FamilyTimes {
    pub fn add(&mut self, trace: &Trace) {
        let worked = self.worked.entry(session_of(trace)).or_default();
        working_times(trace).parts().for_each(|part| worked.insert(part));
        for cut in cuts(trace) {
            self.set_aside.entry(session_of(trace)).or_default().insert(cut);
        }
    }

    /// Gives the time in which only this child worked, and the part of that which the root had set aside.
    pub fn add_to_family(&mut self, child: &Trace, root: Digest) -> (Ms, Ms) {
        let (worked, own) = (self.worked.entry(root).or_default(), working_times(child));
        let alone: Union = own.parts().flat_map(|part| worked.gaps_in(part)).collect();
        alone.parts().for_each(|part| worked.insert(part));

        // Where the child's waits for the user have no known place, they are taken to be spread evenly.
        let share = alone.length() as f64 / own.length().max(1) as f64;
        let alone_ms = (child.wall().active_ms() as f64 * share).round() as Ms;
        let recovered_ms =
            self.set_aside.get(&root).map_or(0, |cuts| alone.length() - alone.length_outside(cuts));
        (alone_ms, recovered_ms.min(alone_ms))
    }
}

/// A moment as a number that an [`Interval`] can hold.
pub(super) fn clock_ms(moment: Moment) -> Ms {
    moment.since(Moment::EARLIEST)
}

/// When a part of a task was, with whatever was cut out at either end of it.
pub(super) fn by_wall_clock(trace: &Trace, part: Interval) -> Interval {
    let at = |offset_ms| clock_ms(trace.started_at).saturating_add(elapsed_ms(&trace.set_aside, offset_ms));
    Interval::new(
        part.start.checked_sub(1).map_or(clock_ms(trace.started_at), |ms| at(ms).saturating_add(1)),
        at(part.end),
    )
}

fn cuts(trace: &Trace) -> impl Iterator<Item = Interval> {
    trace.set_aside.iter().scan(clock_ms(trace.started_at), |origin, cut| {
        let start = origin.saturating_add(cut.offset_ms);
        *origin = origin.saturating_add(cut.ms);
        Some(Interval::new(start, start.saturating_add(cut.ms)))
    })
}

fn working_times(trace: &Trace) -> Union {
    let spans = (trace.user_wait_ms > Some(0)).then(|| Spans::of(trace));
    let waits = spans.into_iter().filter(|spans| spans.gap == Gap::Waiting).flat_map(|spans| spans.gaps);
    let idle: Union = waits.map(|wait| by_wall_clock(trace, wait)).chain(cuts(trace)).collect();
    idle.gaps_in(by_wall_clock(trace, Interval::new(0, trace.task_wall_ms))).collect()
}
