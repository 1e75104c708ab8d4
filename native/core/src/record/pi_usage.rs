//! Pi's form of a response's usage and stop reason, which its events and its session files share.

use serde::Deserialize;
use ts_rs::TS;

use super::InputCosts;
use crate::model::time::whole;
use crate::model::usage::{Usage, Usd};
use crate::model::vocabulary::StopReason;

/// Token counts and costs, as Pi reports them.
#[derive(Clone, Copy, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct PiUsage {
    pub input: Option<f64>,
    pub output: Option<f64>,
    pub reasoning: Option<f64>,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub cost: Option<PiCost>,
}

/// Costs in dollars, as Pi reports them.
#[derive(Clone, Copy, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct PiCost {
    pub input: Option<f64>,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub total: Option<f64>,
}

impl PiUsage {
    pub fn usage(&self) -> Usage {
        Usage {
            input_tokens: self.input.and_then(whole),
            output_tokens: self.output.and_then(whole),
            reasoning_tokens: self.reasoning.and_then(whole),
            cache_read_tokens: self.cache_read.and_then(whole),
            cache_write_tokens: self.cache_write.and_then(whole),
            cost: self.cost.and_then(|cost| Usd::from_dollars(cost.total?)),
        }
    }

    pub fn input_costs(&self) -> InputCosts {
        let cost = self.cost.unwrap_or_default();
        let [input, cache_write, cache_read] =
            [cost.input, cost.cache_write, cost.cache_read].map(|part| part.unwrap_or(0.0));
        InputCosts { uncached: input + cache_write, cache_read }
    }
}

/// Before 1.5.1, Pi reported Escape as an error with this message.
pub fn pi_stop_reason(stop_reason: Option<&str>, error_message: Option<&str>) -> StopReason {
    match (stop_reason, error_message) {
        (Some("aborted"), _) | (Some("error"), Some("This operation was aborted")) => StopReason::Aborted,
        (Some("error"), _) => StopReason::Error,
        (Some("toolUse"), _) => StopReason::ToolUse,
        (Some("length"), _) => StopReason::Length,
        _ => StopReason::Stop,
    }
}
