//! The model's time, by model and by what it was spent on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

use super::totals::grow;
use crate::model::count::apportion;
use crate::model::interval::{Interval, Union};
use crate::model::names::ModelName;
use crate::model::round_trip::Pace;
use crate::model::time::Ms;
use crate::model::trace::{Call, Trace};
use crate::model::turn::Turn;
use crate::model::usage::Usage;

/// Stands for a model whose name was not recorded.
const UNKNOWN_MODEL: &str = "unknown";

/// The turns of any number of tasks, added up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TurnTotals {
    pub count: u64,
    /// The tasks that were recorded without turns.
    pub turnless_task_count: u64,
    /// Their active time outside tools, which may or may not have been the model's.
    pub turnless_ms: Ms,
    /// The tasks that used tokens, and whose logs give them no price.
    pub unpriced_task_count: u64,
    /// Their active time.
    pub unpriced_ms: Ms,
    pub parts: ModelParts,
    models: BTreeMap<Option<ModelName>, ModelTotals>,
}

/// What the model's time went on. The split within a turn is an estimate, from the sizes of its output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelParts {
    /// The fixed cost of each turn.
    pub round_trip_ms: Ms,
    pub thinking_ms: Ms,
    /// Writing edits and files.
    pub edit_ms: Ms,
    pub other_call_ms: Ms,
    pub prose_ms: Ms,
    /// Turns that ended in an error or were aborted.
    pub failed_ms: Ms,
}

/// The turns of one model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelTotals {
    pub turn_count: u64,
    pub model_ms: Ms,
    pub usage: Option<Usage>,
    /// How many turns had each length.
    lengths: BTreeMap<Ms, u64>,
}

impl TurnTotals {
    pub(super) fn add(&mut self, trace: &Trace) {
        let Some(count) = trace.turn_count else {
            self.turnless_task_count += 1;
            return grow(&mut self.turnless_ms, trace.counted_wall().other_ms());
        };
        grow(&mut self.count, count);
        if trace.usage.is_some_and(|usage| usage.cost.is_none()) {
            self.unpriced_task_count += 1;
            grow(&mut self.unpriced_ms, trace.counted_wall().active_ms());
        }

        // The stored turns share out the whole of the model's time, though some may be missing.
        let model_ms = trace.counted_wall().model_ms;
        let turns = with_own_time(trace);
        self.parts.add(&turns, model_ms);
        let shares = apportion(model_ms, &turns.iter().map(|&(_, ms)| ms).collect::<Vec<_>>());
        let mut stored_usage = Usage::default();
        for (&(turn, ms), share) in turns.iter().zip(&shares) {
            let totals = self.models.entry(turn.model.clone()).or_default();
            totals.add(1, *share, turn.usage);
            *totals.lengths.entry(ms).or_default() += 1;
            turn.usage.iter().for_each(|usage| stored_usage.add(usage));
        }
        let (unstored, unshared) = (count - trace.turns.len() as u64, model_ms - shares.iter().sum::<Ms>());
        if unstored > 0 || unshared > 0 {
            let usage = trace.usage.filter(|_| unstored > 0).map(|usage| usage.without(&stored_usage));
            self.models.entry(main_model(trace).cloned()).or_default().add(unstored, unshared, usage);
        }
    }

    /// The one that took longest comes first.
    pub fn models(&self) -> Vec<(&str, &ModelTotals)> {
        let named =
            self.models.iter().map(|(model, totals)| (model.as_deref().unwrap_or(UNKNOWN_MODEL), totals));
        let mut models: Vec<_> = named.collect();
        models.sort_by_key(|(_, totals)| Reverse((totals.model_ms, totals.turn_count)));
        models
    }
}

/// Each stored turn, with its time while none of the stored calls ran.
fn with_own_time(trace: &Trace) -> Vec<(&Turn, Ms)> {
    let busy: Union = trace.calls.iter().map(Call::interval).collect();
    trace.turns.iter().map(|turn| (turn, busy.gaps_in(turn.interval()).map(Interval::length).sum())).collect()
}

/// The model that took longest in a task.
pub fn main_model(trace: &Trace) -> Option<&ModelName> {
    let mut times = BTreeMap::<_, Ms>::new();
    for turn in &trace.turns {
        turn.model.iter().for_each(|model| grow(times.entry(model).or_default(), turn.duration_ms));
    }
    times.into_iter().max_by_key(|&(model, ms)| (ms, Reverse(model))).map(|(model, _)| model)
}

impl ModelTotals {
    fn add(&mut self, turn_count: u64, model_ms: Ms, usage: Option<Usage>) {
        grow(&mut self.turn_count, turn_count);
        grow(&mut self.model_ms, model_ms);
        usage.iter().for_each(|usage| self.usage.get_or_insert_default().add(usage));
    }

    pub fn median_turn_ms(&self) -> Ms {
        let mut before_median = self.lengths.values().sum::<u64>().div_ceil(2);
        let median = self.lengths.iter().find(|&(_, &count)| {
            before_median = before_median.saturating_sub(count);
            before_median == 0
        });
        median.map_or(0, |(&ms, _)| ms)
    }
}

impl ModelParts {
    fn add(&mut self, turns: &[(&Turn, Ms)], model_ms: Ms) {
        let round_trip_ms = Pace::of(turns.iter().copied()).round_trip_ms;
        let mut weights = [0; 6];
        for &(turn, ms) in turns {
            weights.iter_mut().zip(parts_of(turn, ms, round_trip_ms)).for_each(|(sum, part)| grow(sum, part));
        }
        // With no stored turn to tell otherwise, it all counts as round trips.
        weights[0] += u64::from(weights == [0; 6]);
        let Self { round_trip_ms, thinking_ms, edit_ms, other_call_ms, prose_ms, failed_ms } = self;
        let sums = [round_trip_ms, thinking_ms, edit_ms, other_call_ms, prose_ms, failed_ms];
        sums.into_iter().zip(apportion(model_ms, &weights)).for_each(|(sum, share)| grow(sum, share));
    }
}

/// In the order of the fields of [`ModelParts`].
fn parts_of(turn: &Turn, ms: Ms, round_trip_ms: Ms) -> [Ms; 6] {
    if turn.has_failed() {
        return [0, 0, 0, 0, 0, ms];
    }
    let fixed = round_trip_ms.min(ms);
    let (sizes, rest) = (turn.sizes, (ms - fixed) as f64);
    let visible = [sizes.edits, sizes.other_calls, sizes.prose].map(|chars| chars as f64);
    let visible_sum: f64 = visible.iter().sum();
    // Providers hide or shorten thinking, so their own count of it is better than its length.
    let reasoning = turn.usage.and_then(|usage| usage.reasoning_tokens).filter(|&tokens| tokens > 0);
    let thinking_share = match reasoning.zip(turn.output_tokens()) {
        Some((reasoning, output)) => (reasoning as f64 / output as f64).min(1.0),
        None => sizes.thinking as f64 / (sizes.thinking as f64 + visible_sum).max(1.0),
    };
    let [edits, other_calls, _] =
        visible.map(|chars| (rest * (1.0 - thinking_share) * chars / visible_sum.max(1.0)) as Ms);
    let thinking = (rest * thinking_share) as Ms;
    [fixed, thinking, edits, other_calls, (rest as Ms).saturating_sub(thinking + edits + other_calls), 0]
}
