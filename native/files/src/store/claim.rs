//! Tells a task that is still running from one whose Pi was killed. In Pi's session file the two look alike.
//!
//! While a task runs, its Pi holds a lock on an empty file, `<session id>.<uuid>.running`. The system frees
//! the lock of a process that dies, and the file stays behind.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;

use tooltime_core::model::names::Id;

use super::{Store, entries, private_fs};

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

/// What has become of the Pi that claimed a session's task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claimant {
    Dead,
    Running,
}

impl Store {
    pub fn claim(&self, session_id: &Id) -> io::Result<Claim> {
        self.ensure_dirs().map_err(|error| error.cause)?;
        let path = self.project_dir.join(format!("{session_id}.{}.{ENDING}", uuid::Uuid::new_v4()));
        let claim = Claim { file: private_fs::open_to_append(&path)?, path };
        claim.file.try_lock()?;
        Ok(claim)
    }

    /// By session id. A session that was resumed after a kill has two claims, and the running one counts.
    pub fn claimants(&self) -> HashMap<String, Claimant> {
        let mut claimants = HashMap::new();
        for dir in self.project_dirs(false, &mut Vec::new()) {
            for (path, _) in entries(&dir, &mut Vec::new()) {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let [session_id, _, ENDING] = name.split('.').collect::<Vec<_>>()[..] else { continue };
                let claimant = match private_fs::open_to_read(&path).map(|file| file.try_lock_shared()) {
                    Ok(Ok(())) => Claimant::Dead,
                    Ok(Err(TryLockError::WouldBlock)) => Claimant::Running,
                    _ => continue,
                };
                let known = claimants.entry(session_id.to_owned()).or_insert(claimant);
                *known = claimant.max(*known);
            }
        }
        claimants
    }
}
