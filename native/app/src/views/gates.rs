//! The two gates for CI: a budget for each task, and the metrics of a comparison that may not get worse.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tooltime_core::analyze::budget::{Breach, Budget, BudgetName};
use tooltime_core::compare::{Comparison, Estimate, MIN_UNITS, Metric, Standing, Tolerances};
use tooltime_core::model::count::{count, counted};
use tooltime_core::model::names::{CaseId, Id};
use tooltime_core::model::task::Task;
use tooltime_report::comparison_words as words;
use ts_rs::TS;

use crate::query::QueryError;
use crate::reader::Lack;

const LISTED_BREACHES: usize = 1_000;
const NAMED_TASKS: usize = 10;
const UNPRICED: &str = " A cost needs a price for every token.";
const PASSED_OVER: &str = "Some of the input was passed over, as said above.";
const DETECTOR_FAILED: &str = "is unknown, as a detector failed or was not loaded.";

/// What a gate holds against the tasks, in sentences. It passes only if both lists are empty.
#[derive(Default, Serialize, TS)]
pub struct GateResult {
    breaches: Vec<String>,
    /// Why it could not judge.
    unjudged: Vec<String>,
}

impl GateResult {
    pub fn unjudged(why: String) -> Self {
        let mut result = Self::default();
        result.cannot_judge(&why);
        result
    }

    fn cannot_judge(&mut self, why: &str) {
        self.unjudged.push(format!("The gate could not judge. {why}"));
    }
}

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
    /// Those that are no subagent's, and so can have a score.
    #[serde(skip)]
    top_task_count: u64,
    #[serde(skip)]
    breaching_task_count: u64,
    /// How many tasks lack each figure, and the first that does.
    #[serde(skip)]
    unknown: BTreeMap<BudgetName, (u64, String)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskBreach {
    task_id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    case_id: Option<CaseId>,
    #[serde(flatten)]
    breach: Breach,
}

impl TaskBreach {
    fn task(&self) -> String {
        self.case_id
            .as_ref()
            .map_or_else(|| self.task_id.to_string(), |case| format!("{} ({case})", self.task_id))
    }

    fn sentence(&self) -> String {
        let (task, limit, actual) = (self.task(), self.breach.limit, self.breach.actual.unwrap_or_default());
        match self.breach.name {
            None => format!("Task {task} ended in an error."),
            Some(BudgetName::MinScore) => {
                format!("Task {task}: score is {actual}, under the limit of {limit}.")
            }
            Some(name) => format!("Task {task}: {name} is {actual}, over the limit of {limit}."),
        }
    }
}

impl BudgetGate {
    pub fn new(text: &str) -> Result<Self, QueryError> {
        Ok(Self {
            budget: text.parse().map_err(QueryError::usage)?,
            breach_count: 0,
            breaches: Vec::new(),
            task_count: 0,
            top_task_count: 0,
            breaching_task_count: 0,
            unknown: BTreeMap::new(),
        })
    }

    pub fn add(&mut self, task: &Task) {
        self.task_count += task.count();
        self.top_task_count += task.count() * u64::from(!task.subagent);
        let earlier_count = self.breach_count;
        for breach in self.budget.check(task) {
            let found = TaskBreach { task_id: task.task_id.clone(), case_id: task.case_id.clone(), breach };
            if let Breach { name: Some(name), actual: None, .. } = breach {
                self.unknown.entry(name).or_insert_with(|| (0, found.task())).0 += 1;
                continue;
            }
            self.breach_count += 1;
            self.breaches.extend((self.breaches.len() < LISTED_BREACHES).then_some(found));
        }
        self.breaching_task_count += u64::from(self.breach_count > earlier_count);
    }

