//! One instance's own files in a project's folder. No one else writes to them, so they need no lock.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::Trace;

use super::{Gap, GapCause, MAX_LINE_BYTES, Store, StoreError, at, private_fs};
use crate::system_time;

const MAX_FILE_BYTES: u64 = MAX_LINE_BYTES as u64;

/// Appends traces to a new file, and to another whenever that is full.
pub struct Writer {
    store: Store,
    session_id: Id,
    /// Oldest first.
    files: Vec<PathBuf>,
    /// How much more the last of them takes.
    room: u64,
    /// They hold no more tasks than this, and fewer if the store has been erased.
    task_count: u64,
}

/// As much of a stored line as [`Writer::keep_newest`] needs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredLine<'a> {
    completed_at: &'a str,
    #[serde(default)]
    between_tasks: bool,
}

impl Writer {
    /// Creates nothing until the first append.
    pub fn new(store: &Store, session_id: &Id) -> Self {
        Self {
            store: store.clone(),
            session_id: session_id.clone(),
            files: Vec::new(),
            room: 0,
            task_count: 0,
        }
    }

    /// When this returns, the trace survives the death of the process.
    pub fn append(&mut self, trace: &Trace) -> Result<(), StoreError> {
        self.write(trace, |_| Ok(()))
    }

    /// Stores a task from the past, and dates its file, because loading and expiry go by that date.
    pub fn import(&mut self, trace: &Trace, newest_end: Moment) -> Result<(), StoreError> {
        self.write(trace, |file| file.set_modified(system_time(newest_end)))
    }

    fn write(
        &mut self,
        trace: &Trace,
        finish: impl Fn(&fs::File) -> io::Result<()>,
    ) -> Result<(), StoreError> {
        self.store.ensure_dirs()?;
        let line = trace.to_line();
        if line.len() > MAX_LINE_BYTES {
            return Err(at(&self.store.project_dir)(io::Error::other("a trace is larger than 16 MiB")));
        }
        if line.len() as u64 > self.room {
            let name = format!("{}-{}.jsonl", self.session_id, uuid::Uuid::new_v4());
            self.files.push(self.store.project_dir.join(name));
            self.room = MAX_FILE_BYTES;
        }
        let path = self.files.last().expect("there is room only in a file");
        let mut file = private_fs::open_to_append(path).map_err(at(path))?;
        let length = file.metadata().map_err(at(path))?.len();
        if let Err(cause) = file.write_all(line.as_bytes()) {
            // A torn line would spoil the next one, so it is taken back, or else the file ends with it.
            if file.set_len(length).is_err() {
                self.room = 0;
            }
            return Err(at(path)(cause));
        }
        self.room -= line.len() as u64;
        self.task_count += u64::from(!trace.between_tasks);
        finish(&file).map_err(at(path))
    }

    /// Deletes all but this writer's newest tasks, with what was spent between those that go.
    pub fn keep_newest(&mut self, max_tasks: u64) -> Result<(), StoreError> {
        if self.task_count <= max_tasks {
            return Ok(());
        }
        let mut kept_count = 0;
        for (index, path) in self.files.iter().enumerate().rev() {
            let mut bytes = Vec::new();
            match private_fs::open_to_read(path).and_then(|mut file| file.read_to_end(&mut bytes)) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(at(path)(cause)),
                _ => {}
            }
            let Some((end, until)) = newest_excess(&bytes, &mut kept_count, max_tasks) else { continue };
            let session_id = self.session_id.to_string();
            self.store.note_gap(&Gap { cause: GapCause::MaxTasks, until, session_id })?;
            for older in &self.files[..index] {
                remove(older).map_err(at(older))?;
            }
            self.replace(path, &bytes[end..]).map_err(at(path))?;
            if index + 1 == self.files.len() && self.room > 0 {
                self.room += end as u64;
            }
            self.files.drain(..index);
            break;
        }
        self.task_count = kept_count;
        Ok(())
    }

    /// Swaps the file in one step. It keeps its date, which is that of its newest task.
    fn replace(&self, path: &Path, lines: &[u8]) -> io::Result<()> {
        if lines.is_empty() {
            return remove(path);
        }
        let mut replacement = tempfile::Builder::new().suffix(".tmp").tempfile_in(&self.store.project_dir)?;
        replacement.write_all(lines)?;
        replacement.as_file().set_modified(fs::symlink_metadata(path)?.modified()?)?;
        replacement.as_file().sync_data()?;
        // Unlike `persist`, `rename` asks Windows to replace the file even while another Pi is reading it.
        let replacement = replacement.into_temp_path().keep()?;
        fs::rename(&replacement, path).inspect_err(|_| drop(fs::remove_file(&replacement)))
    }
}

/// Counts a file's tasks from its end. Of the first that is one too many, it gives where its line ends and
/// when the task did.
fn newest_excess(bytes: &[u8], kept_count: &mut u64, max_tasks: u64) -> Option<(usize, Moment)> {
    let mut end = bytes.len();
    for line in bytes.split_inclusive(|&byte| byte == b'\n').rev() {
        if let Ok(StoredLine { completed_at, between_tasks: false }) = serde_json::from_slice(line) {
            if *kept_count == max_tasks {
                return Some((end, Moment::parse(completed_at)?));
            }
            *kept_count += 1;
        }
        end -= line.len();
    }
    None
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
