//! Carries out a query. Each view reads the tasks once, and keeps only what it is going to show.

mod coaching;
mod compare;
mod detectors;
mod findings;
mod gates;
mod groups;
mod prompt;
mod report;
mod score;
mod task;
mod tasks;

use std::path::PathBuf;

use serde::Serialize;
use tooltime_report::Document;

use crate::query::{Query, QueryError, TaskSource, View};
use crate::reader::Reader;

pub use gates::GateResult;

/// One result, for people and for programs.
pub struct Output {
    pub document: Document,
    pub json: String,
    /// Only a view that is one table has this. `tooltime_report::csv` writes it.
    pub csv: Option<String>,
    pub gate: GateResult,
}

impl Output {
    fn new(document: Document, json: &impl Serialize) -> Self {
        let json = serde_json::to_string_pretty(json).expect("our results are plain data");
        Self { document, json, csv: None, gate: GateResult::default() }
    }
}

pub fn show(query: &Query, reader: &mut Reader<'_>) -> Result<Output, QueryError> {
    let mut output = show_view(query, reader)?;
    // A program may never see the warnings. Every object gets the same first key, whichever view wrote it.
    if let (Some(fields), [_, ..]) = (output.json.strip_prefix("{\n"), &reader.passed_over[..]) {
        output.json = format!("{{\n  \"passedOver\": {},\n{fields}", serde_json::json!(reader.passed_over));
    }
    Ok(output)
}

fn show_view(query: &Query, reader: &mut Reader<'_>) -> Result<Output, QueryError> {
    match &query.view {
        View::Report(options) => report::for_people(query, reader, options),
        View::Advice => report::advice(query, reader),
        View::Today => report::today(query, reader),
        View::Analyze => report::for_a_model(query, reader),
        View::Findings { limit, code } => findings::show(query, reader, *limit, code.as_deref()),
        View::Score { labels } => score::show(query, reader, labels),
        View::Tasks { sort, limit } => tasks::list(query, reader, *sort, *limit),
        View::Show { task, limit, perfetto } => task::show(query, reader, task, *limit, perfetto.as_deref()),
        View::Prompt => prompt::show(query, reader),
        View::Detectors { code } => detectors::list(reader, code.as_deref()),
        View::Diff { from, to } => detectors::diff(query, reader, from, to),
        View::Compare(options) => compare::show(query, reader, options),
        View::CompareModes => coaching::show(query, reader),
    }
}

/// The files that the user has named, which no output may overwrite.
fn named_paths(query: &Query) -> &[PathBuf] {
    if let TaskSource::Paths { paths } = &query.source { paths } else { &[] }
}
