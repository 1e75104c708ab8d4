//! The tokens and costs of an entry. A figure that is no number is absent, and spoils nothing else.

use tooltime_core::json::{self, Fields, Raw, Reader, Shape};
use tooltime_core::record::{PiCost, PiUsage};

/// A `usage` object.
#[derive(Default)]
struct UsageFields(PiUsage);

/// The `cost` inside it. Subagent packages give a plain number.
#[derive(Default)]
struct CostFields(PiCost);

/// Takes the next value of `reader` as a `usage`.
pub fn read<'de>(reader: &mut Reader<'de>) -> json::Result<Option<PiUsage>> {
    reader.fields().map(|UsageFields(usage)| Some(usage))
}

fn number<'de>(reader: &mut Reader<'de>) -> json::Result<Option<f64>> {
    reader.value::<Raw<'de>>().map(|raw| raw.number())
}

impl<'de> Fields<'de> for UsageFields {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "input" | "inputTokens" => self.0.input = number(reader)?,
            "output" | "outputTokens" => self.0.output = number(reader)?,
            "reasoning" => self.0.reasoning = number(reader)?,
            "cacheRead" => self.0.cache_read = number(reader)?,
            "cacheWrite" => self.0.cache_write = number(reader)?,
            "cacheWrite1h" => self.0.cache_write1h = number(reader)?,
            "cost" | "costUsd" => self.0.cost = Some(reader.value::<CostFields>()?.0),
            _ => reader.skip()?,
        }
        Ok(())
    }
}

impl<'de> Shape<'de> for CostFields {
    fn from_scalar(total: Raw<'de>) -> Self {
        Self(PiCost { total: total.number(), ..PiCost::default() })
    }

    fn from_object(reader: &mut Reader<'de>) -> json::Result<Self> {
        reader.fields()
    }
}

impl<'de> Fields<'de> for CostFields {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "input" => self.0.input = number(reader)?,
            "cacheRead" => self.0.cache_read = number(reader)?,
            "cacheWrite" => self.0.cache_write = number(reader)?,
            "output" => self.0.output = number(reader)?,
            "total" => self.0.total = number(reader)?,
            _ => reader.skip()?,
        }
        Ok(())
    }
}
