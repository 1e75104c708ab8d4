//! A question about some tasks: where they come from, which of them count, and what to show of them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tooltime_core::analyze::groups::Grouping;
use tooltime_core::analyze::top_tasks::TaskOrder;
use ts_rs::TS;

/// One question, whether it was asked on the command line or inside Pi.
#[derive(Clone, Deserialize, TS)]
pub struct Query {
    pub source: TaskSource,
    pub filter: Filter,
    pub view: View,
}

/// Where the tasks come from.
#[derive(Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum TaskSource {
    /// Files, folders, or `-` for standard input.
    Paths { paths: Vec<PathBuf> },
    /// An agent's own session files. Unless another is named, they are Pi's.
    Sessions {
        all_projects: bool,
        #[ts(optional)]
        agent: Option<String>,
    },
    /// The traces that the extension has stored.
    Store { all_projects: bool },
    /// The project's traces as the running extension knows them.
    #[serde(skip)]
    History,
    /// All that Pi's logs and the store have of this project. The running session's folder may lie anywhere.
    #[serde(skip)]
    LogsAndStore { session_dir: PathBuf },
}

impl TaskSource {
    /// The same source for every project, if this one is for a single project.
    pub(crate) fn widened(&self) -> Option<Self> {
        let mut wider = self.clone();
        match &mut wider {
            Self::Sessions { all_projects, .. } | Self::Store { all_projects } if !*all_projects => {
                *all_projects = true
            }
            _ => return None,
        }
        Some(wider)
    }
}

/// Which of the tasks count.
#[derive(Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Filter {
    /// Only the tasks that ended since then: `today`, `yesterday`, a length of time, or a date.
    pub since: Option<String>,
    /// Only the tasks that ended before then. A day is included.
    pub until: Option<String>,
    /// Only the tasks of the projects that have this in their path.
    pub project: Option<String>,
    /// Only the tasks of the sessions whose ids begin with this.
    pub session: Option<String>,
    /// Only the tasks whose model, the one that took longest, has this in its name.
    pub model: Option<String>,
}

/// What to make of the tasks.
#[derive(Clone, Deserialize, TS)]
#[serde(tag = "name", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum View {
    Report(ReportOptions),
    /// The advice of the report, in full.
    Advice,
    /// Today's time and spend, and the best advice that all the tasks give.
    Today,
    /// The report in the fixed words that a model may see.
    Analyze,
    Findings {
        #[ts(optional)]
        limit: Option<usize>,
        #[ts(optional)]
        code: Option<String>,
    },
    /// The findings held against a file of labels.
    Score {
        labels: PathBuf,
    },
    Tasks {
        #[ts(optional)]
        sort: Option<TaskOrder>,
        #[ts(optional)]
        limit: Option<usize>,
    },
    Show {
        /// `last`, or the start of a task's id.
        task: String,
        /// The most steps that get a row of their own.
        #[ts(optional)]
        limit: Option<usize>,
        #[ts(optional)]
        perfetto: Option<PathBuf>,
    },

    Prompt,
    Detectors {
        #[ts(optional)]
        code: Option<String>,
    },
    Diff {
        from: String,
        to: String,
    },
    Compare(CompareOptions),
    /// The tasks that were coached against those that were not.
    CompareModes,
}

impl View {
    pub(crate) fn has_gate(&self) -> bool {
        matches!(
            self,
            Self::Report(ReportOptions { budget: Some(_), .. })
                | Self::Compare(CompareOptions { fail_on: Some(_), .. })
        )
    }
}

/// What is asked of a report.
#[derive(Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ReportOptions {
    pub by: Option<Grouping>,
    /// How many of those groups the text shows.
    pub limit: Option<usize>,
    /// Limits for each task, as `NAME=LIMIT` with commas between them.
    pub budget: Option<String>,
    pub html: Option<PathBuf>,
    /// Whether the page may hold commands, paths and prompts.
    pub with_commands: Option<bool>,
}

/// What is asked of a comparison.
#[derive(Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct CompareOptions {
    /// The tasks that ended before this time are the baseline. Without it, the first of two paths is.
    pub split: Option<String>,
    /// The metrics in which the candidate may not be worse, as `METRIC` or `METRIC=PERCENT` with commas between them.
    pub fail_on: Option<String>,
    /// What to call the cohorts of two paths.
    pub names: Option<[String; 2]>,
    pub html: Option<PathBuf>,
    /// Whether the page may hold commands, paths and prompts.
    pub with_commands: Option<bool>,
}

/// Why a query has no output.
#[derive(Debug, Serialize, TS)]
#[serde(tag = "kind", content = "message", rename_all = "camelCase")]
pub enum QueryError {
    /// The query itself is wrong.
    Usage(String),
    NoTasks(String),
}

impl QueryError {
    pub(crate) fn usage(reason: impl ToString) -> Self {
        Self::Usage(reason.to_string())
    }

    pub fn into_message(self) -> String {
        let (Self::Usage(message) | Self::NoTasks(message)) = self;
        message
    }
}
