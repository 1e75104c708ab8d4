//! Keeps the engine's session in step with Pi's. Its work can take a moment, so none of it is for Pi's thread.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::record::{Outlook, Timeline};
use tooltime_core::session::Session;
use tooltime_files::formats::{Details, LogReader, ReplayOptions, follow_entries, rebuild_session};
use tooltime_files::scan::read_log;
use ts_rs::TS;

use super::History;
use super::history::lock;

/// Where Pi keeps the running session.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PiLog {
    File(PathBuf),
    /// The lines that its file would have, under `--no-session`.
    Lines(Vec<String>),
}

/// The entries that Pi has added to its session since the last time.
#[derive(Deserialize, TS)]
pub struct Entries {
    lines: Vec<String>,
    /// The mode that they were added under.
    mode: Mode,
}

/// One session of the engine, which its clones share.
#[derive(Clone, Default)]
pub struct Follower {
    session: Arc<Mutex<Session>>,
    /// A copy of the session's, for Pi's thread. It is never locked for longer than a copy takes.
    pub(super) outlook: Arc<Mutex<Outlook>>,
}

impl PiLog {
    pub(super) fn read_into(&self, reader: &mut dyn LogReader) {
        match self {
            Self::File(path) => read_log(path, reader),
            Self::Lines(lines) => lines.iter().for_each(|line| _ = reader.add_line(line)),
        }
    }
}

impl Follower {
    /// Begins again from Pi's own log, at the entry `leaf_id`: after a resume, a fork, or a move in the tree.
    pub fn rebuild(&self, history: &History, log: &PiLog, leaf_id: Option<&str>) {
        // Calls that are made from now on are compared with those of the log, so both need the same fingerprints.
        let options =
            ReplayOptions::new(&history.config, Details { fingerprints: true, ..Details::default() });
        let session = rebuild_session(|reader| log.read_into(reader), leaf_id, &options);
        lock(&self.outlook).clone_from(session.outlook());
        *lock(&self.session) = session;
    }

    /// Gives the traces of the task, if one has ended, and of what was spent outside it. They are evidence at once,
    /// and saving them is up to the caller.
    pub fn follow(&self, history: &History, entries: &Entries, task: Option<Timeline>) -> Vec<Arc<Trace>> {
        let (session, options) =
            (&mut lock(&self.session), &ReplayOptions::new(&history.config, Details::default()));
        let tasks =
            follow_entries(session, &entries.lines, task, (&history.session_id, entries.mode), options);
        lock(&self.outlook).clone_from(session.outlook());
        tasks.into_iter().map(|task| Arc::new(task.trace)).inspect(|trace| history.remember(trace)).collect()
    }
}
