//! Follows a session's prompt cache from turn to turn.

use super::models::ModelState;
use crate::model::names::ModelName;
use crate::model::time::{Moment, Ms};
use crate::model::usage::{Usage, Usd};
use crate::model::vocabulary::{MissCause, ThinkingLevel};
use crate::prices::{CACHE_LIFE_MS, LONG_CACHE_LIFE_MS};
use crate::record::{CacheFacts, TimedTurn};

/// What the latest turn of a branch has left in the cache.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    context_tokens: Option<u64>,
    pub model: Option<ModelName>,
    thinking_level: Option<ThinkingLevel>,
    pub used_at: Option<Moment>,
    /// It was last written to be kept for an hour.
    is_long_lived: bool,
    /// The tools or the system prompt have changed since.
    pub has_new_prefix: bool,
}

impl Cache {
    /// Takes the branch's next turn, which began `at`, and gives it its facts.
    pub fn observe(&mut self, turn: &mut TimedTurn, usage: Usage, at: Moment, model: &ModelState) {
        let idle_ms = self.used_at.map(|used_at| at.since(used_at));
        let causes = [
            (MissCause::Idle, idle_ms > Some(self.life_ms())),
            (MissCause::Model, self.model != turn.model),
            (MissCause::Prefix, self.has_new_prefix),
            (MissCause::Thinking, self.thinking_level != turn.thinking_level),
        ];
        let likely = causes.into_iter().find_map(|(cause, holds)| holds.then_some(cause));
        let costs = turn.costs.unwrap_or_default();
        turn.cache = CacheFacts {
            previous_context_tokens: self.context_tokens,
            session_uses_cache: model.has_cache,
            uncached_token_usd: costs.fresh().per_token(usage.fresh_tokens()),
            cached_token_usd: model.cached_token_usd,
            idle_ms,
            miss_cause: turn.cache.miss_cause.or(likely).filter(|_| self.context_tokens.is_some()),
        };
        turn.round_trip_usd = round_trip_usd(&usage, costs.cache_read, turn.cache);

        let has_written = usage.cache_write_tokens > Some(0);
        *self = Self {
            context_tokens: Some(usage.context_tokens()),
            model: turn.model.clone(),
            thinking_level: turn.thinking_level,
            used_at: Some(at),
            is_long_lived: if has_written { turn.long_write_tokens > 0 } else { self.is_long_lived },
            has_new_prefix: false,
        };
    }

    pub fn life_ms(&self) -> Ms {
        if self.is_long_lived { LONG_CACHE_LIFE_MS } else { CACHE_LIFE_MS }
    }

    /// The context has been replaced, as by a compaction, so the next turn can't be expected to find it cached.
    pub fn forget_context(&mut self) {
        self.context_tokens = None;
    }
}

/// A turn that had been part of the one before would not have read the earlier context again. A miss of the
/// cache is not the agent's doing, so that context is priced as cached wherever the model has a cache.
fn round_trip_usd(usage: &Usage, cache_read: Usd, cache: CacheFacts) -> Option<Usd> {
    let uncached = || {
        Some(cache.uncached_token_usd? * cache.previous_context_tokens?.min(usage.context_tokens()) as f64)
    };
    let dollars = if cache.cached_token_usd.is_some() { cache_read.dollars() } else { uncached()? };
    Usd::from_dollars(dollars).min(usage.cost)
}
