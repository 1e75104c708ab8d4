//! Pi's form of a response's usage and stop reason, which its events and its session files share.

use serde::Deserialize;
use ts_rs::TS;

use super::TimedTurn;
use crate::json::whole;
use crate::model::ledger::{Costs, LedgerRow};
use crate::model::names::ModelName;
use crate::model::usage::{Usage, Usd};
use crate::model::vocabulary::{Purpose, StopReason};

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
    /// The part of the writes that is kept for an hour.
    pub cache_write1h: Option<f64>,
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
    pub output: Option<f64>,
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

    /// Makes this the usage of a turn.
    pub fn add_to(&self, turn: &mut TimedTurn) {
        let cost = self.cost.unwrap_or_default();
        let parts =
            [cost.input, cost.cache_write, cost.cache_read, cost.output].map(|part| part.unwrap_or(0.0));
        turn.usage = Some(self.usage());
        turn.costs = turn.cost().and_then(|total| Costs::divide(total, parts));
        turn.long_write_tokens = self.long_write_tokens();
    }

    /// As what was used outside any turn.
    pub fn as_row(&self, purpose: Purpose, model: Option<ModelName>) -> LedgerRow {
        LedgerRow {
            long_write_tokens: self.long_write_tokens(),
            ..LedgerRow::outside_turns(purpose, model, self.usage())
        }
    }

    fn long_write_tokens(&self) -> u64 {
        self.cache_write1h.and_then(whole).unwrap_or(0)
    }
}

/// The model that answered. The one that was asked for may be a router's alias.
pub fn pi_model(answered: Option<&str>, asked_for: Option<&str>) -> Option<ModelName> {
    answered.into_iter().chain(asked_for).find_map(ModelName::of)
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
