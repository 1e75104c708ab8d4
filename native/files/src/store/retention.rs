//! Deletes the files that have outlived `retentionDays`, where the user has set it.
//!
//! Any Pi expires every project's folder, but reads only its own project's config. So a project that has a
//! retention of its own leaves a note of it in its folder, for the others.

use std::fs::{self, Metadata};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tooltime_core::model::time::DAY;

use super::{Gap, GapCause, Store, StoreError, at, entries, is_ours, last_written, private_fs};
use crate::config::{Expiry, Retention};
use crate::lines::is_jsonl;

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
        let users_days = if let Retention::Days(days) = expiry.user { Some(days) } else { None };
        // Another project's troubles are for its own status to tell, and ours show when a task is saved.
        for dir in self.project_dirs(users_days.is_some(), &mut Vec::new()) {
            let is_this_project = dir == self.project_dir;
            if is_this_project {
                let _ = self.note_retention(expiry.project);
            }
            let days = match (expiry.user, if is_this_project { expiry.project } else { Retention::Unread }) {
                (Retention::InDoubt, _) | (_, Retention::InDoubt) => None,
                (_, Retention::Days(days)) => Some(days),
                (_, Retention::Unset) => users_days,
                (_, Retention::Unread) => {
                    users_days.zip(noted_days(&dir).ok()).map(|(days, noted)| days.max(noted.unwrap_or(0)))
                }
            };
            days.into_iter().for_each(|days| expire_folder(&dir, days));
        }
    }

    /// Brings the note in this project's folder, which must exist, into line with the project's config.
    pub fn note_retention(&self, retention: Retention) -> Result<(), StoreError> {
        let (path, noted) = (self.project_dir.join(NOTE_NAME), noted_days(&self.project_dir).ok());
        let outcome = match retention {
            Retention::Days(days) if noted != Some(Some(days)) => self.write_note(&path, days),
            Retention::Unset if noted != Some(None) => fs::remove_file(&path),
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

fn expire_folder(dir: &Path, days: u64) {
    let mut expired = entries(dir, &mut Vec::new());
    expired.retain(|(path, metadata)| {
        is_ours(path) && private_fs::check_file(metadata).is_ok() && is_older(metadata, days)
    });
    let trace_files = expired.iter().filter(|(path, _)| is_jsonl(path));
    if let Some(until) = trace_files.filter_map(|(_, metadata)| last_written(metadata)).max() {
        // The user wants these files gone, even if the disk is too full to take a note of it.
        let _ = Gap::across_sessions(GapCause::RetentionDays, until).note_in(dir);
    }
    for (path, _) in expired {
        let _ = fs::remove_file(path);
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
