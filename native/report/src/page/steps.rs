//! A task's turns, calls and pauses in order, and which of them matter most when there is no room for all.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::{Call, Trace};
use tooltime_core::model::turn::Turn;
use tooltime_core::model::vocabulary::{Failure, StopReason};

use super::marks::{Mark, Members, Role, StepId};

use super::spans::Spans;
use crate::format::{duration, money, tokens};

const MAX_STEPS: usize = 400;
/// Even the briefest list has this many steps of each mark, of the longest steps, and of the slowest calls.
const STEPS_PER_MARK: usize = 6;
const LONGEST_STEPS: usize = 4;
pub const SLOWEST_CALLS: usize = 5;
const SHORTEST_PAUSE_MS: Ms = 2_000;

/// One line in a task's list.
#[derive(Default)]
pub struct Step {
    /// A pause has none.
    pub id: Option<StepId>,
    /// How many turns and calls came before it, listed or not.
    pub place: u64,
    pub start_ms: Ms,
    pub ms: Ms,
    pub name: String,
    /// Short facts, such as a turn's tokens.
    pub facts: Vec<String>,
    /// A call's command or path, if the user has asked for them.
    pub text: Option<String>,
    pub failure: Option<&'static str>,
    pub is_estimated: bool,
    pub is_nested: bool,
    /// The marks that it belongs to, by their index in the task.
    pub roles: Vec<(usize, Role)>,
    /// Whether even the briefest list has it.
    pub is_essential: bool,
}

impl Step {
    /// A tilde marks an estimate, as in the text report.
    pub fn length(&self) -> String {
        format!("{}{}", if self.is_estimated { "~" } else { "" }, duration(self.ms))
    }

    pub fn is_call(&self) -> bool {
        matches!(self.id, Some(StepId::Call(_)))
    }
}

/// `label` gives a call's text by its sequence, if the user has asked for commands.
pub fn of(
    trace: &Trace,
    spans: &Spans,
    marks: &[(Mark, Members)],
    label: impl Fn(u64) -> Option<String>,
) -> Vec<Step> {
    let blank = |id, start_ms, ms| Step { id, start_ms, ms, ..Step::default() };
    let turns = trace
        .turns
        .iter()
        .map(|it| blank(Some(StepId::Turn(it.sequence)), it.start_offset_ms, it.duration_ms));
    let calls = trace
        .calls
        .iter()
        .map(|it| blank(Some(StepId::Call(it.sequence)), it.start_offset_ms, it.duration_ms));
    let pauses = spans.gaps.iter().filter(|gap| gap.length() >= SHORTEST_PAUSE_MS);
    let mut steps: Vec<_> =
        turns.chain(calls).chain(pauses.map(|gap| blank(None, gap.start, gap.length()))).collect();
    // A call that took no time starts together with the next turn, and still belongs before it.
    steps.sort_by_key(|step| match step.id {
        Some(StepId::Turn(sequence)) => (step.start_ms, sequence, false),
        Some(StepId::Call(sequence)) => {
            (step.start_ms, trace.call(sequence).and_then(|it| it.turn).unwrap_or(0), true)
        }
        // A call that only waits for the user takes no time, and starts just after its pause does.
        None => (step.start_ms + SHORTEST_PAUSE_MS / 2, 0, false),
    });
    let (mut turn_count, mut call_count) = (0, 0);
    for step in &mut steps {
        match step.id {
            Some(StepId::Turn(sequence)) => turn_count = sequence.max(turn_count),
            Some(StepId::Call(sequence)) => call_count = sequence.max(call_count),
            None => {}
        }
        step.place = (turn_count + call_count).saturating_sub(step.id.is_some().into());
    }

    assign_roles(&mut steps, marks);
    let mut steps = most_telling(steps, trace);
    let mut model = None;
    for step in &mut steps {
        match step.id {
            Some(StepId::Turn(sequence)) => trace.turn(sequence).into_iter().for_each(|turn| {
                describe_turn(step, turn, model.is_some_and(|model| model != &turn.model));
                model = Some(&turn.model);
            }),
            Some(StepId::Call(sequence)) => {
                trace.call(sequence).into_iter().for_each(|call| describe_call(step, call, label(sequence)));
            }
            None => step.name = spans.gap.description().to_owned(),
        }
    }
    steps
}

