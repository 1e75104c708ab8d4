//! Says when a session's file has reached a limit, and so may have lost its earlier tasks.

use std::fs;
use std::io::Read;
use std::path::Path;

use tooltime_core::model::count::{count, counted};

use super::private_fs;
use super::writer::MAX_FILE_BYTES;
use crate::lines::MIB;

/// No trace's line is shorter, so a smaller file need not be read to count its tasks.
const SHORTEST_LINE_BYTES: u64 = 256;
/// Compaction keeps whole lines, so it leaves a file a little under its limit.
const NEARLY_FULL_BYTES: u64 = (MAX_FILE_BYTES - MIB) as u64;

/// How many tasks a file of the store holds, if they were recorded live and there may be `max_tasks` of them.
pub fn recorded_count(file: &Path, max_tasks: u64) -> u64 {
    let mut bytes = Vec::new();
    if file_size(file) >= (max_tasks * SHORTEST_LINE_BYTES).min(NEARLY_FULL_BYTES) {
        // A file that can't be read is reported when its tasks are wanted.
        _ = private_fs::open_to_read(file).and_then(|mut file| file.read_to_end(&mut bytes));
    }
    let is_imported = memchr::memmem::find(&bytes, br#""source":"pi-session""#).is_some();
    if is_imported { 0 } else { memchr::memchr_iter(b'\n', &bytes).count() as u64 }
}

/// Takes each file with its number of live tasks. One that was compacted is just at one of its limits.
pub fn compaction_warning<'a>(
    files: impl Iterator<Item = (&'a Path, u64)>,
    max_tasks: u64,
) -> Option<String> {
    let is_full = |&(file, recorded): &(&Path, u64)| {
        recorded == max_tasks || (recorded > 0 && file_size(file) >= NEARLY_FULL_BYTES)
    };
    let full_count = files.filter(is_full).count() as u64;
    (full_count > 0).then(|| {
        format!(
            "Earlier tasks of {} may be left out: a session keeps its newest {} (maxTasks), within {} MiB.",
            counted(full_count, "session"),
            count(max_tasks),
            MAX_FILE_BYTES / MIB
        )
    })
}

fn file_size(file: &Path) -> u64 {
    fs::symlink_metadata(file).map_or(0, |metadata| metadata.len())
}
