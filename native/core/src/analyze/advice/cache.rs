//! What could have been done about the pauses in which the cache ran out.

use super::compaction::READ_AGAIN_TOKENS;
use crate::classify::agents::Agent;
use crate::model::ledger::LedgerRow;
use crate::model::task::Task;
use crate::model::usage::Usd;
use crate::prices::{LONG_CACHE_LIFE_MS, LONG_WRITE_FACTOR};

/// An ordinary cache write costs this many times the input, wherever a longer one can be bought.
const SHORT_WRITE_FACTOR: f64 = 1.25;

/// What to do about one cause of misses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CacheRemedy {
    /// Pay to keep the cache for an hour.
    LongerLife,
    /// Begin a new session after a break.
    NewSession,
    /// Don't do what caused them.
    Avoid,
}

/// The sums that the remedies for pauses are judged by.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pauses {
    /// What the misses cost that a life of an hour would have spared.
    within_the_hour: Usd,
    /// What the writes cost that would then have been dearer.
    short_writes: Usd,
    /// What a new session would have saved of the misses that followed a break between two tasks.
    by_new_sessions: Usd,
}

impl Pauses {
    pub fn add(&mut self, task: &Task) {
        // OpenAI's cache has no price for a longer life.
        let could_be_longer = |row: &LedgerRow| {
            Agent::of(task.source).to_keep_the_cache.is_some()
                && row.long_write_tokens == 0
                && row.costs.is_some_and(|costs| costs.cache_write > Usd::default())
                && !row.model.as_ref().is_some_and(|model| model.starts_with("gpt"))
        };
        let rows = task.ledger.iter().filter(|row| could_be_longer(row));
        self.short_writes += rows.filter_map(|row| row.costs).map(|costs| costs.cache_write).sum();

        for overhead in &task.overheads {
            let turn = overhead.turn_sequences.first().and_then(|&sequence| task.turn(sequence));
            let (Some(idle_ms), Some(usd), Some(turn)) = (overhead.idle_ms, overhead.usd, turn) else {
                continue;
            };
            if idle_ms <= LONG_CACHE_LIFE_MS
                && task.ledger.get(turn.ledger_row as usize).is_some_and(could_be_longer)
            {
                self.within_the_hour += usd;
            }
            if let (1, Some(context), Some(usage)) = (turn.sequence, turn.context, turn.usage) {
                let needed = context.start as f64 + READ_AGAIN_TOKENS;
                self.by_new_sessions +=
                    usd.times((1.0 - needed / usage.context_tokens().max(1) as f64).max(0.0));
            }
        }
    }

    /// A longer life is only one setting, so it goes first wherever it saves half as much as new sessions would.
    pub fn best_remedy(&self) -> (CacheRemedy, Usd) {
        let dearer_writes =
            (self.short_writes - self.within_the_hour).times(LONG_WRITE_FACTOR / SHORT_WRITE_FACTOR - 1.0);
        let by_longer_life = self.within_the_hour - dearer_writes;
        if by_longer_life > self.by_new_sessions.times(0.5) {
            (CacheRemedy::LongerLife, by_longer_life)
        } else {
            (CacheRemedy::NewSession, self.by_new_sessions)
        }
    }
}
