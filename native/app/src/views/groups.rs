//! What `report --by` divides a report into.

use serde::Serialize;
use tooltime_core::analyze::commands::{CommandGroups, CommandRow};
use tooltime_core::analyze::failures::{FailureGroups, FailureRow};
use tooltime_core::analyze::files::{FileGroups, FileRow};
use tooltime_core::analyze::groups::{GroupRow, Grouping, TaskGroups};
use tooltime_core::analyze::money::{Money, SourceGroup};
use tooltime_core::model::task::Task;
use tooltime_report::{Context, Document, csv, text};

const COMMAND_ROWS: usize = 15;
const FAILURE_ROWS: usize = 10;
const SOURCE_ROWS: usize = 12;
/// A month of days.
const TASK_GROUP_ROWS: usize = 31;

/// Groups of tasks, of calls, or of tokens.
pub enum Groups {
    Tasks(Box<TaskGroups>),
    Commands(CommandGroups),
    Sources(Money),
    Files(FileGroups),
    Failures(FailureGroups),
}

/// All the groups, for programs.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Rows<'a> {
    Tasks(Vec<GroupRow<'a>>),
    Commands(Vec<CommandRow>),
    Sources(Vec<SourceGroup>),
    Files(Vec<&'a FileRow>),
    Failures(Vec<FailureRow>),
}

impl Groups {
    pub fn new(by: Grouping, context: &Context) -> Self {
        match by {
            Grouping::Command => Self::Commands(CommandGroups::default()),
            Grouping::Source => Self::Sources(Money::default()),
            Grouping::Failure => Self::Failures(FailureGroups::default()),
            Grouping::File => Self::Files(FileGroups::default()),
            _ => Self::Tasks(Box::new(TaskGroups::new(by, context.zone.clone()))),
        }
    }

    pub fn add(&mut self, task: &Task) {
        match self {
            Self::Tasks(groups) => groups.add(task),
            Self::Commands(groups) => groups.add(task),
            Self::Sources(money) => money.add(task),
            Self::Files(groups) => groups.add(task),
            Self::Failures(groups) => groups.add(task),
        }
    }

    pub fn rows(&self) -> Rows<'_> {
        match self {
            Self::Tasks(groups) => Rows::Tasks(groups.rows()),
            Self::Commands(groups) => Rows::Commands(groups.rows()),
            Self::Sources(money) => Rows::Sources(money.groups()),
            Self::Failures(groups) => Rows::Failures(groups.rows()),
            Self::Files(groups) => Rows::Files(groups.rows()),
        }
    }

    pub fn csv(&self) -> String {
        match self {
            Self::Tasks(groups) => csv::table(&groups.headings(), groups.rows()),
            Self::Commands(groups) => csv::table(CommandRow::HEADINGS, groups.rows()),
            Self::Sources(money) => csv::table(SourceGroup::HEADINGS, money.groups()),
            Self::Failures(groups) => csv::table(FailureRow::HEADINGS, groups.rows()),
            Self::Files(groups) => csv::table(FileRow::HEADINGS, groups.rows()),
        }
    }

    pub fn warning(&self) -> Option<String> {
        if let Self::Commands(groups) = self { text::commands::warning(groups) } else { None }
    }

    pub fn document(&self, title: &str, limit: Option<usize>) -> Document {
        let mut document = Document::titled(title);
        match self {
            Self::Tasks(groups) => {
                text::groups::add_to(&mut document, groups, limit.unwrap_or(TASK_GROUP_ROWS))
            }
            Self::Commands(groups) => {
                text::commands::add_to(&mut document, groups, limit.unwrap_or(COMMAND_ROWS))
            }
            Self::Sources(money) => text::sources::add_to(&mut document, money, limit.unwrap_or(SOURCE_ROWS)),
            Self::Failures(groups) => {
                text::failures::add_to(&mut document, groups, limit.unwrap_or(FAILURE_ROWS))
            }
            Self::Files(groups) => text::files::add_to(&mut document, groups, limit.unwrap_or(COMMAND_ROWS)),
        }
        document
    }
}
