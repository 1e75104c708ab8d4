//! The model's time, by model and by what it was spent on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

use super::totals::grow;
use super::{ModelTotals, UNKNOWN};
use crate::model::count::apportion;
use crate::model::names::ModelName;
use crate::model::round_trip::Pace;
use crate::model::task::Task;
use crate::model::time::Ms;
use crate::model::turn::Turn;

/// The turns of any number of tasks, added up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TurnTotals {
    pub count: u64,
    /// The tasks that were recorded without turns.
    pub turnless_task_count: u64,
    /// Their active time outside tools, which may or may not have been the model's.
    pub turnless_ms: Ms,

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

impl TurnTotals {
    pub(super) fn add(&mut self, task: &Task) {
        for (row, totals) in ModelTotals::of_rows(task) {
            self.models.entry(row.model.clone()).or_default().merge(&totals);
        }
        let wall = task.counted_wall();
        let Some(count) = task.turn_count else {
            self.turnless_task_count += task.count();
            return grow(&mut self.turnless_ms, wall.other_ms());
        };
        grow(&mut self.count, count);

        self.parts.add(&task.turns_with_own_time(), wall.model_ms);
    }

    /// The one that took longest comes first.
    pub fn models(&self) -> Vec<(&str, &ModelTotals)> {
        let named = self.models.iter().map(|(model, totals)| (model.as_deref().unwrap_or(UNKNOWN), totals));
        let mut models: Vec<_> = named.collect();
        models.sort_by_key(|(_, totals)| Reverse((totals.model_ms, totals.turn_count)));
        models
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
    let rest = (ms - fixed) as f64;
    let visible = [turn.edit_chars, turn.other_call_chars, turn.prose_chars].map(|chars| chars as f64);
    let visible_sum: f64 = visible.iter().sum();
    // Providers hide or shorten thinking, so their own count of it is better than its length.
    let reasoning = turn.usage.and_then(|usage| usage.reasoning_tokens).filter(|&tokens| tokens > 0);
    let thinking_share = match reasoning.zip(turn.output_tokens()) {
        Some((reasoning, output)) => (reasoning as f64 / output as f64).min(1.0),
        None => turn.thinking_chars as f64 / (turn.thinking_chars as f64 + visible_sum).max(1.0),
    };
    let [edits, other_calls, _] =
        visible.map(|chars| (rest * (1.0 - thinking_share) * chars / visible_sum.max(1.0)) as Ms);
    let thinking = (rest * thinking_share) as Ms;
    [fixed, thinking, edits, other_calls, (rest as Ms).saturating_sub(thinking + edits + other_calls), 0]
}
