//! A task's turns, calls and pauses, in the order in which every view lists them.

use std::collections::BTreeMap;

use super::spans::Spans;
use crate::model::interval::Interval;
use crate::model::time::Ms;
use crate::model::trace::{Call, Trace};
use crate::model::turn::Turn;
use crate::model::vocabulary::{Failure, StopReason};

/// One thing that happened in a task.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Turn(&'a Turn),
    Call(&'a Call),
    /// Neither the model nor a tool was at work.
    Pause(Interval),
}

impl Step<'_> {
    pub fn interval(self) -> Interval {
        match self {
            Self::Turn(turn) => turn.interval(),
            Self::Call(call) => call.interval(),
            Self::Pause(pause) => pause,
        }
    }

    /// What went wrong with it, in a few words.
    pub fn trouble(self) -> Option<&'static str> {
        match self {
            Self::Turn(turn) => match turn.stop_reason {
                StopReason::ToolUse | StopReason::Stop => None,
                StopReason::Length => Some("cut off at the output limit"),
                StopReason::Error => Some("failed"),
                StopReason::Aborted => Some("aborted"),
            },
            Self::Call(call) => call.is_error.then(|| call.failure.unwrap_or(Failure::Other).in_words()),
            Self::Pause(_) => None,
        }
    }
}

/// Each turn is followed by the calls that it made. A pause that is shorter than `shortest_pause_ms` is left out.
pub fn steps<'a>(trace: &'a Trace, spans: &Spans, shortest_pause_ms: Ms) -> Vec<Step<'a>> {
    let mut by_turn: BTreeMap<_, _> =
        trace.turns.iter().map(|turn| (turn.sequence, vec![Step::Turn(turn)])).collect();
    let mut runs = Vec::new();
    for call in &trace.calls {
        match call.turn.and_then(|turn| by_turn.get_mut(&turn)) {
            Some(run) => run.push(Step::Call(call)),
            None => runs.push(vec![Step::Call(call)]),
        }
    }
    runs.extend(by_turn.into_values());
    runs.sort_by_key(|run| run[0].interval().start);

    let mut pauses = spans.gaps.iter().filter(|gap| gap.length() >= shortest_pause_ms).peekable();
    let mut steps = Vec::new();
    for step in runs.into_iter().flatten() {
        // A call that only waits for the user takes no time, and starts just after its pause does.
        while let Some(&pause) =
            pauses.next_if(|pause| pause.start + shortest_pause_ms / 2 <= step.interval().start)
        {
            steps.push(Step::Pause(pause));
        }
        steps.push(step);
    }
    steps.extend(pauses.copied().map(Step::Pause));
    steps
}
