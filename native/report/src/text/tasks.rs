//! The list of tasks.

use std::collections::BTreeSet;

use tooltime_core::analyze::top_tasks::{TaskOrder, TaskRow, TopTasks};
use tooltime_core::compare::Metric;
use tooltime_core::model::vocabulary::Outcome;

use super::shorten::{beginning, folder_name};
use crate::Align::{Right, Whole};
use crate::comparison_words::amount;
use crate::format::{count, counted, day_and_time, duration, money};
use crate::overview::money::of_list_priced;
use crate::{Cell, Context, Document, Style};

/// What is left of 80 columns beside the indent and the margins that Pi adds.
const SUBJECT_WIDTH: usize = 76;
const SHORT_ID: usize = 8;
/// An id up to this length was probably chosen by a person, and is shown whole.
const LONGEST_NAME: usize = 20;

/// The id of the first task, as the list shows it.
pub fn first_id(top: &TopTasks) -> Option<&str> {
    ids(top).first().copied()
}

fn ids(top: &TopTasks) -> Vec<&str> {
    short_ids(top.rows().iter().map(|row| row.task_id.as_str()))
}

pub fn document(top: &TopTasks, scope: Option<&str>, context: &Context) -> Document {
    let all = counted(top.all.task_count, "task");
    let order = ["active time", "cost", "avoidable time"][top.order as usize];
    let title = match top.rows().len() as u64 {
        0 => "No tasks".to_owned(),
        shown if shown == top.all.task_count => format!("{all}, by {order}"),
        shown => format!("The top {} of {all}, by {order}", count(shown)),
    };
    let mut document = Document::titled(scope.map_or(title.clone(), |scope| format!("{title}: {scope}")));
    let ids = ids(top);
    if ids.is_empty() {
        return document;
    }
    if top.order == TaskOrder::Cost && top.all.cost().is_none() {
        document.text(Style::Warning, "None of them has a cost in its log, so they are in order of time.");
    }

    // A task's prompt runs under all its columns, so each task is a table, padded to line up with the rest.
    let id_width = ids.iter().map(|id| id.len()).fold("Task".len(), usize::max);
    let is_shown = [true, top.all.model_wall_ms > 0, true, true, top.all.cost().is_some()];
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
    let has_several_projects = top.rows().iter().any(|row| row.project != top.rows()[0].project);
    for (row, id) in top.rows().iter().zip(&ids) {
        let started = Cell::plain(day_and_time(row.started_at, &context.zone));
        add_line(
            &mut document,
            Cell::new(Style::Accent, format!("{id:id_width$}")),
            amounts(row),
            Style::Plain,
            started,
        );
        subject(row, has_several_projects)
            .into_iter()
            .for_each(|text| document.indented(2, Style::Dim, text));
    }
    document.gap();
    if top.rows().iter().any(|row| row.own_wall != row.totals.wall()) {
        document
            .text(Style::Dim, "A subagent's time is part of its parent's task, and doesn't rank it here.");
    }
    of_list_priced(top.list_priced).into_iter().for_each(|note| document.text(Style::Dim, note));
    document
}

fn amounts(row: &TaskRow) -> [String; 5] {
    let wall = row.own_wall;
    [
        duration(wall.active_ms()),
        row.turn_count.map_or("-".to_owned(), |_| duration(wall.model_ms)),
        duration(wall.tool_ms),
        duration(row.totals.avoidable_ms()),
        row.totals.cost().map_or("-".to_owned(), money),
    ]
}

/// What the task was about, and anything unusual about it.
fn subject(row: &TaskRow, names_project: bool) -> Option<String> {
    let score = row.score.map(|score| format!("score {}", amount(Metric::Score, score)));
    let parts = [
        score.as_deref(),
        row.case_id.as_deref(),
        (row.outcome != Outcome::Completed).then(|| row.outcome.as_str()),
        row.subagent.then_some("subagent"),
        row.project.as_deref().filter(|_| names_project).map(folder_name),
        row.prompt.as_deref(),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| beginning(&parts.join(" · "), SUBJECT_WIDTH))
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
