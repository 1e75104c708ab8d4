//! Deletes the files that have outlived `retentionDays`.
//!
//! Any Pi expires every project's folder, but reads only its own project's config. So a project that has a
//! retention of its own leaves a note of it in its folder, for the others.

use std::fs::{self, Metadata};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tooltime_core::model::time::DAY;

use super::{Store, StoreError, at, entries, is_ours, private_fs};
use crate::config::{Expiry, ProjectRetention};

pub(super) const NOTE_NAME: &str = "retention.json";
const MAX_NOTE_BYTES: u64 = 1_024;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Note {
    retention_days: u64,
}

impl Store {
    /// Deletes, in every project's folder, the files that were last written too long ago.
    pub fn expire(&self, expiry: Expiry) {
        // Another project's troubles are for its own status to tell, and ours show when a task is saved.
        let unreported = &mut Vec::new();
        for dir in self.project_dirs(true, unreported) {
            let is_this_project = dir == self.project_dir;
            if is_this_project {
                let _ = self.note_retention(expiry.project);
            }
            let Some(users_days) = expiry.users_days else { continue };
            let days = match if is_this_project { expiry.project } else { ProjectRetention::Unread } {
                ProjectRetention::Unset => users_days,
                ProjectRetention::Days(days) => days,
                ProjectRetention::InDoubt => continue,
                ProjectRetention::Unread => match noted_days(&dir) {
                    Ok(days) => users_days.max(days.unwrap_or(0)),
                    Err(_) => continue,
                },
            };
            for (path, metadata) in entries(&dir, unreported) {
                if is_ours(&path) && private_fs::check_file(&metadata).is_ok() && is_older(&metadata, days) {
                    let _ = fs::remove_file(path);
                }
            }
        }
    }

    /// Brings the note in this project's folder, which must exist, into line with the project's config.
    pub fn note_retention(&self, retention: ProjectRetention) -> Result<(), StoreError> {
        let (path, noted) = (self.project_dir.join(NOTE_NAME), noted_days(&self.project_dir).ok());
        let outcome = match retention {
            ProjectRetention::Days(days) if noted != Some(Some(days)) => self.write_note(&path, days),
            ProjectRetention::Unset if noted != Some(None) => fs::remove_file(&path),
            _ => Ok(()),
        };
        outcome.map_err(at(&path))
    }

    fn write_note(&self, path: &Path, retention_days: u64) -> io::Result<()> {
        let mut note = tempfile::Builder::new().suffix(".tmp").tempfile_in(&self.project_dir)?;
        note.write_all(&serde_json::to_vec(&Note { retention_days })?)?;
        note.persist(path)?;
        Ok(())
    }
}

/// `None` if the folder has no note.
fn noted_days(dir: &Path) -> io::Result<Option<u64>> {
    match private_fs::open_to_read(&dir.join(NOTE_NAME)) {
        Ok(file) => Ok(Some(serde_json::from_reader::<_, Note>(file.take(MAX_NOTE_BYTES))?.retention_days)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn is_older(metadata: &Metadata, days: u64) -> bool {
    let limit = Duration::from_millis(days.saturating_mul(DAY));
    metadata.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age > limit))
}
