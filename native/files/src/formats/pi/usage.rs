//! The tokens and costs of an entry. A figure that is no number is absent, and spoils nothing else.

use serde::de::MapAccess;
use tooltime_core::json::{self, Fields, Raw, Shape};
use tooltime_core::record::{PiCost, PiUsage};

/// A `usage` object.
#[derive(Default)]
struct UsageFields(PiUsage);

/// The `cost` inside it. Subagent packages give a plain number.
#[derive(Default)]
struct CostFields(PiCost);

/// Takes the next value of `object` as a `usage`.
pub fn read<'de, A: MapAccess<'de>>(object: &mut A) -> Result<Option<PiUsage>, A::Error> {
    json::fields(object).map(|UsageFields(usage)| Some(usage))
}

fn number<'de, A: MapAccess<'de>>(object: &mut A) -> Result<Option<f64>, A::Error> {
    json::value::<Raw<'de>, A>(object).map(|raw| raw.number())
}

impl<'de> Fields<'de> for UsageFields {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "input" | "inputTokens" => self.0.input = number(object)?,
            "output" | "outputTokens" => self.0.output = number(object)?,
            "reasoning" => self.0.reasoning = number(object)?,
            "cacheRead" => self.0.cache_read = number(object)?,
            "cacheWrite" => self.0.cache_write = number(object)?,
            "cacheWrite1h" => self.0.cache_write1h = number(object)?,
            "cost" | "costUsd" => self.0.cost = Some(json::value::<CostFields, A>(object)?.0),
            _ => json::skip(object)?,
        }
        Ok(())
    }
}

impl<'de> Shape<'de> for CostFields {
    fn from_scalar(total: Raw<'de>) -> Self {
        Self(PiCost { total: total.number(), ..PiCost::default() })
    }

    fn from_object<A: MapAccess<'de>>(object: A) -> Result<Self, A::Error> {
        json::fields_of(object)
    }
}

impl<'de> Fields<'de> for CostFields {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "input" => self.0.input = number(object)?,
            "cacheRead" => self.0.cache_read = number(object)?,
            "cacheWrite" => self.0.cache_write = number(object)?,
            "output" => self.0.output = number(object)?,
            "total" => self.0.total = number(object)?,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}