    pub fn result(&self, lacks: &BTreeSet<Lack>) -> GateResult {
        let (mut result, all) = (GateResult::default(), counted(self.task_count, "task"));
        if lacks.contains(&Lack::Input) {
            result.cannot_judge(PASSED_OVER);
        }
        if self.task_count == 0 {
            result.cannot_judge("No task was held against the budget.");
        } else if self.top_task_count == 0 && self.budget.limits(BudgetName::MinScore) {
            result.cannot_judge("All the tasks are subagents', which have no score.");
        }
        if lacks.contains(&Lack::Findings) && self.budget.limits(BudgetName::AvoidableTime) {
            result.cannot_judge(&format!("{} {DETECTOR_FAILED}", BudgetName::AvoidableTime));
        }
        for (&name, (tasks, first)) in &self.unknown {
            let figure = if name == BudgetName::MinScore { "score" } else { name.as_str() };
            let cause = if name == BudgetName::Cost { UNPRICED } else { "" };
            result.cannot_judge(&format!(
                "{figure} is unknown for {} of {all}, such as {first}.{cause}",
                count(*tasks)
            ));
        }

        result.breaches = self.breaches.iter().take(NAMED_TASKS).map(TaskBreach::sentence).collect();
        let more =
            if self.breach_count > NAMED_TASKS as u64 { " --json lists more of the breaches." } else { "" };
        let over = count(self.breaching_task_count);
        result
            .breaches
            .extend((self.breach_count > 0).then(|| format!("Over the budget: {over} of {all}.{more}")));
        result
    }
}

/// The metrics in which the candidate may not be worse.
pub struct VerdictGate(Tolerances);

impl VerdictGate {
    pub fn new(text: &str) -> Result<Self, QueryError> {
        text.parse().map(Self).map_err(QueryError::usage)
    }

    pub fn result(
        &self,
        comparison: &Comparison,
        lacks: &BTreeSet<Lack>,
        warnings: &mut Vec<String>,
    ) -> GateResult {
        let mut result = GateResult::default();
        if lacks.contains(&Lack::Input) {
            result.cannot_judge(PASSED_OVER);
        }
        if !comparison.overall.has_both_sides() {
            result.cannot_judge("One side has no tasks.");
            return result;
        }
        if let missing @ [_, ..] = &comparison.missing_cases[..] {
            let (cases, named) =
                (counted(missing.len() as u64, "case"), &missing[..missing.len().min(NAMED_TASKS)]);
            let more = if missing.len() > NAMED_TASKS { ", and more" } else { "" };
            result.cannot_judge(&format!(
                "The candidate lacks {cases} of the baseline: {}{more}.",
                named.join(", ")
            ));
        }
        for (metric, standing) in self.0.judge(comparison) {
            match standing {
                // Findings that the baseline has lost could make the candidate look worse, too.
                _ if metric.rests_on_findings() && lacks.contains(&Lack::Findings) => {
                    result.cannot_judge(&format!("{metric} {DETECTOR_FAILED}"))
                }
                Standing::Passed { is_tested: true } => {}
                Standing::Passed { is_tested: false } => warnings.push(format!(
                    "{metric} passed on its mean alone. A verdict takes {MIN_UNITS} pairs, or sessions a side."
                )),
                Standing::Worse { estimate, percent, tolerance } => result.breaches.push(format!(
                    "{metric} got worse: {}, where {tolerance}% is tolerated. The 95% interval is {}.",
                    change(metric, &estimate, percent),
                    words::range(metric, estimate.interval)
                )),
                Standing::Doubtful { estimate, percent } => result.cannot_judge(&format!(
                    "{metric} looks worse, {}, but has no verdict. Run more cases.",
                    change(metric, &estimate, percent)
                )),
                Standing::Unknown => result.cannot_judge(&format!(
                    "{metric} {}",
                    match metric {
                        _ if metric.rests_on_findings() => "was not measured alike on both sides.".into(),
                        Metric::Cost => format!("is unknown for some tasks.{UNPRICED}"),
                        _ => "is unknown for some tasks.".to_owned(),
                    }
                )),
            }
        }
        result
    }
}

fn change(metric: Metric, estimate: &Estimate, percent: f64) -> String {
    let share = if percent.is_finite() { format!("{percent:.1}%") } else { "from none".to_owned() };
    format!("{} per task ({share})", words::change(metric, estimate.difference))
}
