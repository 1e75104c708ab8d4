//! Remembers which tasks the store lacks, so that a report can say so even after the setting has changed.
//!
//! Each gap is an empty file, `<cause>.<moment>.<session id>.gap`. As the name says it all, two processes can
//! note gaps at once without a lock.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tooltime_core::model::time::Moment;

use super::{Store, StoreError, at, entries, private_fs};

pub(super) const ENDING: &str = "gap";

/// Why the store lacks some tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GapCause {
    RetentionDays,
    MaxTasks,
    /// The last import left them out, under one of those two settings.
    Import,
    /// Pi was killed in the middle of the task.
    Crash,
}

const CAUSES: [(GapCause, &str); 4] = [
    (GapCause::RetentionDays, "retention-days"),
    (GapCause::MaxTasks, "max-tasks"),
    (GapCause::Import, "import"),
    (GapCause::Crash, "crash"),
];

/// Some tasks that the store lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub cause: GapCause,
    /// When the latest of them was last known to run.
    pub until: Moment,
    /// Empty if they are of any number of sessions.
    pub session_id: String,
}

impl Gap {
    pub fn across_sessions(cause: GapCause, until: Moment) -> Self {
        Self { cause, until, session_id: String::new() }
    }

    fn of_file(path: &Path) -> Option<Self> {
        let [cause, until, session_id, ENDING] =
            path.file_name()?.to_str()?.split('.').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(Self {
            cause: CAUSES.iter().find(|&&(_, name)| name == cause)?.0,
            until: Moment::from_epoch_ms(until.parse().ok()?)?,
            session_id: session_id.to_owned(),
        })
    }

    pub(super) fn file_in(&self, dir: &Path) -> PathBuf {
        let cause = CAUSES[self.cause as usize].1;
        dir.join(format!("{cause}.{}.{}.{ENDING}", self.until.epoch_ms(), self.session_id))
    }

    /// Whether it says all that the other does. Each crash is a task of its own.
    fn covers(&self, other: &Self) -> bool {
        let is_alike = (self.cause, &self.session_id) == (other.cause, &other.session_id);
        other.until < self.until
            && (self.cause == GapCause::RetentionDays || (is_alike && self.cause != GapCause::Crash))
    }

    /// It comes before the deletion that it tells of, so that a kill between the two hides nothing.
    pub(super) fn note_in(&self, dir: &Path) -> io::Result<()> {
        private_fs::open_to_append(&self.file_in(dir))?;
        for covered in gaps_in(dir).iter().filter(|other| self.covers(other)) {
            let _ = fs::remove_file(covered.file_in(dir));
        }
        Ok(())
    }
}

impl Store {
    /// The gaps of this project, or of all. What can't be listed is reported when the traces are read.
    pub fn gaps(&self, all_projects: bool) -> Vec<Gap> {
        let of_folder = |dir: &PathBuf| {
            let crashes = super::claim::claims_in(dir).into_iter().filter_map(|claim| claim.crash());
            gaps_in(dir).into_iter().chain(crashes)
        };
        self.project_dirs(all_projects, &mut Vec::new()).iter().flat_map(of_folder).collect()
    }

    pub fn note_gap(&self, gap: &Gap) -> Result<(), StoreError> {
        self.ensure_dirs()?;
        gap.note_in(&self.project_dir).map_err(at(&self.project_dir))
    }

    /// For a gap of this project that has been filled.
    pub fn forget_gap(&self, gap: &Gap) {
        let _ = fs::remove_file(gap.file_in(&self.project_dir));
    }
}

fn gaps_in(dir: &Path) -> Vec<Gap> {
    entries(dir, &mut Vec::new()).iter().filter_map(|(path, _)| Gap::of_file(path)).collect()
}
