//! The formats that tasks are read from. Each agent's log has one reader, in a folder of its own, which
//! replays the log through the engine. Trace files need no replay, and `wire::line` reads them.
//!
//! To read another agent's logs, give its folder a [`LogFormat`], and list that in [`LOG_FORMATS`].

mod calls;
mod claude_code;
mod codex;
mod content;
mod draft;
mod pi;
mod task_id;
mod text;

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::de::MapAccess;
pub use text::{CallText, TaskText};
use tooltime_core::classify::ClassifierSettings;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::time::Moment;
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::record::{Limits, Timeline};
use tooltime_core::wire::json::{self, Fields};

/// Every kind of log that can be replayed.
pub static LOG_FORMATS: &[&LogFormat] = &[&pi::FORMAT, &claude_code::FORMAT, &codex::FORMAT];

/// How to know one agent's log, and how to read it.
pub struct LogFormat {
    /// Such a file in a message: "a Pi session".
    pub name: &'static str,
    /// Whether a line is one that only this kind of log has.
    pub recognizes: fn(&str) -> bool,
    /// It is asked of each line from the one that was recognized, until one gives `message_at`.
    pub clue_in: fn(&str) -> Clue,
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
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        self.is_there |= key == "schemaVersion";
        json::skip(object)
    }
}

/// What one line near the start of a log tells of that log.
#[derive(Default)]
pub struct Clue {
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
    /// Whether anyone is going to look at the [`TaskText`].
    pub keeps_text: bool,
}

/// Replays one log, line by line.
pub trait LogReader {
    /// Takes the next line, and says whether it was a record that could be read.
    fn add_line(&mut self, line: &str) -> bool;

    /// What the agent itself left out of the log so far, as a sentence for the user.
    fn omission(&self) -> Option<&'static str> {
        None
    }

    fn finish(self: Box<Self>) -> Vec<Replayed>;
}

/// The time and id of a task's first entry, which its copies in forks share.
pub type TaskKey = (Moment, Digest);

/// One task of a log.
pub struct Replayed {
    pub key: TaskKey,
    /// Of two copies the greater wins: the longer, then the one from the older session.
    pub rank: (u64, Reverse<Option<Moment>>),
    pub timeline: Timeline,
    pub text: TaskText,
    /// Its file ends in the middle of it.
    pub is_open: bool,
    /// The mode that the user had last chosen in the session, on the task's branch, when the task began.
    /// It is `off` too if they switched off during the task.
    pub mode_in_log: Option<Mode>,
    /// The default will do for a log that says by itself whether it is a subagent's.
    pub kinship: Kinship,
}

/// What a scan needs to tell a subagent's task from a fork's, when their logs look alike.
#[derive(Default)]
pub struct Kinship {
    /// Absent if the log names no parent, or has only copied the task from it.
    pub parent: Option<ParentLog>,
    /// When each of the task's subagent calls was under way.
    pub subagent_calls: Vec<RangeInclusive<Moment>>,
}

/// The log that another descends from.
#[derive(Clone, PartialEq)]
pub struct ParentLog {
    /// As the descendant has it.
    pub path: Arc<str>,
    /// When the descendant's first task of its own began.
    pub first_task_at: Moment,
}
