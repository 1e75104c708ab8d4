//! The lines of a task's list of steps, and which of them matter most when there is no room for all.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tooltime_core::analyze::shortlist::SLOWEST_CALLS;
use tooltime_core::analyze::spans::Spans;
use tooltime_core::analyze::steps::{Step, steps};
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::{Call, Trace};
use tooltime_core::model::turn::Turn;

use super::marks::{Mark, Members, Role, StepId};
use super::parts::excerpt;
use crate::format::{duration, money, tokens};

const MAX_STEPS: usize = 400;
/// Even the briefest list has this many steps of each mark, of the longest steps, and of the slowest calls.
const STEPS_PER_MARK: usize = 6;
const LONGEST_STEPS: usize = 4;
const SHORTEST_PAUSE_MS: Ms = 2_000;

/// One line in a task's list.
#[derive(Default)]
pub struct Line {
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

impl Line {
    /// A tilde marks an estimate, as in the text report.
    pub fn length(&self) -> String {
        format!("{}{}", if self.is_estimated { "~" } else { "" }, duration(self.ms))
    }

    pub fn is_call(&self) -> bool {
        matches!(self.id, Some(StepId::Call(_)))
    }
}

/// `text` is empty unless the user has asked for commands.
pub fn of(trace: &Trace, spans: &Spans, marks: &[(Mark, Members)], text: &TaskText) -> Vec<Line> {
    let lines = steps(trace, spans, SHORTEST_PAUSE_MS).into_iter().map(|step| {
        let id = match step {
            Step::Turn(turn) => Some(StepId::Turn(turn.sequence)),
            Step::Call(call) => Some(StepId::Call(call.sequence)),
            Step::Pause(_) => None,
        };
        Line {
            id,
            start_ms: step.interval().start,
            ms: step.interval().length(),
            failure: step.trouble(),
            ..Line::default()
        }
    });
    let mut steps: Vec<_> = lines.collect();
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
    let mut steps = most_telling(steps);
    let mut model = None;
    for step in &mut steps {
        match step.id {
            Some(StepId::Turn(sequence)) => trace.turn(sequence).into_iter().for_each(|turn| {
                describe_turn(step, turn, model.is_some_and(|model| model != &turn.model));
                model = Some(&turn.model);
            }),
            Some(StepId::Call(sequence)) => {
                trace
                    .call(sequence)
                    .into_iter()
                    .for_each(|call| describe_call(step, call, text.short_label(sequence).map(excerpt)));
            }
            None => step.name = spans.gap.description().to_owned(),
        }
    }
    steps
}

fn assign_roles(steps: &mut [Line], marks: &[(Mark, Members)]) {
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

fn most_telling(steps: Vec<Line>) -> Vec<Line> {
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
            (
                Reverse((
                    step.is_essential,
                    step.ms > long_ms,
                    !step.roles.is_empty(),
                    step.failure.is_some(),
                )),
                *order,
            )
        });
        steps.truncate(MAX_STEPS);
    }
    steps.sort_by_key(|&(order, _)| order);
    let mut kept: Vec<_> = steps.into_iter().map(|(_, step)| step).collect();
    kept.shrink_to_fit();
    kept
}

fn describe_turn(step: &mut Line, turn: &Turn, has_new_model: bool) {
    step.name = format!("Turn {}", turn.sequence);
    step.facts.extend(turn.model.as_ref().filter(|_| has_new_model).map(|model| model.to_string()));
    step.facts.extend(turn.output_tokens().map(|output| format!("{} tokens out", tokens(output))));
    step.facts.extend(turn.usage.and_then(|usage| usage.cost).map(money));
}

fn describe_call(step: &mut Line, call: &Call, text: Option<String>) {
    step.name = call.label().to_owned();
    step.text = text.filter(|text| *text != step.name);
    (step.is_estimated, step.is_nested) = (call.estimated, call.parent.is_some());
}
