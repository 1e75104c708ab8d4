//! Tokens and money. A figure that a log doesn't give is absent, never zero.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use serde::{Serialize, Serializer};

use crate::json::{MAX_SAFE_INTEGER, record};

/// An amount in US dollars. The engine holds whole billionths, so that sums don't depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ts_rs::TS)]
#[ts(type = "number")]
pub struct Usd(u64);

impl Usd {
    const PER_DOLLAR: f64 = 1e9;
    /// No task costs this much, and below it an amount survives JSON exactly.
    const MAX_DOLLARS: f64 = 1e6;

    /// Zero gives `None`, since that is what logs hold for a model with no price.
    pub fn from_dollars(dollars: f64) -> Option<Self> {
        let amount = Self((dollars * Self::PER_DOLLAR).round() as u64);
        (amount.0 > 0 && dollars < Self::MAX_DOLLARS).then_some(amount)
    }

    pub fn from_billionths(billionths: u64) -> Self {
        Self(billionths)
    }

    /// This amount times a factor that is not negative.
    pub fn times(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor).round() as u64)
    }

    /// In dollars. There is no such price unless something was paid for some tokens.
    pub fn per_token(self, tokens: u64) -> Option<f64> {
        (self.0 > 0 && tokens > 0).then(|| self.dollars() / tokens as f64)
    }

    pub fn dollars(self) -> f64 {
        self.0 as f64 / Self::PER_DOLLAR
    }

    pub fn billionths(self) -> u64 {
        self.0
    }
}

impl Add for Usd {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Usd {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// An amount never falls below zero.
impl Sub for Usd {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Usd {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

impl Serialize for Usd {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.dollars())
    }
}

/// Adds to a sum of money, which stays absent until something has a price.
pub fn add_cost(sum: &mut Option<Usd>, cost: Option<Usd>) {
    *sum = sum.iter().copied().chain(cost).reduce(Usd::add);
}

/// Adds to a sum of usage, which stays absent until something has been used.
pub fn add_usage(sum: &mut Option<Usage>, usage: Option<Usage>) {
    usage.iter().for_each(|usage| sum.get_or_insert_default().add(usage));
}

record! {
    /// What one response used, or many together.
    #[derive(Copy, Default, Eq)]
    Usage {
        required {}
        optional {
            /// The input that was neither read from the cache nor written to it.
            input_tokens: Option<u64> = "inputTokens",
            output_tokens: Option<u64> = "outputTokens",
            /// These are part of the output.
            reasoning_tokens: Option<u64> = "reasoningTokens",
            cache_read_tokens: Option<u64> = "cacheReadTokens",
            cache_write_tokens: Option<u64> = "cacheWriteTokens",
            cost: Option<Usd> = "costUsd",
        }
        sound_if Self::is_known
    }
}

impl Usage {
    /// Agents write all zeros when the provider has told them nothing.
    pub fn is_known(&self) -> bool {
        self.has_tokens() || self.cost.is_some()
    }

    pub fn has_tokens(&self) -> bool {
        self.context_tokens() > 0 || self.output_tokens > Some(0)
    }

    /// All the input, cached or not.
    pub fn context_tokens(&self) -> u64 {
        [self.input_tokens, self.cache_read_tokens, self.cache_write_tokens]
            .into_iter()
            .flatten()
            .fold(0, u64::saturating_add)
    }

    pub fn cached_tokens(&self) -> u64 {
        self.cache_read_tokens.unwrap_or(0)
    }

    /// The input that was not read from the cache, whether or not it was written there.
    pub fn fresh_tokens(&self) -> u64 {
        self.context_tokens() - self.cached_tokens()
    }

    pub fn add(&mut self, other: &Self) {
        add_cost(&mut self.cost, other.cost);
        self.combine_tokens(other, |sum, part| sum.saturating_add(part).min(MAX_SAFE_INTEGER));
    }

    /// What is left of this sum without a part of it.
    pub fn without(mut self, part: &Self) -> Self {
        self.cost = self.cost.map(|cost| cost - part.cost.unwrap_or_default()).filter(|left| left.0 > 0);
        self.combine_tokens(part, u64::saturating_sub);
        self
    }

    fn combine_tokens(&mut self, other: &Self, combine: fn(u64, u64) -> u64) {
        for (own, others) in [
            (&mut self.input_tokens, other.input_tokens),
            (&mut self.output_tokens, other.output_tokens),
            (&mut self.reasoning_tokens, other.reasoning_tokens),
            (&mut self.cache_read_tokens, other.cache_read_tokens),
            (&mut self.cache_write_tokens, other.cache_write_tokens),
        ] {
            *own = others.map(|others| combine(own.unwrap_or(0), others)).or(*own);
        }
    }
}
