//! Tells a subagent's session from a fork. Both name a parent, but only a subagent's first task of its own
//! begins while a subagent call of that parent is under way.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use tooltime_core::detect::Selection;
use tooltime_core::model::time::Moment;

use super::input::{InputFile, Probed};
use super::paths::log_stem;
use crate::formats::{Details, Format, ParentLog, ReplayOptions};

/// `pi-subagents` keeps a child three folders below its parent, and other packages keep it beside.
const MAX_FOLDERS_UP: usize = 4;

type SubagentCalls = Vec<RangeInclusive<Moment>>;

/// Finds parents, and reads each of them once however many children it has.
pub struct Parents<'a> {
    options: ReplayOptions,
    files: &'a [PathBuf],
    files_by_stem: OnceLock<HashMap<&'a str, &'a Path>>,
    calls_by_file: Mutex<HashMap<PathBuf, Arc<OnceLock<SubagentCalls>>>>,
}

impl<'a> Parents<'a> {
    /// `files` are those of the scan. A parent need not be among them.
    pub fn new(files: &'a [PathBuf], options: &ReplayOptions) -> Self {
        let options =
            ReplayOptions { selection: Selection::default(), details: Details::default(), ..options.clone() };
        Self { options, files, files_by_stem: OnceLock::new(), calls_by_file: Mutex::default() }
    }

    /// Whether the session in the file `child` was started by a call of this parent.
    pub fn started(&self, parent: &ParentLog, child: &Path) -> bool {
        let Some(path) = self.find(&parent.path, child) else { return false };
        let mut calls_by_file = self.calls_by_file.lock().unwrap_or_else(PoisonError::into_inner);
        let calls = Arc::clone(calls_by_file.entry(path.clone()).or_default());
        drop(calls_by_file);
        calls
            .get_or_init(|| self.subagent_calls_in(&path))
            .iter()
            .any(|call| call.contains(&parent.first_task_at))
    }

    /// Sessions are copied, moved and renamed, so the path in the header may lead nowhere.
    fn find(&self, written: &str, child: &Path) -> Option<PathBuf> {
        let name = written.rsplit(['/', '\\']).next()?;
        let files_by_stem = self.files_by_stem.get_or_init(|| {
            let stem_of = |file: &'a Path| log_stem(file.file_name()?.to_str()?);
            self.files.iter().filter_map(|file| Some((stem_of(file)?, file.as_path()))).collect()
        });
        let whole_child = std::path::absolute(child).ok()?;
        let nearby = whole_child.ancestors().skip(1).take(MAX_FOLDERS_UP).map(|folder| folder.join(name));
        let in_scan = files_by_stem.get(log_stem(name).unwrap_or(name)).map(|file| file.to_path_buf());
        // On Windows, merely looking at a path that begins with two slashes would contact another machine.
        let as_written = Some(PathBuf::from(written))
            .filter(|path| path.has_root() && !written.replace('\\', "/").starts_with("//"));
        let is_other_file =
            |path: &PathBuf| path.is_file() && !same_file::is_same_file(path, child).unwrap_or(false);
        as_written.into_iter().chain(nearby).chain(in_scan).find(is_other_file)
    }

    /// A parent that can't be read has none. If it is part of the scan, its damage is reported there.
    fn subagent_calls_in(&self, path: &Path) -> SubagentCalls {
        let Ok(Probed::InputFile(input)) = InputFile::probe(path, None, None) else { return Vec::new() };
        let Format::Log(format) = input.format else { return Vec::new() };
        let (tasks, _) = input.replay(format, &self.options);
        tasks.into_iter().flat_map(|task| task.relatives.subagent_calls).collect()
    }
}