fn assign_roles(steps: &mut [Step], marks: &[(Mark, Members)]) {
    let mut by_id: BTreeMap<_, _> = steps.iter_mut().filter_map(|step| Some((step.id?, step))).collect();
    for (index, (_, members)) in marks.iter().enumerate() {
        let first_charged = members.iter().position(|&(_, role)| role == Role::Charged);
        for (at, (id, role)) in members.iter().enumerate() {
            if let Some(step) = by_id.get_mut(id) {
                step.roles.push((index, *role));
                step.is_essential |= at < STEPS_PER_MARK || Some(at) == first_charged;
            }
        }
    }
}

fn most_telling(steps: Vec<Step>, trace: &Trace) -> Vec<Step> {
    let mut steps: Vec<_> = steps.into_iter().enumerate().collect();
    steps.sort_by_key(|(_, step)| Reverse(step.ms));
    steps.iter_mut().take(LONGEST_STEPS).for_each(|(_, step)| step.is_essential = true);
    let calls = steps.iter_mut().filter(|(_, step)| step.is_call());
    calls.take(SLOWEST_CALLS).for_each(|(_, step)| step.is_essential = true);
    if steps.len() > MAX_STEPS {
        // A crowd of marked or failed steps may not push out the long ones, which explain the task's time.
        // Any room that is left goes to the earliest, which then read without a break.
        let long_ms = steps[MAX_STEPS / 4].1.ms;
        steps.sort_by_cached_key(|(order, step)| {
            let has_failed =
                matches!(step.id, Some(StepId::Call(it)) if trace.call(it).is_some_and(|it| it.is_error));
            (Reverse((step.is_essential, step.ms > long_ms, !step.roles.is_empty(), has_failed)), *order)
        });
        steps.truncate(MAX_STEPS);
    }
    steps.sort_by_key(|&(order, _)| order);
    let mut kept: Vec<_> = steps.into_iter().map(|(_, step)| step).collect();
    kept.shrink_to_fit();
    kept
}

fn describe_turn(step: &mut Step, turn: &Turn, has_new_model: bool) {
    step.name = format!("Turn {}", turn.sequence);
    step.facts.extend(turn.model.as_ref().filter(|_| has_new_model).map(|model| model.to_string()));
    step.facts.extend(turn.output_tokens().map(|output| format!("{} tokens out", tokens(output))));
    step.facts.extend(turn.usage.and_then(|usage| usage.cost).map(money));
    step.failure = match turn.stop_reason {
        StopReason::Error => Some("failed"),
        StopReason::Aborted => Some("aborted"),
        StopReason::Length => Some("cut off at the output limit"),
        StopReason::ToolUse | StopReason::Stop => None,
    };
}

fn describe_call(step: &mut Step, call: &Call, text: Option<String>) {
    step.name = call.label().to_owned();
    step.text = text.filter(|text| *text != step.name);
    (step.is_estimated, step.is_nested) = (call.estimated, call.parent.is_some());
    step.failure = call.is_error.then_some(match call.failure {
        Some(Failure::TextNotFound) => "failed: text not found",
        Some(Failure::TextNotUnique) => "failed: text not unique",
        Some(Failure::NoChange) => "failed: no change",
        Some(Failure::InvalidInput) => "failed: invalid input",
        Some(Failure::ProgramMissing) => "failed: no such program",
        Some(Failure::PathMissing) => "failed: no such path",
        Some(Failure::Timeout) => "timed out",
        Some(Failure::Aborted) => "aborted",
        Some(Failure::Refused) => "refused",
        Some(Failure::Exit | Failure::Other) | None => "failed",
    });
}
