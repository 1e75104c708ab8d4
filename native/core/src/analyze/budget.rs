//! Limits that each task has to stay within, for a gate in CI.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::json::whole;
use crate::model::trace::Trace;
use crate::model::usage::Usd;
use crate::model::vocabulary::vocabulary;

vocabulary! {
    /// A figure of a task that a budget can limit.
    BudgetName {
        TaskTime = "taskWallMs",
        ModelTime = "modelWallMs",
        ToolTime = "toolWallMs",
        AvoidableTime = "avoidableMs",
        Turns = "turnCount",
        Calls = "callCount",
        Failures = "failureCount",
        Cost = "costUsd",
    }
}

impl BudgetName {
    /// The task's own figure, unless it was recorded without one.
    pub fn of(self, trace: &Trace) -> Option<f64> {
        let count = match self {
            Self::TaskTime => trace.task_wall_ms,
            Self::ModelTime => trace.model_wall_ms?,
            Self::ToolTime => trace.tool_wall_ms,
            Self::AvoidableTime => trace.avoidable_ms(),
            Self::Turns => trace.turn_count?,
            Self::Calls => trace.call_count(),
            Self::Failures => trace.failure_count(),
            Self::Cost => return trace.cost().map(Usd::dollars),
        };
        Some(count as f64)
    }
}

/// The most that any one task may take.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Budget(BTreeMap<BudgetName, f64>);

/// A figure of a task that is above its limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct Breach {
    pub name: BudgetName,
    #[serde(serialize_with = "without_needless_fraction")]
    #[ts(type = "number")]
    pub limit: f64,
    #[serde(serialize_with = "without_needless_fraction")]
    #[ts(type = "number")]
    pub actual: f64,
}

/// Why some limits make no budget.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BudgetError {
    #[error("A budget has no limit named {0:?}. Use one of {names}.", names = BudgetName::WORDS.join(", "))]
    UnknownName(String),
    #[error("The limit for {0} must be a plain number, 0 or more.")]
    BadLimit(BudgetName),
    #[error("The budget limits {0} twice.")]
    Repeated(BudgetName),
    #[error("A budget is written as NAME=LIMIT,NAME=LIMIT, such as avoidableMs=5000,costUsd=0.5.")]
    Malformed,
}

impl Budget {
    /// From an object such as `{"avoidableMs": 5000, "costUsd": 0.5}`.
    pub fn new(limits: &Map<String, Value>) -> Result<Self, BudgetError> {
        let mut budget = Self::default();
        limits.iter().try_for_each(|(name, limit)| budget.set(name, limit.as_f64()))?;
        Ok(budget)
    }

    fn set(&mut self, name: &str, limit: Option<f64>) -> Result<(), BudgetError> {
        let name = BudgetName::parse(name).ok_or_else(|| BudgetError::UnknownName(name.to_owned()))?;
        let limit = limit.filter(|limit| limit.is_finite() && *limit >= 0.0);
        let earlier = self.0.insert(name, limit.ok_or(BudgetError::BadLimit(name))?);
        earlier.map_or(Ok(()), |_| Err(BudgetError::Repeated(name)))
    }

    /// The figures that it limits.
    pub fn names(&self) -> impl Iterator<Item = BudgetName> {
        self.0.keys().copied()
    }

    /// A figure at its limit is no breach, nor is one that the task was recorded without.
    pub fn check(&self, trace: &Trace) -> Vec<Breach> {
        let figures =
            self.0.iter().filter_map(|(&name, &limit)| Some(Breach { name, limit, actual: name.of(trace)? }));
        figures.filter(|figure| figure.actual > figure.limit).collect()
    }
}

/// From text such as `avoidableMs=5000,costUsd=0.5`.
impl FromStr for Budget {
    type Err = BudgetError;

    fn from_str(text: &str) -> Result<Self, BudgetError> {
        let mut budget = Self::default();
        for pair in text.split(',') {
            let (name, limit) = pair.split_once('=').ok_or(BudgetError::Malformed)?;
            budget.set(name.trim(), limit.trim().parse().ok())?;
        }
        Ok(budget)
    }
}

fn without_needless_fraction<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match whole(*number) {
        Some(integer) => serializer.serialize_u64(integer),
        None => serializer.serialize_f64(*number),
    }
}
