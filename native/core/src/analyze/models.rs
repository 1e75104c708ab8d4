//! The turns of one model, added up.

use std::collections::BTreeMap;

use super::totals::grow;
use crate::model::count::apportion;
use crate::model::ledger::LedgerRow;
use crate::model::task::Task;
use crate::model::time::Ms;
use crate::model::usage::{Usage, Usd, add_usage};

/// Sizes of the context are rounded to this many digits, so that there are only so many of them.
const CONTEXT_DIGITS: u32 = 3;

/// Some turns, and what their model was used for outside the turns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelTotals {
    pub turn_count: u64,
    pub model_ms: Ms,
    pub usage: Option<Usage>,
    /// The part of that usage, and the whole time, of the turns themselves.
    in_turns: Option<Usage>,
    own_ms: Ms,
    lengths: Histogram,
    contexts: Histogram,
}

/// How often each value has occurred.
#[derive(Clone, Debug, Default, PartialEq)]
struct Histogram(BTreeMap<u64, u64>);

impl ModelTotals {
    /// What each row of a task's ledger adds to a total.
    pub(super) fn of_rows(task: &Task) -> Vec<(&LedgerRow, Self)> {
        let times: Vec<_> = task.ledger.iter().map(|row| row.model_ms).collect();
        let rows =
            task.ledger.iter().zip(apportion(task.counted_wall().model_ms, &times)).map(|(row, model_ms)| {
                let (usage, in_turns) = (row.usage, row.usage.filter(|_| row.turn_count > 0));
                (
                    row,
                    Self {
                        turn_count: row.turn_count,
                        model_ms,
                        usage,
                        in_turns,
                        own_ms: row.model_ms,
                        ..Self::default()
                    },
                )
            });
        let mut rows: Vec<_> = rows.collect();

        // What is left of each row after its stored turns: how many turns, their time and their input.
        let mut unstored: Vec<_> = (task.ledger.iter())
            .map(|row| [row.turn_count, row.model_ms, row.usage.map_or(0, |usage| usage.context_tokens())])
            .collect();
        for (turn, ms) in task.turns_with_own_time() {
            let Some((_, totals)) = rows.get_mut(turn.ledger_row as usize) else { continue };
            let tokens = turn.usage.map_or(0, |usage| usage.context_tokens());
            totals.add_turns(1, ms, tokens);
            let left = unstored[turn.ledger_row as usize].iter_mut().zip([1, ms, tokens]);
            left.for_each(|(left, own)| *left = left.saturating_sub(own));
        }
        for ((_, totals), [count, ms, tokens]) in
            rows.iter_mut().zip(unstored).filter(|(_, [count, ..])| *count > 0)
        {
            totals.add_turns(count, ms / count, tokens / count);
        }
        rows
    }

    fn add_turns(&mut self, count: u64, ms: Ms, context_tokens: u64) {
        self.lengths.add(ms, count);
        if context_tokens > 0 {
            let step = 10_u64.pow(context_tokens.ilog10().saturating_sub(CONTEXT_DIGITS - 1));
            self.contexts.add(context_tokens.saturating_add(step / 2) / step * step, count);
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        grow(&mut self.turn_count, other.turn_count);
        grow(&mut self.model_ms, other.model_ms);
        grow(&mut self.own_ms, other.own_ms);
        add_usage(&mut self.usage, other.usage);
        add_usage(&mut self.in_turns, other.in_turns);
        other.lengths.0.iter().for_each(|(&ms, &count)| self.lengths.add(ms, count));
        other.contexts.0.iter().for_each(|(&tokens, &count)| self.contexts.add(tokens, count));
    }

    pub fn cost(&self) -> Option<Usd> {
        self.usage?.cost
    }

    pub fn cost_per_turn(&self) -> Option<Usd> {
        Some(self.in_turns?.cost?.times(1.0 / self.turn_count as f64))
    }

    /// A turn whose details were dropped is taken to be of the mean length of such turns, here and in the next.
    pub fn median_turn_ms(&self) -> Ms {
        self.lengths.median().unwrap_or(0)
    }

    pub fn median_context_tokens(&self) -> Option<u64> {
        self.contexts.median()
    }

    /// Over the whole of each turn, with the wait for its first token.
    pub fn output_tokens_per_second(&self) -> Option<u64> {
        let tokens = self.in_turns?.output_tokens.filter(|_| self.own_ms > 0)?;
        Some((tokens as f64 * 1_000.0 / self.own_ms as f64).round() as u64)
    }
}

impl Histogram {
    fn add(&mut self, value: u64, count: u64) {
        grow(self.0.entry(value).or_default(), count);
    }

    fn median(&self) -> Option<u64> {
        let mut before_median =
            self.0.values().fold(0, |sum: u64, &count| sum.saturating_add(count)).div_ceil(2);
        let median = self.0.iter().find(|&(_, &count)| {
            before_median = before_median.saturating_sub(count);
            before_median == 0
        });
        median.map(|(&value, _)| value)
    }
}
