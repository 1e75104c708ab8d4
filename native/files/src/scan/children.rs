//! Tells a subagent's session from a fork. Either names its parent, or lies in a folder that is named after its
//! parent's file. But only a subagent's first task of its own begins while a subagent call of that parent is under way.

use std::collections::HashMap;
use std::ops::ControlFlow::Continue;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tooltime_core::analyze::START_UP_MS;
use tooltime_core::detect::Selection;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;

use super::compressed::Compression;
use super::input::{InputFile, Probed};
use super::paths::log_stem;
use crate::formats::{Details, Format, ParentLog, ReplayOptions, Replayed};

/// `pi-subagents` keeps a child three folders below its parent, and other packages keep it beside.
const MAX_FOLDERS_UP: usize = 4;

type SubagentCalls = Vec<RangeInclusive<Moment>>;

/// Finds parents, and reads each of them once however many children it has.
pub struct Parents<'a> {
    options: ReplayOptions,
    files: &'a [PathBuf],
    files_by_stem: OnceLock<HashMap<&'a str, &'a Path>>,
    calls_by_file: Mutex<HashMap<PathBuf, Arc<OnceLock<SubagentCalls>>>>,
    owners: Mutex<HashMap<PathBuf, Option<PathBuf>>>,
}

impl<'a> Parents<'a> {
    /// `files` are those of the scan. A parent need not be among them.
    pub fn new(files: &'a [PathBuf], options: &ReplayOptions) -> Self {
        let options =
            ReplayOptions { selection: Selection::default(), details: Details::default(), ..options.clone() };
        Self {
            options,
            files,
            files_by_stem: OnceLock::new(),
            calls_by_file: Mutex::default(),
            owners: Mutex::default(),
        }
    }

    pub fn children_in(&self, input: &InputFile) -> Children<'_, 'a> {
        Children { parents: self, path: input.path.clone(), own_calls: Vec::new() }
    }

    /// Whether the session in the file `child` was started by a call in another file.
    fn started(&self, parent: &ParentLog, child: &Path) -> bool {
        let named = parent.path.as_ref().and_then(|written| self.find(written, child));
        let Some(path) = named.or_else(|| self.owner_of(child.parent()?)) else { return false };
        let calls = Arc::clone(lock(&self.calls_by_file).entry(path.clone()).or_default());
        calls.get_or_init(|| self.subagent_calls_in(&path)).iter().any(|call| starts(call, parent))
    }

    /// The log that a folder, or one above it, is named after.
    fn owner_of(&self, folder: &Path) -> Option<PathBuf> {
        let find = || {
            let whole = std::path::absolute(folder.join(".")).ok()?;
            let endings = Compression::ENDINGS.map(|(ending, _)| format!(".jsonl.{ending}"));
            whole.ancestors().take(MAX_FOLDERS_UP).find_map(|folder| {
                let (above, name) = (folder.parent()?, folder.file_name()?.to_str()?);
                let endings = [".jsonl"].into_iter().chain(endings.iter().map(String::as_str));
                endings.map(|ending| above.join([name, ending].concat())).find(|log| log.is_file())
            })
        };
        lock(&self.owners).entry(folder.to_owned()).or_insert_with(find).clone()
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
        let mut calls = Vec::new();
        let mut take =
            |tasks: Vec<Replayed>| calls.extend(tasks.into_iter().flat_map(|it| it.relatives.subagent_calls));
        let (rest, _) = input.replay(format, &self.options, |surplus| {
            take(surplus);
            Continue(())
        });
        take(rest);
        calls
    }
}

/// Marks the subagents' tasks of one input.
pub struct Children<'p, 'a> {
    parents: &'p Parents<'a>,
    path: PathBuf,
    /// The subagent calls of the input itself, each with its session, since a pipe can hold a whole family.
    own_calls: Vec<(Id, RangeInclusive<Moment>)>,
}

impl Children<'_, '_> {
    pub fn mark(&mut self, mut tasks: Vec<Replayed>) -> Vec<Replayed> {
        for Replayed { task, relatives, .. } in &tasks {
            self.own_calls
                .extend(relatives.subagent_calls.iter().map(|call| (task.session_id.clone(), call.clone())));
        }
        for tasks in tasks.chunk_by_mut(|task, next| task.relatives.parent == next.relatives.parent) {
            let Some(parent) = &tasks[0].relatives.parent else { continue };
            let mut of_others =
                self.own_calls.iter().filter(|(session, _)| *session != tasks[0].task.session_id);
            if (parent.path.is_some() && of_others.any(|(_, call)| starts(call, parent)))
                || self.parents.started(parent, &self.path)
            {
                tasks.iter_mut().for_each(Replayed::mark_as_subagent);
            }
        }
        tasks
    }
}

fn starts(call: &RangeInclusive<Moment>, child: &ParentLog) -> bool {
    child.first_task_at >= *call.start() && child.first_task_at.since(*call.end()) <= START_UP_MS
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
