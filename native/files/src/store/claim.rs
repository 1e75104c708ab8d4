//! Tells a task that is still running from one whose Pi was killed. In Pi's session file the two look alike.
//!
//! While a task runs, its Pi holds a lock on an empty file, `<session id>.<uuid>.running`. The system frees
//! the lock of a process that dies, and the file stays behind until the next Pi turns it into a gap.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;

use super::{Gap, GapCause, Store, entries, last_written, private_fs};

pub(super) const ENDING: &str = "running";

/// The sign that this process is going to store a session's running task. Dropping it takes the sign down.
pub struct Claim {
    path: PathBuf,
    file: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// A claim as another process sees it.
pub(super) struct FoundClaim {
    path: PathBuf,
    session_id: String,
    made_at: Moment,
    is_held: bool,
}

impl FoundClaim {
    pub fn crash(&self) -> Option<Gap> {
        (!self.is_held).then(|| Gap {
            cause: GapCause::Crash,
            until: self.made_at,
            session_id: self.session_id.clone(),
        })
    }
}

impl Store {
    pub fn claim(&self, session_id: &Id) -> io::Result<Claim> {
        self.ensure_dirs().map_err(|error| error.cause)?;
        let path = self.project_dir.join(format!("{session_id}.{}.{ENDING}", uuid::Uuid::new_v4()));
        let claim = Claim { file: private_fs::open_to_append(&path)?, path };
        // Left unlocked, as on a file system without locks, it would look like a crash. So an error drops it.
        claim.file.try_lock()?;
        Ok(claim)
    }

    /// The ids of this project's sessions that have a task running.
    pub fn running_sessions(&self) -> HashSet<String> {
        self.claims().filter(|claim| claim.is_held).map(|claim| claim.session_id).collect()
    }

    /// Turns the claims of dead processes into gaps, and gives those. Only one caller gets each.
    pub fn note_crashes(&self) -> Vec<Gap> {
        let note = |claim: FoundClaim| {
            claim.crash().filter(|gap| fs::rename(&claim.path, gap.file_in(&self.project_dir)).is_ok())
        };
        self.claims().filter_map(note).collect()
    }

    fn claims(&self) -> impl Iterator<Item = FoundClaim> {
        self.project_dirs(false, &mut Vec::new()).into_iter().flat_map(|dir| claims_in(&dir))
    }
}

pub(super) fn claims_in(dir: &Path) -> Vec<FoundClaim> {
    let mut claims = Vec::new();
    for (path, metadata) in entries(dir, &mut Vec::new()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let [session_id, _, ENDING] = name.split('.').collect::<Vec<_>>()[..] else { continue };
        let is_held = match private_fs::open_to_read(&path).map(|file| file.try_lock_shared()) {
            // A task that has just ended frees its lock too, but removes the file first.
            Ok(Ok(())) if path.exists() => false,
            Ok(Err(TryLockError::WouldBlock)) => true,
            _ => continue,
        };
        let (session_id, made_at) = (session_id.to_owned(), last_written(&metadata).unwrap_or_default());
        claims.push(FoundClaim { path, session_id, made_at, is_held });
    }
    claims
}
