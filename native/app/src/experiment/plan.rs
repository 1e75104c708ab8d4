//! What is settled before any money is spent.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tooltime_core::analyze::Analysis;
use tooltime_core::coach::Guidance;
use tooltime_core::compare::Tolerances;
use tooltime_core::detect::Catalog;
use tooltime_core::model::trace::Trace;
use tooltime_files::config::saved_trust;
use tooltime_files::formats::Details;
use tooltime_files::scan::{SeenTasks, TaskIdentity};
use ts_rs::TS;

use crate::command::Setup;
use crate::output_file::{OutputFile, PAGE};
use crate::query::{Filter, QueryError, TaskSource};
use crate::reader::Reader;

/// An experiment that is about to begin. The environment's `cwd` is its repository.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct PlanRequest {
    setup: Setup,
    /// Whether the user's history is to be read for Coach Mode's rules.
    reads_history: bool,
    /// This and `html` are only checked, so that a slip in them is not found after the last run.
    fail_on: Option<String>,
    html: Option<PathBuf>,
    /// The files that the page must not overwrite.
    inputs: Vec<PathBuf>,
}

/// What the user's own files say of the repository.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    guidance: Guidance,
    /// What the user has told Pi, if anything.
    is_trusted: Option<bool>,
}

impl PlanRequest {
    pub fn run(&self, catalog: &Catalog) -> Result<Plan, QueryError> {
        self.fail_on.as_deref().map(str::parse::<Tolerances>).transpose().map_err(QueryError::usage)?;
        self.html.as_deref().map(|path| OutputFile::check(PAGE, path, &self.inputs)).transpose()?;
        let mut warnings = Vec::new();
        let mut reader = self.setup.reader(catalog, true, &|_, _| {}, &mut warnings)?;
        let history = if self.reads_history { history(&mut reader) } else { Vec::new() };
        let config = &reader.config;
        Ok(Plan {
            guidance: Guidance::build(
                &Analysis::of_findings(history.iter()),
                &config.selection,
                &config.thresholds,
            ),
            is_trusted: saved_trust(&config.environment),
        })
    }
}

/// The project's newest tasks: those in the store, and those that only Pi's own sessions have.
fn history(reader: &mut Reader<'_>) -> Vec<Trace> {
    let (mut seen, mut traces, max_tasks) =
        (SeenTasks::default(), Vec::new(), reader.config.evidence_limit() as usize);
    let keep_newest = |traces: &mut Vec<Trace>| {
        traces.sort_by_key(|trace| trace.completed_at);
        traces.drain(..traces.len().saturating_sub(max_tasks));
    };
    for source in
        [TaskSource::Store { all_projects: false }, TaskSource::Sessions { all_projects: false, agent: None }]
    {
        // Having no history is no error: the baseline rules then apply.
        let _ = reader.read(&source, &Filter::default(), Details::default(), |task| {
            if !task.between_tasks && seen.insert(TaskIdentity::of(&task)) {
                traces.push(task.trace);
            }
            if traces.len() > 2 * max_tasks {
                keep_newest(&mut traces);
            }
        });
    }
    keep_newest(&mut traces);
    traces
}
