//! What happens between one response and the next: hooks, compactions, and requests that fail. Only the next
//! response shows which task that was in.

use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::{Moment, Ms};

use crate::formats::draft::DraftTask;

/// One thing that ended at the time of its row.
pub enum Event {
    Hook {
        length_ms: Ms,
    },
    Compaction {
        length_ms: Option<Ms>,
    },
    /// The model was asked, in the request that has this id.
    Request(Digest),
    Failure {
        retry_in_ms: Ms,
    },
}

/// The events since the last response, in the order of their rows.
#[derive(Default)]
pub struct Interlude {
    events: Vec<(Moment, Event)>,
    pub summary_chars: u64,
}

impl Interlude {
    pub fn add(&mut self, at: Moment, event: Event) {
        self.events.push((at, event));
    }

    pub fn has_failure(&self) -> bool {
        self.events.iter().any(|(_, event)| matches!(event, Event::Failure { .. }))
    }

    pub fn compacted_at(&self) -> Option<Moment> {
        self.events.iter().rfind(|(_, event)| matches!(event, Event::Compaction { .. })).map(|&(at, _)| at)
    }

    /// Adds it to the task of the row that has ended it, whose time is `until` and which may name its request.
    /// `add_failure` is given each request that failed.
    pub fn add_to(
        &mut self,
        task: &mut DraftTask,
        (until, request): (Moment, Option<Digest>),
        mut add_failure: impl FnMut(&mut DraftTask, Interval),
    ) {
        let mut requested_ms = None;
        for (at, event) in self.events.drain(..) {
            let at_ms = task.offset(at.min(until));
            match event {
                Event::Hook { length_ms } if at < until => {
                    task.other_work.push(Interval::new(at_ms.saturating_sub(length_ms), at_ms));
                    task.idle_from_ms = task.idle_from_ms.max(at_ms);
                }
                Event::Compaction { length_ms } => {
                    let start_ms = length_ms.map_or(0, |ms| at_ms.saturating_sub(ms));
                    task.idle_from_ms = task.idle_from_ms.max(start_ms);
                    task.add_compaction(at.min(until), self.summary_chars);
                }
                Event::Request(id) if Some(id) == request => task.idle_from_ms = task.idle_from_ms.max(at_ms),
                Event::Request(_) => requested_ms = Some(at_ms),
                Event::Failure { retry_in_ms } if at >= task.header.started_at => {
                    let start_ms = requested_ms.take().unwrap_or_else(|| task.next_turn_start(at));
                    add_failure(task, Interval::new(start_ms.min(at_ms), at_ms));
                    task.reach(at.min(until));
                    task.idle_from_ms = task.idle_from_ms.max((at_ms + retry_in_ms).min(task.offset(until)));
                }
                Event::Hook { .. } | Event::Failure { .. } => {}
            }
        }
    }
}
