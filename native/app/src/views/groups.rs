//! What `report --by` divides a report into.

use serde::Serialize;
use tooltime_report::text::commands::{CommandGroups, CommandRow};
use tooltime_report::text::groups::{GroupRow, Grouping, TaskGroups};
use tooltime_report::{Context, Document};

use crate::reader::Task;

const COMMAND_ROWS: usize = 15;
/// A month of days.
const TASK_GROUP_ROWS: usize = 31;

/// Groups of tasks, or of calls.
pub enum Groups {
    Tasks(TaskGroups),
    Commands(CommandGroups),
}

/// All the groups, for programs.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Rows<'a> {
    Tasks(Vec<GroupRow<'a>>),
    Commands(Vec<CommandRow>),
}

impl Groups {
    pub fn new(by: Grouping, context: &Context) -> Self {
        TaskGroups::new(by, context.zone.clone())
            .map_or_else(|| Self::Commands(CommandGroups::default()), Self::Tasks)
    }

    pub fn add(&mut self, Task { trace, text, dropped_calls }: &Task) {
        match self {
            Self::Tasks(groups) => groups.add(trace, text.project.as_deref()),
            Self::Commands(groups) => {
                groups.add(trace, dropped_calls, |sequence| {
                    text.call(sequence).map(|call| (&*call.label, call.group))
                });
            }
        }
    }

    pub fn rows(&self) -> Rows<'_> {
        match self {
            Self::Tasks(groups) => Rows::Tasks(groups.rows()),
            Self::Commands(groups) => Rows::Commands(groups.rows()),
        }
    }

    pub fn csv(&self) -> String {
        match self {
            Self::Tasks(groups) => groups.csv(),
            Self::Commands(groups) => groups.csv(),
        }
    }

    pub fn warning(&self) -> Option<String> {
        if let Self::Commands(groups) = self { groups.warning() } else { None }
    }

    pub fn document(&self, title: &str, limit: Option<usize>) -> Document {
        let mut document = Document::titled(title);
        match self {
            Self::Tasks(groups) => groups.add_to(&mut document, limit.unwrap_or(TASK_GROUP_ROWS)),
            Self::Commands(groups) => groups.add_to(&mut document, limit.unwrap_or(COMMAND_ROWS)),
        }
        document
    }
}
