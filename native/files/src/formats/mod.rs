//! The formats that tasks are read from. Each agent's log has one reader, in a folder of its own, which
//! replays the log through the engine. Trace files need no replay, and `wire::line` reads them.
//!
//! To read another agent's logs, give its folder a [`LogFormat`], and list that in [`LOG_FORMATS`].

mod backlog;
mod calls;
mod claude_code;
mod codex;
mod content;
mod draft;
mod mixed;
mod pi;
mod replayed;
mod task_id;
mod text;

use std::path::PathBuf;

use tooltime_core::classify::ClassifierSettings;
use tooltime_core::classify::agents::Agent;
use tooltime_core::detect::Selection;
use tooltime_core::json::{self, Fields, Reader};
use tooltime_core::model::time::Moment;
use tooltime_core::prices::PriceList;
use tooltime_core::record::Limits;

use crate::config::{Config, Environment};

pub use mixed::MixedLogs;
pub use replayed::{ParentLog, Relatives, Replayed, TaskKey};

pub use pi::live::{follow_entries, rebuild_session};

/// Every kind of log that can be replayed.
pub static LOG_FORMATS: &[&LogFormat] = &[&pi::FORMAT, &claude_code::FORMAT, &codex::FORMAT];

/// How to know one agent's log, and how to read it.
pub struct LogFormat {
    pub agent: &'static Agent,
    /// Where the agent keeps its logs. The folders need not exist, and the list takes any warning.
    pub folders: fn(&Environment, &mut Vec<String>) -> Vec<PathBuf>,
    /// The types of the rows that it can be recognized by.
    pub own_types: &'static [&'static str],
    /// Whether a line is one that only this kind of log has.
    pub recognizes: fn(&str) -> bool,
    /// It is asked of each line from the one that was recognized, until one gives `message_at`.
    pub start_in: fn(&str) -> LogStart,
    pub reader: fn(&ReplayOptions) -> Box<dyn LogReader + '_>,
}

/// What a file holds.
#[derive(Clone, Copy)]
pub enum Format {
    /// Traces, or Remote Export envelopes.
    Traces,
    Log(&'static LogFormat),
}

impl Format {
    /// The format that a line near the start of a file shows, if it shows one.
    pub fn shown_by(line: &str) -> Option<Self> {
        if json::parse::<SchemaVersion>(line)?.is_there {
            return Some(Self::Traces);
        }
        LOG_FORMATS.iter().find(|format| (format.recognizes)(line)).map(|format| Self::Log(format))
    }
}

/// The key that only traces and envelopes have.
#[derive(Default)]
struct SchemaVersion {
    is_there: bool,
}

impl<'de> Fields<'de> for SchemaVersion {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        self.is_there |= key == "schemaVersion";
        reader.skip()
    }
}

/// What one line near the start of a log tells of that log.
#[derive(Default)]
pub struct LogStart {
    /// The folder that the session began in.
    pub cwd: Option<String>,
    /// When the line's message began. No task of the file begins before its first message.
    pub message_at: Option<Moment>,
}

/// How logs are to be replayed.
#[derive(Clone, Default)]
pub struct ReplayOptions {
    pub limits: Limits,
    pub classifier: ClassifierSettings,
    /// The sets that judge the tasks.
    pub selection: Selection,
    pub prices: PriceList,
    pub details: Details,
}

/// What is wanted of a log's tasks besides their figures. Each costs time or memory.
#[derive(Clone, Copy, Default)]
pub struct Details {
    /// Their prompts, commands and paths.
    pub text: bool,
    /// Real fingerprints, for a trace that will be shown or stored. A quicker hash will do for comparing calls.
    pub fingerprints: bool,
    /// Their timelines, for a caller who is going to judge them itself. The tasks then have no findings.
    pub timelines: bool,
    /// What each result has cost to keep in the context. It is part of their text.
    pub carried: bool,
}

impl Details {
    pub const TEXT: Self = Self { text: true, fingerprints: false, timelines: false, carried: false };
}

impl ReplayOptions {
    pub fn new(config: &Config, details: Details) -> Self {
        let selection = if details.timelines { Selection::default() } else { config.selection.clone() };
        let classifier =
            ClassifierSettings { hides_fingerprints: !details.fingerprints, ..config.classifier.clone() };
        Self { limits: config.limits, classifier, selection, prices: config.prices.clone(), details }
    }
}

/// What a reader made of a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Line {
    Read,
    Damaged,
    /// It has a type that only another agent's log has.
    Foreign,
}

impl LogFormat {
    fn is_foreign(&self, row_type: &str) -> bool {
        !self.own_types.contains(&row_type) && LOG_FORMATS.iter().any(|it| it.own_types.contains(&row_type))
    }
}

/// Replays one log, line by line.
pub trait LogReader {
    fn add_line(&mut self, line: &str) -> Line;

    /// Tells it that a line could not be read, by it or at all.
    fn add_damage(&mut self) {}

    /// The oldest tasks of a very long log, which are then no part of what [`Self::finish`] gives.
    fn take_surplus(&mut self) -> Vec<Replayed>;

    /// What the agent itself left out of the log so far, as a sentence for the user.
    fn omission(&self) -> Option<&'static str> {
        None
    }

    fn finish(self: Box<Self>) -> Vec<Replayed>;
}
