//! Follows a session's prompt cache from turn to turn.

use crate::model::ledger::Costs;
use crate::model::names::ModelName;
use crate::model::usage::{Usage, Usd};
use crate::record::{CacheFacts, TimedTurn};

/// One session's use of the cache so far.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    facts: CacheFacts,
    model: Option<ModelName>,
}

impl Cache {
    /// Takes the session's next turn, and gives it its facts.
    pub fn observe(&mut self, turn: &mut TimedTurn) {
        let Some(usage) = turn.usage.filter(|usage| usage.context_tokens() > 0) else { return };
        let costs = turn.costs.unwrap_or_default();
        let price = |usd: Usd, tokens: u64| {
            (usd > Usd::default() && tokens > 0).then(|| usd.dollars() / tokens as f64)
        };
        let facts = &mut self.facts;
        facts.cached_token_usd = price(costs.cache_read, usage.cached_tokens()).or(facts.cached_token_usd);
        turn.cache = CacheFacts { uncached_token_usd: price(costs.fresh(), usage.fresh_tokens()), ..*facts };
        turn.round_trip_usd = round_trip_usd(&usage, costs, turn.cache);
        facts.previous_context_tokens = Some(usage.context_tokens());
        facts.session_uses_cache |= usage.cached_tokens() > 0;
        self.model.clone_from(&turn.model);
    }

    /// The context has been replaced, as by a compaction, so the next turn can't be expected to find it cached.
    pub fn forget_context(&mut self) {
        self.facts.previous_context_tokens = None;
    }

    /// The model of the latest turn.
    pub fn model(&self) -> Option<&ModelName> {
        self.model.as_ref()
    }
}

/// A turn that had been part of the one before would not have read the earlier context again. A miss of the
/// cache is not the agent's doing, so that context is priced as cached wherever the session has a cache.
fn round_trip_usd(usage: &Usage, costs: Costs, cache: CacheFacts) -> Option<Usd> {
    let uncached = || {
        Some(cache.uncached_token_usd? * cache.previous_context_tokens?.min(usage.context_tokens()) as f64)
    };
    let dollars = if cache.cached_token_usd.is_some() { costs.cache_read.dollars() } else { uncached()? };
    Usd::from_dollars(dollars).min(usage.cost)
}
