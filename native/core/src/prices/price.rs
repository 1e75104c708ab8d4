//! The price of one model, as Pi's `models.json` writes it: in dollars for a million tokens.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::json::whole;
use crate::model::ledger::{Costs, LedgerRow};
use crate::model::usage::Usd;
use crate::model::vocabulary::ServiceTier;

/// A cache write that is kept for an hour costs this many times the input.
pub const LONG_WRITE_FACTOR: f64 = 2.0;
const MAX_DOLLARS: f64 = 100_000.0;

/// What a model's tokens cost. Cached ones that have no price of their own cost as much as any other input.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object with input and output")]
pub struct Price {
    input: f64,
    output: f64,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    /// The highest tier that a request's input passes prices all of that request.
    #[serde(default)]
    tiers: Vec<Price>,
    /// Only a tier has it.
    #[serde(default, deserialize_with = "token_count")]
    input_tokens_above: Option<u64>,
}

/// JSON has one kind of number, so `2e5` is as whole as `200000`.
fn token_count<'de, D: Deserializer<'de>>(value: D) -> Result<Option<u64>, D::Error> {
    let count = |number| whole(number).ok_or_else(|| D::Error::custom("expected a whole number"));
    Option::<f64>::deserialize(value)?.map(count).transpose()
}

impl Price {
    /// An error says what is wrong with a user's entry, and where in it.
    pub fn parse(entry: &serde_json::Value) -> Result<Self, String> {
        if !entry.is_object() {
            return Err("must be an object with input and output, in dollars for a million tokens".to_owned());
        }
        let price: Self = serde_path_to_error::deserialize(entry)
            .map_err(|error| format!("is refused: {:.200}", error.to_string().replace("f64", "a number")))?;
        let amounts = |it: &Self| [Some(it.input), Some(it.output), it.cache_read, it.cache_write];
        if !price
            .tiers
            .iter()
            .chain([&price])
            .flat_map(amounts)
            .flatten()
            .all(|usd| (0.0..=MAX_DOLLARS).contains(&usd))
        {
            Err("must have prices from 0 to 100,000 dollars for a million tokens".to_owned())
        } else if price.input_tokens_above.is_some()
            || price.tiers.iter().any(|tier| tier.input_tokens_above.is_none() || !tier.tiers.is_empty())
        {
            Err("must have inputTokensAbove in each of its tiers, and only there".to_owned())
        } else {
            Ok(price)
        }
    }

    /// The price of a request that is sent so many tokens.
    pub fn at(&self, context_tokens: u64) -> &Self {
        let passed = self.tiers.iter().filter(|tier| tier.input_tokens_above < Some(context_tokens));
        passed.max_by_key(|tier| tier.input_tokens_above).unwrap_or(self)
    }

    /// For a tier, the size of the context above which it holds.
    pub fn step(&self) -> Option<u64> {
        self.input_tokens_above
    }

    /// The lowest size above which the price rises.
    pub fn first_step(&self) -> Option<u64> {
        self.tiers.iter().filter_map(Self::step).min()
    }

    /// The tier that a context of this size would pass next.
    pub fn next_tier(&self, context_tokens: u64) -> Option<&Self> {
        let ahead = self.tiers.iter().filter(|tier| tier.input_tokens_above >= Some(context_tokens));
        ahead.min_by_key(|tier| tier.input_tokens_above)
    }

    /// How many times as much its input costs as another's.
    pub fn factor_over(&self, other: &Self) -> Option<f64> {
        (other.input > 0.0).then(|| self.input / other.input)
    }

    /// In dollars for one token.
    pub fn cached_token_usd(&self) -> f64 {
        self.cache_read.unwrap_or(self.input) / 1e6
    }

    /// In dollars: of a cached token, a fresh one and one of output. Pi's models have 0 for a price that they lack.
    pub fn token_prices(&self) -> [f64; 3] {
        let or_input = |usd: Option<f64>| usd.filter(|&usd| usd > 0.0).unwrap_or(self.input);
        [or_input(self.cache_read), or_input(self.cache_write), self.output].map(|usd| usd / 1e6)
    }

    /// What a row's tokens cost. Its turns are all on one side of any price step, so their mean size tells which.
    pub fn of_row(&self, row: &LedgerRow) -> Costs {
        let context_tokens = row.usage.map_or(0, |usage| usage.context_tokens());
        self.at(context_tokens.checked_div(row.turn_count).unwrap_or(0)).without_tiers(row)
    }

    /// What they cost at these very rates.
    pub fn without_tiers(&self, row: &LedgerRow) -> Costs {
        let (usage, factor) = (row.usage.unwrap_or_default(), service_factor(row));
        let cost = |tokens: Option<u64>, per_million: f64| {
            Usd::from_dollars(tokens.unwrap_or(0) as f64 * per_million * factor / 1e6).unwrap_or_default()
        };
        let long_writes = usage.cache_write_tokens.min(Some(row.long_write_tokens));
        let short_writes = usage.cache_write_tokens.map(|all| all.saturating_sub(row.long_write_tokens));
        Costs {
            input: cost(usage.input_tokens, self.input),
            cache_write: cost(short_writes, self.cache_write.unwrap_or(self.input))
                + cost(long_writes, self.input * LONG_WRITE_FACTOR),
            cache_read: cost(usage.cache_read_tokens, self.cache_read.unwrap_or(self.input)),
            output: cost(usage.output_tokens, self.output),
        }
    }
}

fn service_factor(row: &LedgerRow) -> f64 {
    let model = row.model.as_deref().unwrap_or_default();
    match row.service_tier {
        // Anthropic's priority is a commitment, and has no price by the token.
        Some(ServiceTier::Priority) if model.contains("claude") => 1.0,
        Some(ServiceTier::Priority) if model.starts_with("gpt-5.5") => 2.5,
        Some(ServiceTier::Priority | ServiceTier::Fast) => 2.0,
        Some(ServiceTier::Flex) => 0.5,
        None => 1.0,
    }
}
