//! One instance's own file in a project's folder. No one else writes to it, so it needs no lock.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tooltime_core::model::names::Id;
use tooltime_core::model::trace::Trace;

use super::{MAX_LINE_BYTES, Store, StoreError, at, private_fs};
use crate::lines::MIB;
use crate::system_time;

pub(super) const MAX_FILE_BYTES: usize = 16 * MIB;

/// Appends traces to one new file.
pub struct Writer {
    store: Store,
    path: PathBuf,
    /// Of the file as we left it. `None` after a failed write, which may have torn the last line.
    line_count: Option<u64>,
}

impl Writer {
    /// Creates nothing until the first append.
    pub fn new(store: &Store, session_id: &Id) -> Self {
        let path = store.project_dir.join(format!("{}-{}.jsonl", session_id.as_str(), uuid::Uuid::new_v4()));
        Self { store: store.clone(), path, line_count: Some(0) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// When this returns, the traces survive the death of the process. The file keeps its last `max_tasks`.
    pub fn append<'a>(
        &mut self,
        traces: impl IntoIterator<Item = &'a Trace>,
        max_tasks: u64,
    ) -> Result<(), StoreError> {
        self.store.ensure_dirs()?;
        let mut lines = Vec::new();
        for trace in traces {
            let line = trace.to_line();
            if line.len() > MAX_LINE_BYTES {
                return Err(at(&self.path)(io::Error::other("a trace is larger than 4 MiB")));
            }
            lines.extend(line.into_bytes());
        }
        self.write(&lines, max_tasks).map_err(at(&self.path))
    }

    /// Stores tasks from the past, oldest first, in as many new files as they need. Each file is dated as its
    /// newest task is, because loading and expiry go by that date.
    pub fn import(store: &Store, session_id: &Id, traces: &[Trace]) -> Result<(), StoreError> {
        let mut rest = traces;
        while !rest.is_empty() {
            let mut size = 0;
            let overflows = |trace: &Trace| {
                size += trace.to_line().len();
                size > MAX_FILE_BYTES
            };
            let (batch, later) = rest.split_at(rest.iter().position(overflows).unwrap_or(rest.len()).max(1));
            let mut writer = Self::new(store, session_id);
            writer.append(batch, u64::MAX)?;
            let newest = system_time(batch[batch.len() - 1].completed_at);
            private_fs::open_to_append(&writer.path)
                .and_then(|file| file.set_modified(newest))
                .map_err(at(&writer.path))?;
            rest = later;
        }
        Ok(())
    }

    fn write(&mut self, lines: &[u8], max_tasks: u64) -> io::Result<()> {
        let mut file = private_fs::open_to_append(&self.path)?;
        let known_count = self.line_count.take();
        if known_count.is_none() {
            file.write_all(b"\n")?;
        }
        file.write_all(lines)?;
        let count = known_count.map(|count| count + memchr::memchr_iter(b'\n', lines).count() as u64);
        let fits = file.metadata()?.len() <= MAX_FILE_BYTES as u64;
        // Windows may refuse to replace a file that is open.
        drop(file);
        self.line_count = Some(match count {
            Some(count) if count <= max_tasks && fits => count,
            _ => self.compact(max_tasks)?,
        });
        Ok(())
    }

    /// Keeps the newest lines byte for byte, and swaps the file in one step.
    fn compact(&self, max_tasks: u64) -> io::Result<u64> {
        let mut bytes = Vec::new();
        private_fs::open_to_read(&self.path)?.read_to_end(&mut bytes)?;
        let whole_lines =
            bytes.split_inclusive(|&byte| byte == b'\n').rev().filter(|line| line.ends_with(b"}\n"));
        let mut size = 0;
        let fits = |line: &&[u8]| {
            size += line.len();
            size <= MAX_FILE_BYTES
        };
        let mut kept: Vec<_> = whole_lines.take(max_tasks as usize).take_while(fits).collect();
        kept.reverse();

        let mut replacement = tempfile::Builder::new().suffix(".tmp").tempfile_in(&self.store.project_dir)?;
        replacement.write_all(&kept.concat())?;
        replacement.as_file().sync_data()?;
        // Unlike `persist`, `rename` asks Windows to replace the file even while another Pi is reading it.
        let replacement = replacement.into_temp_path().keep()?;
        fs::rename(&replacement, &self.path).inspect_err(|_| drop(fs::remove_file(&replacement)))?;
        Ok(kept.len() as u64)
    }
}
