//! The two gates for CI: a budget for each task, and the metrics of a comparison that may not get worse.

use std::collections::BTreeMap;

use serde::Serialize;
use tooltime_core::analyze::budget::{Breach, Budget, BudgetName};
use tooltime_core::compare::{Comparison, MIN_UNITS, Metric};
use tooltime_core::model::count::{count, counted};
use tooltime_core::model::names::Id;
use tooltime_core::model::trace::Trace;
use tooltime_report::comparison_words as words;

use crate::query::QueryError;

const LISTED_BREACHES: usize = 1_000;
const NAMED_BREACHES: usize = 10;

/// A budget, and how the tasks so far have fared against it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BudgetGate {
    breach_count: u64,
    /// The first of them.
    breaches: Vec<TaskBreach>,
    #[serde(skip)]
    budget: Budget,
    #[serde(skip)]
    task_count: u64,
    #[serde(skip)]
    breaching_task_count: u64,
    /// How many tasks were recorded without each figure.
    #[serde(skip)]
    unchecked: BTreeMap<BudgetName, u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskBreach {
    task_id: Id,
    #[serde(flatten)]
    breach: Breach,
}

impl BudgetGate {
    pub fn new(text: &str) -> Result<Self, QueryError> {
        Ok(Self {
            budget: text.parse().map_err(QueryError::usage)?,
            breach_count: 0,
            breaches: Vec::new(),
            task_count: 0,
            breaching_task_count: 0,
            unchecked: BTreeMap::new(),
        })
    }

    pub fn add(&mut self, trace: &Trace) {
        if trace.between_tasks {
            return;
        }
        let breaches = self.budget.check(trace);
        self.task_count += 1;
        self.breaching_task_count += u64::from(!breaches.is_empty());
        self.breach_count += breaches.len() as u64;
        let listed = breaches.into_iter().take(LISTED_BREACHES - self.breaches.len());
        self.breaches.extend(listed.map(|breach| TaskBreach { task_id: trace.task_id.clone(), breach }));
        for name in self.budget.names().filter(|name| name.of(trace).is_none()) {
            *self.unchecked.entry(name).or_default() += 1;
        }
    }

    /// Where the gate could not have failed.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unchecked = self.unchecked.iter().map(|(name, &tasks)| {
            format!(
                "{name} is not recorded for {} of {}, so its limit can't apply there.",
                count(tasks),
                counted(self.task_count, "task")
            )
        });
        unchecked.chain((self.task_count == 0).then(|| "No task was held against the budget.".to_owned()))
    }

    pub fn failures(&self) -> Vec<String> {
        let named = self.breaches.iter().take(NAMED_BREACHES).map(|TaskBreach { task_id, breach }| {
            format!(
                "Task {task_id}: {} is {}, over the limit of {}.",
                breach.name, breach.actual, breach.limit
            )
        });
        let (over, all) = (count(self.breaching_task_count), counted(self.task_count, "task"));
        let more = if self.breach_count > NAMED_BREACHES as u64 {
            " --json lists more of the breaches."
        } else {
            ""
        };
        named
            .chain((self.breach_count > 0).then(|| format!("Over the budget: {over} of {all}.{more}")))
            .collect()
    }
}

/// The metrics in which the candidate may not be worse.
pub struct VerdictGate(Vec<Metric>);

impl VerdictGate {
    pub fn new(names: Option<&str>) -> Result<Self, QueryError> {
        let parse = |name: &str| {
            Metric::parse(name.trim()).ok_or_else(|| {
                QueryError::Usage(format!(
                    "There is no metric named {name:?}. Use one of {}.",
                    Metric::WORDS.join(", ")
                ))
            })
        };
        Ok(Self(names.into_iter().flat_map(|names| names.split(',')).map(parse).collect::<Result<_, _>>()?))
    }

    /// Where the gate could not have failed.
    pub fn warnings(&self, comparison: &Comparison) -> impl Iterator<Item = String> {
        let is_untested =
            |metric: &&Metric| !comparison.overall.metrics.get(metric).is_some_and(|it| it.is_tested);
        (self.0.iter().filter(is_untested)).map(|metric| {
            format!("These cohorts allow no verdict on {metric}, so --fail-on can't apply to it. A verdict takes at least {MIN_UNITS} tasks or sessions a side that record it.")
        })
    }

    pub fn failures(&self, comparison: &Comparison) -> Vec<String> {
        let estimates = comparison.overall.metrics.iter().filter(|(metric, _)| self.0.contains(metric));
        let worse = estimates.filter(|(metric, estimate)| estimate.verdict == metric.worse());
        worse
            .map(|(&metric, estimate)| {
                let (change, range) =
                    (words::change(metric, estimate.difference), words::range(metric, estimate.interval));
                format!("{metric} got worse: {change} per task (95% interval {range}).")
            })
            .collect()
    }
}
