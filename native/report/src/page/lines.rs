//! The lines of a task's list of steps, and which of them matter most when there is no room for all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::analyze::shortlist::SLOWEST_CALLS;
use tooltime_core::analyze::spans::Spans;
use tooltime_core::analyze::steps::{Step, steps};
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::{Call, Trace};
use tooltime_core::model::turn::Turn;
use tooltime_core::model::usage::Usd;

use super::marks::{Mark, Members, Role, StepId};
use super::parts::excerpt;
use super::time_scale::{COLUMN, Scale};
use crate::format::{duration, money, tokens};

const MAX_STEPS: usize = 400;
/// Even the briefest list has this many steps of each mark, and this many of the longest, of the costliest and of
/// those with the largest results.
const STEPS_PER_MARK: usize = 6;
const LARGEST_STEPS: usize = 3;
/// A smaller result is not worth a word.
const LARGE_RESULT_TOKENS: u64 = 2_000;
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
    /// Where it begins and ends on the timeline.
    pub ends: (u64, u64),
    /// Only a turn has one.
    pub cost: Option<Usd>,
    /// What a call's result added to the context.
    pub result_tokens: u64,
    pub is_largest_result: bool,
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
pub fn of(
    trace: &Trace,
    spans: &Spans,
    scale: &Scale,
    marks: &[(Mark, Members)],
    text: &TaskText,
) -> Vec<Line> {
    let lines = steps(trace, spans, SHORTEST_PAUSE_MS).into_iter().map(|step| {
        let (id, cost, result_tokens) = match step {
            Step::Turn(turn) => (Some(StepId::Turn(turn.sequence)), turn.cost(), None),
            Step::Call(call) => (Some(StepId::Call(call.sequence)), None, call.tokens),
            Step::Pause(_) => (None, None, None),
        };
        let span = match step {
            Step::Call(call) => spans.of_call(trace, call.sequence),
            _ => None,
        };
        Line {
            id,
            cost,
            result_tokens: result_tokens.unwrap_or(0),
            ends: scale.ends(span.unwrap_or(step.interval())),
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

/// The indices of the steps that have most of something, and none that has nothing of it.
fn top(steps: &[Line], count: usize, size: fn(&Line) -> u64) -> Vec<usize> {
    let mut indices: Vec<_> = (0..steps.len()).filter(|&at| size(&steps[at]) > 0).collect();
    indices.sort_by_key(|&at| Reverse(size(&steps[at])));
    indices.truncate(count);
    indices
}

fn most_telling(mut steps: Vec<Line>) -> Vec<Line> {
    let longest_and_costliest = |steps: &[Line], count| {
        [top(steps, count, |it| it.ms), top(steps, count, |it| it.cost.map_or(0, Usd::billionths))].concat()
    };
    let slowest_calls = top(&steps, SLOWEST_CALLS, |it| if it.is_call() { it.ms + 1 } else { 0 });
    for at in [longest_and_costliest(&steps, LARGEST_STEPS), slowest_calls].concat() {
        steps[at].is_essential = true;
    }
    for at in
        top(&steps, LARGEST_STEPS, |it| it.result_tokens * u64::from(it.result_tokens >= LARGE_RESULT_TOKENS))
    {
        (steps[at].is_essential, steps[at].is_largest_result) = (true, true);
    }
    // Each mark in the timeline's lane of failures needs a step to lead to.
    let mut columns = BTreeSet::new();
    for step in steps.iter_mut().filter(|step| step.failure.is_some()) {
        step.is_essential |= columns.insert(step.ends.0 / COLUMN);
    }

    let large: BTreeSet<_> = longest_and_costliest(&steps, MAX_STEPS / 4).into_iter().collect();
    let mut steps: Vec<_> = steps.into_iter().enumerate().collect();
    // A crowd of marked or failed steps may not push out the large ones, which explain the task's time and cost.
    // Any room that is left goes to the earliest, which then read without a break.
    steps.sort_by_key(|(order, step)| {
        Reverse((step.is_essential, large.contains(order), !step.roles.is_empty(), step.failure.is_some()))
    });
    steps.truncate(MAX_STEPS);
    steps.sort_by_key(|&(order, _)| order);
    let mut kept: Vec<_> = steps.into_iter().map(|(_, step)| step).collect();
    kept.shrink_to_fit();
    kept
}

fn describe_turn(step: &mut Line, turn: &Turn, has_new_model: bool) {
    step.name = format!("Turn {}", turn.sequence);
    step.facts.extend(turn.model.as_ref().filter(|_| has_new_model).map(|model| model.to_string()));
    let sent = turn.usage.map(|usage| usage.context_tokens()).filter(|&sent| sent > 0);
    step.facts.extend(sent.map(|sent| format!("{} in", tokens(sent))));
    step.facts.extend(turn.output_tokens().map(|output| format!("{} out", tokens(output))));
    step.facts.extend(step.cost.map(money));
}

fn describe_call(step: &mut Line, call: &Call, text: Option<String>) {
    step.name = call.label().to_owned();
    step.facts.extend(
        (step.result_tokens >= LARGE_RESULT_TOKENS).then(|| format!("{} tokens", tokens(step.result_tokens))),
    );
    step.text = text.filter(|text| *text != step.name);
    (step.is_estimated, step.is_nested) = (call.estimated, call.parent.is_some());
}
