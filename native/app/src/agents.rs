//! Whose logs are read when the user names no files.

use std::ops::ControlFlow::Break;
use std::path::PathBuf;

use tooltime_core::detect::Selection;
use tooltime_files::config::Environment;
use tooltime_files::formats::{LOG_FORMATS, LogFormat, ReplayOptions};
use tooltime_files::scan::{ProjectFilter, Scan};
use tooltime_report::format::listed;

use crate::query::QueryError;

/// The word that stands for every agent.
const ALL: &str = "all";

/// One agent, or all of them.
#[derive(Clone, Copy)]
pub struct AgentChoice(&'static [&'static LogFormat]);

/// What `--agent` takes.
pub fn agent_words() -> Vec<&'static str> {
    LOG_FORMATS.iter().map(|format| format.agent.id).chain([ALL]).collect()
}

impl AgentChoice {
    /// Without a word it is the first agent, Pi.
    pub fn new(word: Option<&str>) -> Result<Self, QueryError> {
        let mut each =
            LOG_FORMATS.chunks(1).filter(|format| word.is_none_or(|word| format[0].agent.id == word));
        let formats = if word == Some(ALL) { Some(LOG_FORMATS) } else { each.next() };
        formats
            .map(Self)
            .ok_or_else(|| QueryError::Usage(format!("--agent must be one of {}.", agent_words().join(", "))))
    }

    /// Where its logs would be. The folders need not exist.
    pub fn folders(self, environment: &Environment, warnings: &mut Vec<String>) -> Vec<PathBuf> {
        self.0.iter().flat_map(|format| (format.folders)(environment, warnings)).collect()
    }

    /// Its sessions in a few words.
    pub fn describe(self, all_projects: bool) -> String {
        let names: Vec<_> = self.0.iter().map(|format| format.agent.name).collect();
        format!("{} {} sessions", if all_projects { "all" } else { "this project's" }, listed(&names))
    }
}

pub fn project_filter(environment: &Environment, all_projects: bool) -> Option<ProjectFilter> {
    (!all_projects).then(|| ProjectFilter::FolderOrBelow(environment.cwd.clone()))
}

/// For someone who has no Pi sessions: the other agents that do have some, and how to read those.
pub fn suggest_others(environment: &Environment, all_projects: bool, known: &Selection) -> Option<String> {
    let has_tasks = |format: &&&LogFormat| {
        let scan = Scan {
            paths: (format.folders)(environment, &mut Vec::new()),
            project: project_filter(environment, all_projects),
            since: None,
            replay: ReplayOptions::default(),
            known: known.clone(),
        };
        scan.run(&|_, _| {}, |_| Break(())).has_tasks
    };
    let others: Vec<_> = LOG_FORMATS[1..].iter().filter(has_tasks).map(|format| format.agent).collect();
    let word = if others.len() > 1 { ALL } else { others.first()?.id };
    let names: Vec<_> = others.iter().map(|agent| agent.name).collect();
    Some(format!("There are {} sessions: add --agent {word}.", listed(&names)))
}
