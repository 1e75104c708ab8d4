//! The formats that tasks are read from. Each agent's log has one reader, in a folder of its own, which
//! replays the log through the engine. Trace files need no replay, and `wire::line` reads them.

mod pi;

use std::cmp::Reverse;

use tooltime_core::classify::ClassifierSettings;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::time::Moment;
use tooltime_core::record::{Limits, Timeline};

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    /// Traces, or Remote Export envelopes.
    Traces,
    PiSession,
}

/// What one line near the start of a file tells of that file.
#[derive(Default)]
pub struct Clue {
    pub format: Option<Format>,
    /// The folder that the session began in.
    pub cwd: Option<String>,
    /// When the line's message began. No task of the file begins before its first message.
    pub message_at: Option<Moment>,
}

pub fn clue_in(line: &str) -> Clue {
    pi::clue_in(line)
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

    fn finish(self: Box<Self>) -> Vec<Replayed>;
}

impl Format {
    /// There is none for traces.
    pub fn log_reader(self, options: &ReplayOptions) -> Option<Box<dyn LogReader + '_>> {
        match self {
            Self::Traces => None,
            Self::PiSession => Some(Box::new(pi::Replay::new(options))),
        }
    }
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
}

/// What a log says of a task in its own words. It travels beside the trace to be shown locally, and is
/// never stored.
#[derive(Clone, Default)]
pub struct TaskText {
    /// Each call as typed, in order of sequence.
    pub commands: Vec<Option<Box<str>>>,
}

impl TaskText {
    pub fn command(&self, sequence: u64) -> Option<&str> {
        self.commands.get(sequence.checked_sub(1)? as usize)?.as_deref()
    }
}
