//! Follows a session's prompt cache from turn to turn, and across its tasks.

use crate::model::usage::Usage;

/// What the input of one turn cost, in dollars. It prices round trips and cache misses, and is never stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct InputCosts {
    /// For the input that was not read from the cache, whether or not it was written there.
    pub uncached: f64,
    pub cache_read: f64,
}

/// What is known of the cache at one turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct CacheFacts {
    /// The input of the session's turn before. It is absent at first, and after a compaction.
    pub previous_context_tokens: Option<u64>,
    /// An earlier turn of the session has read from a cache.
    pub session_uses_cache: bool,
    /// What this turn paid for a token that was not cached, in dollars.
    pub uncached_token_usd: Option<f64>,
    /// What the session last paid for a cached token.
    pub cached_token_usd: Option<f64>,
}

/// One session's use of the cache so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct CacheHistory(CacheFacts);

impl CacheHistory {
    /// Takes the session's next turn, and gives its facts.
    pub fn observe(&mut self, usage: Option<&Usage>, costs: InputCosts) -> CacheFacts {
        let Some(usage) = usage.filter(|usage| usage.context_tokens() > 0) else {
            return CacheFacts::default();
        };
        let (context, cached) = (usage.context_tokens(), usage.cache_read_tokens.unwrap_or(0));
        let price =
            |dollars: f64, tokens: u64| (dollars > 0.0 && tokens > 0).then(|| dollars / tokens as f64);
        self.0.cached_token_usd = price(costs.cache_read, cached).or(self.0.cached_token_usd);
        let facts = CacheFacts { uncached_token_usd: price(costs.uncached, context - cached), ..self.0 };
        self.0.previous_context_tokens = Some(context);
        self.0.session_uses_cache |= cached > 0;
        facts
    }

    /// The context has been replaced, as by a compaction, so the next turn can't be expected to find it cached.
    pub fn forget_context(&mut self) {
        self.0.previous_context_tokens = None;
    }
}
