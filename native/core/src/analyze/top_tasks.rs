//! The tasks that took most, one by one.

use std::cmp::Reverse;

use serde::Serialize;

use super::{TaskFigures, Totals};
use crate::model::names::{CaseId, Id, ModelName};
use crate::model::task::Task;
use crate::model::time::Moment;
use crate::model::trace::WallTimes;
use crate::model::usage::Usd;
use crate::model::vocabulary::{Outcome, vocabulary};

vocabulary! {
    /// What tasks are ranked by. `time` is active time.
    TaskOrder { Time = "time", Cost = "cost", Avoidable = "avoidable" }
}

/// What is kept of a task that may be listed.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskRow {
    pub task_id: Id,
    pub session_id: Id,
    pub started_at: Moment,
    pub outcome: Outcome,
    #[serde(flatten)]
    pub figures: TaskFigures,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn_count: Option<u64>,
    pub call_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelName>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub subagent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_id: Option<CaseId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    #[serde(skip)]
    pub totals: Totals,
    /// A subagent beside its parent adds none of these to the totals.
    #[serde(skip)]
    pub own_wall: WallTimes,
}

/// The first of any number of tasks, in one order.
pub struct TopTasks {
    pub order: TaskOrder,
    limit: usize,
    /// Up to twice the limit, until [`Self::rank`] has been called.
    rows: Vec<TaskRow>,
    pub all: Totals,
    /// The part of their cost that comes from the price list.
    pub list_priced: Usd,
}

impl TopTasks {
    pub fn new(order: TaskOrder, limit: usize) -> Self {
        Self { order, limit, rows: Vec::new(), all: Totals::default(), list_priced: Usd::default() }
    }

    pub fn add(&mut self, task: &Task) {
        let (Task { trace, text, .. }, totals) = (task, Totals::of(task));
        self.all.add(task);
        self.list_priced += task.list_priced;
        if task.between_tasks {
            return;
        }
        self.rows.push(TaskRow {
            task_id: trace.task_id.clone(),
            session_id: trace.session_id.clone(),
            started_at: trace.started_at,
            outcome: trace.outcome,
            figures: TaskFigures::of(&totals),
            turn_count: trace.turn_count,
            call_count: trace.call_count(),
            model: trace.main_model().cloned(),
            subagent: trace.subagent,
            project: text.project.as_deref().map(str::to_owned),
            prompt: text.prompt.as_deref().map(str::to_owned),
            case_id: trace.case_id.clone(),
            score: trace.score,
            totals,
            own_wall: trace.wall(),
        });
        if self.rows.len() / 2 > self.limit {
            self.rank();
        }
    }

    /// Sorts the tasks, and keeps those within the limit. Call it after the last one.
    pub fn rank(&mut self) {
        self.rows.sort_by_cached_key(|TaskRow { totals, started_at, .. }| {
            let active_ms = totals.wall().active_ms();
            let amount = match self.order {
                TaskOrder::Time => active_ms,
                TaskOrder::Cost => totals.cost().unwrap_or_default().billionths(),
                TaskOrder::Avoidable => totals.avoidable_ms(),
            };
            (Reverse((amount, active_ms)), *started_at)
        });
        self.rows.truncate(self.limit);
    }

    pub fn rows(&self) -> &[TaskRow] {
        &self.rows
    }

    /// The names of the fields of a row.
    pub fn headings() -> Vec<&'static str> {
        let (first, last) = (
            ["taskId", "sessionId", "startedAt", "outcome"],
            ["turnCount", "callCount", "model", "subagent", "project", "prompt", "caseId", "score"],
        );
        [&first[..], TaskFigures::HEADINGS, &last].concat()
    }
}
