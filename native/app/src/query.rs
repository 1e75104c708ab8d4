//! A question about some tasks: where they come from, which of them count, and what to show of them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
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
    /// Pi's own session files.
    Sessions { all_projects: bool },
    /// The traces that the extension has stored.
    Store { all_projects: bool },
    /// The project's traces as the running extension knows them.
    #[serde(skip)]
    History,
}

/// Which of the tasks count.
#[derive(Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Filter {
    /// Only the tasks that ended since then: a length of time, or a date.
    pub since: Option<String>,
    /// Only the tasks of this session.
    pub session: Option<String>,
}

/// What to make of the tasks.
#[derive(Clone, Deserialize, TS)]
#[serde(tag = "name", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum View {
    Report {
        #[ts(optional)]
        html: Option<PathBuf>,
        /// Whether the page may hold commands, paths and prompts.
        #[ts(optional)]
        with_commands: Option<bool>,
    },
    /// The report in the fixed words that a model may see.
    Analyze,
    Findings {
        #[ts(optional)]
        limit: Option<usize>,
    },
    Last,
    Prompt,
    Detectors {
        #[ts(optional)]
        code: Option<String>,
    },
    Diff {
        from: String,
        to: String,
    },
    /// The tasks of the first path against those of the second.
    Compare {
        #[ts(optional)]
        html: Option<PathBuf>,
    },
    /// The tasks that were coached against those that were not.
    CompareModes,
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
