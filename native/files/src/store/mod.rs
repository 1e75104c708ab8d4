//! The trace store: `<agent dir>/state/pi-tooltime/<project key>/<session id>-<writer uuid>.jsonl`.

mod claim;
mod gaps;
mod key;
mod private_fs;
mod retention;
mod writer;

use std::cmp::Reverse;
use std::fs::{self, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub use claim::Claim;
pub use gaps::{Gap, GapCause};
use tooltime_core::model::count::counted;
use tooltime_core::model::time::{DAY, Moment};
use tooltime_core::model::trace::Trace;
use tooltime_core::wire::Decoder;
use tooltime_core::wire::line::{self, TraceLine};
pub use writer::Writer;

use crate::config::Environment;
use crate::lines::{Chunks, MIB, is_jsonl};

const PAGE_NAME: &str = "report.html";
/// It is the size of a full file too. A task with 5,000 calls and as many turns takes about a third of it.
const MAX_LINE_BYTES: usize = 16 * MIB;

/// A file or folder of the store, and what went wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct StoreError {
    path: PathBuf,
    cause: io::Error,
}

fn at(path: &Path) -> impl Fn(io::Error) -> StoreError {
    move |cause| StoreError { path: path.to_owned(), cause }
}

/// The store's root, and one project's folder in it.
#[derive(Clone)]
pub struct Store {
    root: PathBuf,
    project_dir: PathBuf,
}

impl Store {
    pub fn new(environment: &Environment) -> Self {
        let root = environment.absolute_agent_dir().join("state").join("pi-tooltime");
        Self { project_dir: key::project_dir(&root, &environment.cwd), root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn project_dir(&self) -> &Path {
        &self.project_dir
    }

    /// The trace files of this project, or of all, newest first. What is refused is named in `problems`.
    pub fn files(&self, all_projects: bool, problems: &mut Vec<String>) -> Vec<(PathBuf, Metadata)> {
        let mut files = Vec::new();
        for dir in self.project_dirs(all_projects, problems) {
            for (path, metadata) in entries(&dir, problems).into_iter().filter(|(path, _)| is_jsonl(path)) {
                match private_fs::check_file(&metadata) {
                    Ok(()) => files.push((path, metadata)),
                    Err(cause) => problems.push(at(&path)(cause).to_string()),
                }
            }
        }
        files.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
        files
    }

    /// Hands over this project's traces that ended since then, from the newest `max_bytes` of its files. Says
    /// whether that was all of them.
    pub fn read(
        &self,
        decoder: Decoder<'_>,
        since: Moment,
        max_bytes: u64,
        problems: &mut Vec<String>,
        mut sink: impl FnMut(Trace),
    ) -> bool {
        let mut sink = |trace: Trace| {
            if trace.completed_at >= since {
                sink(trace);
            }
        };
        let mut budget = max_bytes;
        for (path, metadata) in self.files(false, problems) {
            // The day allows for a file system with a clock of its own.
            if last_written(&metadata).is_some_and(|at| at < since.minus(DAY)) {
                break;
            }
            let wanted = metadata.len().min(budget);
            budget -= wanted;
            match read_tail(&path, metadata.len() - wanted, wanted, decoder, &mut sink) {
                Ok(0) => {}
                Ok(skipped) => {
                    problems.push(format!("{}: skipped {}", path.display(), counted(skipped, "damaged line")))
                }
                // Another process has just erased it.
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => problems.push(at(&path)(cause).to_string()),
            }
            if wanted < metadata.len() {
                return false;
            }
        }
        true
    }

    /// Makes the private file that `/tooltime page` writes to. It is erased and expired with the traces.
    pub fn page_file(&self) -> Result<PathBuf, StoreError> {
        self.ensure_dirs()?;
        let path = self.project_dir.join(PAGE_NAME);
        private_fs::open_to_append(&path).map_err(at(&path))?;
        Ok(path)
    }

    fn ensure_dirs(&self) -> Result<(), StoreError> {
        [&self.root, &self.project_dir]
            .into_iter()
            .try_for_each(|dir| private_fs::ensure_dir(dir).map_err(at(dir)))
    }

    /// Deletes this project's traces, and says what stood in the way. A link goes; what it points to stays.
    pub fn erase(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for dir in self.project_dirs(false, &mut problems) {
            let is_erased = |path: &Path| {
                is_ours(path)
                    || path.ends_with(retention::NOTE_NAME)
                    || path.extension().is_some_and(|it| it == gaps::ENDING)
            };
            for (path, _) in entries(&dir, &mut problems).into_iter().filter(|(path, _)| is_erased(path)) {
                problems.extend(fs::remove_file(&path).err().map(|cause| at(&path)(cause).to_string()));
            }
        }
        problems
    }

    fn project_dirs(&self, all_projects: bool, problems: &mut Vec<String>) -> Vec<PathBuf> {
        let is_real_dir = |dir: &Path, problems: &mut Vec<String>| {
            private_fs::check_dir(dir).map_err(|cause| problems.push(at(dir)(cause).to_string())) == Ok(true)
        };
        let mut dirs = match (is_real_dir(&self.root, problems), all_projects) {
            (false, _) => Vec::new(),
            (true, false) => vec![self.project_dir.clone()],
            (true, true) => (entries(&self.root, problems).into_iter())
                .filter_map(|(path, metadata)| (!metadata.is_file()).then_some(path))
                .collect(),
        };
        dirs.retain(|dir| is_real_dir(dir, problems));
        dirs
    }
}

/// A trace file, the page, or what a killed process left behind.
fn is_ours(path: &Path) -> bool {
    is_jsonl(path)
        || path.ends_with(PAGE_NAME)
        || path.extension().is_some_and(|ending| ending == "tmp" || ending == claim::ENDING)
}

fn last_written(metadata: &Metadata) -> Option<Moment> {
    Moment::from_epoch_ms(metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis() as f64)
}

/// With each entry's own metadata: links are not followed.
fn entries(dir: &Path, problems: &mut Vec<String>) -> Vec<(PathBuf, Metadata)> {
    let entries = fs::read_dir(dir).map_err(|cause| problems.push(at(dir)(cause).to_string()));
    entries
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
        .collect()
}

/// Reads `length` bytes from `offset` on, and gives the number of lines that held no trace.
fn read_tail(
    path: &Path,
    offset: u64,
    length: u64,
    decoder: Decoder<'_>,
    mut sink: impl FnMut(Trace),
) -> io::Result<u64> {
    let mut file = private_fs::open_to_read(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut skipped = 0;
    for chunk in Chunks::new(file.take(length), 64 << 10, MAX_LINE_BYTES) {
        for (number, line) in chunk?.lines() {
            match line.map(|line| line::read(&line, decoder)) {
                Some(TraceLine::Trace(trace)) => sink(*trace),
                _ if number == 1 && offset > 0 => {}
                _ => skipped += 1,
            }
        }
    }
    Ok(skipped)
}
