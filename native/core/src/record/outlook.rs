//! How a session stands for its next turn: what that will be sent, and at what prices.

use std::collections::VecDeque;

use super::TimedTurn;
use crate::model::ledger::LedgerRow;
use crate::model::names::ModelName;
use crate::model::time::{Moment, Ms};
use crate::model::usage::Usd;
use crate::prices::{CACHE_LIFE_MS, LONG_CACHE_LIFE_MS, Price, USUAL_CACHED_SHARE};

/// So many of the latest edits are remembered.
const LATEST_EDITS: usize = 6;
/// Until a session has said what its start is, the first turn stands for it, up to this size.
const LARGEST_GUESSED_START: u64 = 30_000;

/// A session keeps one up to the end of its latest task, and a running task keeps a copy up to date.
#[derive(Clone, Debug, Default)]
pub struct Outlook {
    pub model: Option<ModelName>,
    /// What the latest turn was sent and wrote. It is 0 before the first turn, and after a compaction.
    pub context_tokens: u64,
    pub start_tokens: u64,
    /// What a turn costs while the cache holds.
    pub turn_usd: Option<Usd>,
    /// In dollars: of a cached token, a fresh one and one of output. Without a cache, the first two are the same.
    pub prices: Option<[f64; 3]>,
    /// When the cache was last used, and how long it lives. A model without a cache has none.
    cache: Option<(Moment, Ms)>,
    /// For each of the latest edits, oldest first: what its turn cost, if a guard refused it.
    pub edits: VecDeque<Option<Usd>>,
}

impl Outlook {
    pub fn add_turn(&mut self, turn: &TimedTurn, began_at: Moment, listed: Option<&Price>) {
        let Some(usage) = turn.usage.filter(|usage| usage.context_tokens() > 0) else { return };
        if self.model != turn.model {
            (self.prices, self.cache) = (None, None);
        }
        let row = turn.as_row();
        let row = LedgerRow { costs: row.costs.or_else(|| Some(listed?.of_row(&row))), ..row };
        let (size, has_written) = (usage.context_tokens(), usage.cache_write_tokens > Some(0));
        if has_written || usage.cached_tokens() > 0 || self.cache.is_some() {
            let life_ms = match self.cache {
                _ if turn.long_write_tokens > 0 => LONG_CACHE_LIFE_MS,
                Some((_, life_ms)) if !has_written => life_ms,
                _ => CACHE_LIFE_MS,
            };
            self.cache = Some((began_at, life_ms));
        }

        let ([cached, fresh, output], before) =
            (row.token_prices(), |at: usize| self.prices.map(|prices| prices[at]));
        let fresh = fresh.or(before(1));
        let expected = listed
            .map(|price| price.at(size).cached_token_usd())
            .or(fresh.map(|usd| usd * USUAL_CACHED_SHARE));
        let cached = if self.cache.is_some() {
            cached.or(before(0).filter(|&usd| Some(usd) != before(1))).or(expected)
        } else {
            fresh
        };
        let output = output.or(before(2)).unwrap_or(0.0);
        self.prices = cached.zip(fresh).map(|(cached, fresh)| [cached, fresh, output]);

        let written = usage.output_tokens.unwrap_or(0);
        let has_missed = self.cache.is_some() && usage.cached_tokens() < size / 2;
        self.turn_usd = match self.prices.filter(|_| has_missed) {
            Some([cached, ..]) => Usd::from_dollars(cached * size as f64 + output * written as f64),
            None => usage.cost.or(row.costs.map(|costs| costs.total())),
        };
        if let Some(context) = turn.context {
            self.start_tokens = context.start;
        } else if self.start_tokens == 0 {
            self.start_tokens = size.min(LARGEST_GUESSED_START);
        }
        (self.model, self.context_tokens) = (row.model, size.saturating_add(written));
    }

    /// How it stands for a model that has had no turn yet, and whose cache is therefore cold.
    pub fn for_new_model(&self, price: Option<&Price>) -> Self {
        let prices = price.map(|price| price.at(self.context_tokens).token_prices());
        let prices = prices.filter(|&[_, fresh, _]| fresh > 0.0);
        Self { model: None, turn_usd: None, prices, cache: None, ..self.clone() }
    }

    /// `refused` is what its turn cost, if a guard refused it.
    pub fn add_edit(&mut self, refused: Option<Usd>) {
        self.edits.push_back(refused);
        self.edits.drain(..self.edits.len().saturating_sub(LATEST_EDITS));
    }

    pub fn keep_warm(&mut self, at: Moment) {
        self.cache.iter_mut().for_each(|(used_at, _)| *used_at = at.max(*used_at));
    }

    /// When the cache runs out, if there is one with something in it. `declared_life_ms` is the ordinary life that the
    /// model declares, or 0.
    pub fn cold_at(&self, declared_life_ms: Ms) -> Option<Moment> {
        let (used_at, life_ms) = self.cache.filter(|_| self.context_tokens > 0)?;
        Some(used_at.after(if life_ms == CACHE_LIFE_MS && declared_life_ms > 0 {
            declared_life_ms
        } else {
            life_ms
        }))
    }
}
