//! Limits that each task has to stay within, for a gate in CI.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::json::whole;
use crate::model::task::Task;
use crate::model::trace::Trace;
use crate::model::usage::Usd;
use crate::model::vocabulary::{Outcome, vocabulary};

vocabulary! {
    /// A figure of a task that a budget can limit.
    BudgetName {
        ActiveTime = "activeMs",
        TaskTime = "taskWallMs",
        ModelTime = "modelWallMs",
        ToolTime = "toolWallMs",
        AvoidableTime = "avoidableMs",
        Turns = "turnCount",
        Calls = "callCount",
        Failures = "failureCount",
        Cost = "costUsd",
        /// All the input, cached or not. The part that isn't cached is next to nothing at some providers.
        InputTokens = "inputTokens",
        OutputTokens = "outputTokens",
        /// The one limit from below.
        MinScore = "minScore",
    }
}

impl BudgetName {
    /// The task's own figure, unless it was recorded without one.
    fn of(self, trace: &Trace) -> Option<f64> {
        let count = match self {
            Self::ActiveTime => trace.wall().active_ms(),
            Self::TaskTime => trace.task_wall_ms,
            Self::ModelTime => trace.model_wall_ms?,
            Self::ToolTime => trace.tool_wall_ms,
            Self::AvoidableTime => trace.avoidable_ms(),
            Self::Turns => trace.turn_count?,
            Self::Calls => trace.call_count(),
            Self::Failures => trace.failure_count(),
            Self::Cost => return trace.cost().map(Usd::dollars),
            Self::InputTokens => Some(trace.usage?.context_tokens()).filter(|&tokens| tokens > 0)?,
            Self::OutputTokens => trace.usage?.output_tokens?,
            Self::MinScore => return trace.score,
        };
        Some(count as f64)
    }
}

/// The most that any one task may take.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Budget(BTreeMap<BudgetName, f64>);

/// A limit that a task is not shown to have kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct Breach {
    /// Without a name, it is the task's ending in an error, which no budget allows.
    #[serde(serialize_with = "name_or_error")]
    #[ts(type = r#"BudgetName | "error""#)]
    pub name: Option<BudgetName>,
    #[serde(serialize_with = "without_needless_fraction")]
    #[ts(type = "number")]
    pub limit: f64,
    /// Null if the figure is unknown.
    #[serde(serialize_with = "without_needless_fraction")]
    #[ts(type = "number | null")]
    pub actual: Option<f64>,
}

/// Why some limits make no budget.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BudgetError {
    #[error("A budget has no limit named {0:?}. Use one of {names}.", names = BudgetName::WORDS.join(", "))]
    UnknownName(String),
    #[error("The limit for {0} must be a plain number{range}.", range = if *.0 == BudgetName::MinScore { "" } else { ", 0 or more" })]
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
        let limit =
            limit.filter(|limit| limit.is_finite() && (*limit >= 0.0 || name == BudgetName::MinScore));
        let earlier = self.0.insert(name, limit.ok_or(BudgetError::BadLimit(name))?);
        earlier.map_or(Ok(()), |_| Err(BudgetError::Repeated(name)))
    }

    pub fn limits(&self, name: BudgetName) -> bool {
        self.0.contains_key(&name)
    }

    /// A figure at its limit keeps it. What was spent between tasks is no task, and has no limits.
    pub fn check(&self, task: &Task) -> Vec<Breach> {
        if task.between_tasks {
            return Vec::new();
        }
        let error =
            (task.outcome == Outcome::Error).then_some(Breach { name: None, limit: 0.0, actual: Some(1.0) });
        let figures = self.0.iter().filter_map(|(&name, &limit)| {
            let breach = |actual| Some(Breach { name: Some(name), limit, actual });
            match (name, name.of(task)) {
                // A harness scores the parent's work, and not its subagents'.
                (BudgetName::MinScore, None) if task.subagent => None,
                (_, None) => breach(None),
                (BudgetName::MinScore, Some(score)) => breach(Some(score)).filter(|_| score < limit),
                (_, Some(actual)) if actual > limit => breach(Some(actual)),
                // The priced part can show that a cost is over its limit, but not that it is under.
                (BudgetName::Cost, _) if task.whole_cost().is_none() => breach(None),
                _ => None,
            }
        });
        error.into_iter().chain(figures).collect()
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

fn name_or_error<S: Serializer>(name: &Option<BudgetName>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(name.map_or("error", BudgetName::as_str))
}

fn without_needless_fraction<S: Serializer>(
    number: &(impl Copy + Into<Option<f64>>),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let number = (*number).into();
    match number.and_then(whole) {
        Some(integer) => serializer.serialize_u64(integer),
        None => number.serialize(serializer),
    }
}
