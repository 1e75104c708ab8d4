//! The tasks that took most, one by one.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;
use tooltime_core::analyze::{Totals, main_model};
use tooltime_core::model::names::{Id, ModelName};
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::{Trace, WallTimes};
use tooltime_core::model::vocabulary::{Outcome, vocabulary};

use super::shorten::{beginning, folder_name};
use crate::Align::{Right, Whole};
use crate::figures::Figures;
use crate::format::{count, counted, day_and_time, duration, money};
use crate::{Cell, Context, Document, Style, csv};

/// What is left of 80 columns beside the indent.
const SUBJECT_WIDTH: usize = 78;
const SHORT_ID: usize = 8;
/// An id up to this length was probably chosen by a person, and is shown whole.
const LONGEST_NAME: usize = 20;

vocabulary! {
    /// What tasks are ranked by. `time` is active time.
    TaskOrder { Time = "time", Cost = "cost", Avoidable = "avoidable" }
}

/// What is kept of a task that may be listed.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskRow {
    task_id: Id,
    session_id: Id,
    started_at: Moment,
    outcome: Outcome,
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn_count: Option<u64>,
    call_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<ModelName>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    subagent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
    #[serde(skip)]
    totals: Totals,
    /// A subagent beside its parent adds none of these to the totals.
    #[serde(skip)]
    own_wall: WallTimes,
}

/// The first of any number of tasks, in one order.
pub struct TopTasks {
    order: TaskOrder,
    limit: usize,
    /// Up to twice the limit, until [`Self::rank`] has been called.
    rows: Vec<TaskRow>,
    pub all: Totals,
}

impl TopTasks {
    pub fn new(order: TaskOrder, limit: usize) -> Self {
        Self { order, limit, rows: Vec::new(), all: Totals::default() }
    }

    pub fn add(&mut self, trace: &Trace, project: Option<&str>, prompt: Option<&str>) {
        let mut totals = Totals::default();
        totals.add(trace);
        self.all.add(trace);
        self.rows.push(TaskRow {
            task_id: trace.task_id.clone(),
            session_id: trace.session_id.clone(),
            started_at: trace.started_at,
            outcome: trace.outcome,
            figures: Figures::of(&totals),
            turn_count: trace.turn_count,
            call_count: trace.call_count(),
            model: main_model(trace).cloned(),
            subagent: trace.subagent,
            project: project.map(str::to_owned),
            prompt: prompt.map(str::to_owned),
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

    pub fn csv(&self) -> String {
        let (first, last) = (
            ["taskId", "sessionId", "startedAt", "outcome"],
            ["turnCount", "callCount", "model", "subagent", "project", "prompt"],
        );
        csv::table(&[&first, Figures::HEADINGS, &last].concat(), &self.rows)
    }

    /// The id of the first task, as the list shows it.
    pub fn first_id(&self) -> Option<&str> {
        self.ids().first().copied()
    }

    fn ids(&self) -> Vec<&str> {
        short_ids(self.rows.iter().map(|row| row.task_id.as_str()))
    }

    pub fn document(&self, scope: Option<&str>, context: &Context) -> Document {
        let all = counted(self.all.task_count, "task");
        let order = ["active time", "cost", "avoidable time"][self.order as usize];
        let title = match self.rows.len() as u64 {
            0 => "No tasks".to_owned(),
            shown if shown == self.all.task_count => format!("{all}, by {order}"),
            shown => format!("The top {} of {all}, by {order}", count(shown)),
        };
        let mut document = Document::titled(scope.map_or(title.clone(), |scope| format!("{title}: {scope}")));
        let ids = self.ids();
        if ids.is_empty() {
            return document;
        }
        if self.order == TaskOrder::Cost && self.all.cost().is_none() {
            document
                .text(Style::Warning, "None of them has a cost in its log, so they are in order of time.");
        }

        // A task's prompt runs under all its columns, so each task is a table, padded to line up with the rest.
        let id_width = ids.iter().map(|id| id.len()).fold("Task".len(), usize::max);
        let is_shown = [true, self.all.model_wall_ms > 0, true, true, self.all.cost().is_some()];
        let add_line = |document: &mut Document, id: Cell, amounts: [String; 5], style, started: Cell| {
            let amounts =
                amounts.into_iter().zip([7, 7, 7, 9, 7]).zip(is_shown).filter(|(_, is_shown)| *is_shown);
            let amounts = amounts.map(|((text, width), _)| Cell::new(style, format!("{text:>width$}")));
            let cells: Vec<_> = [id].into_iter().chain(amounts).chain([started]).collect();
            document.table(&[&[Whole], &[Right; 5][..cells.len() - 2], &[Whole]].concat(), [cells]);
        };
        let heading = |text: &str, width: usize| Cell::new(Style::Strong, format!("{text:width$}"));
        let headings = ["Active", "Model", "Tools", "Avoidable", "Cost"].map(str::to_owned);
        document.gap();
        add_line(
            &mut document,
            heading("Task", id_width),
            headings,
            Style::Strong,
            Cell::new(Style::Strong, "Started"),
        );
        let has_several_projects = self.rows.iter().any(|row| row.project != self.rows[0].project);
        for (row, id) in self.rows.iter().zip(&ids) {
            let started = Cell::plain(day_and_time(row.started_at, &context.zone));
            add_line(
                &mut document,
                Cell::new(Style::Accent, format!("{id:id_width$}")),
                row.amounts(),
                Style::Plain,
                started,
            );
            row.subject(has_several_projects)
                .into_iter()
                .for_each(|text| document.indented(2, Style::Dim, text));
        }
        document.gap();
        if self.rows.iter().any(|row| row.own_wall != row.totals.wall()) {
            document.text(
                Style::Dim,
                "A subagent's time is part of its parent's task, and doesn't rank it here.",
            );
        }
        document
    }
}

impl TaskRow {
    fn amounts(&self) -> [String; 5] {
        let wall = self.own_wall;
        [
            duration(wall.active_ms()),
            self.turn_count.map_or("-".to_owned(), |_| duration(wall.model_ms)),
            duration(wall.tool_ms),
            duration(self.totals.avoidable_ms()),
            self.totals.cost().map_or("-".to_owned(), money),
        ]
    }

    /// What the task was about, and anything unusual about it.
    fn subject(&self, names_project: bool) -> Option<String> {
        let parts = [
            (self.outcome != Outcome::Completed).then(|| self.outcome.as_str()),
            self.subagent.then_some("subagent"),
            self.project.as_deref().filter(|_| names_project).map(folder_name),
            self.prompt.as_deref(),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| beginning(&parts.join(" · "), SUBJECT_WIDTH))
    }
}

/// The ids, cut as short as still tells them apart.
pub fn short_ids<'a>(ids: impl Iterator<Item = &'a str> + Clone) -> Vec<&'a str> {
    let cut = |length: usize| {
        ids.clone().map(move |id| id.get(..length).filter(|_| id.len() > LONGEST_NAME).unwrap_or(id))
    };
    let distinct = |length| cut(length).collect::<BTreeSet<_>>().len();
    let all = distinct(usize::MAX);
    cut((SHORT_ID..).find(|&length| distinct(length) == all).unwrap_or(usize::MAX)).collect()
}
