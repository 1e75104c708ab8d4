//! Which tasks a command reads, and under what config.

use std::ops::ControlFlow;
use std::path::PathBuf;

use jiff::ZonedDateTime;
use serde::Deserialize;
use serde_json::{Map, Value};
use tooltime_core::decode::View;
use tooltime_core::model::time::Moment;
use tooltime_core::registry::Registry;
use tooltime_core::report::summary::DEFAULT_TITLE;
use tooltime_core::report::text::counted;

use super::{Failure, since};
use crate::config::{Config, Surroundings};
use crate::pi_dirs::sessions_dir;
use crate::scan::{Progress, Project, Scan, ScanSummary, ScannedTask};
use crate::session::ReplayOptions;
use crate::store::{ImportedIds, Store};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Input {
    surroundings: Surroundings,
    paths: Vec<PathBuf>,
    /// Every project, not just this one.
    all: bool,
    /// The extension's traces, not Pi's sessions.
    stored: bool,
    since: Option<String>,
    sets: Option<String>,
    /// Config keys that stand in for the user's file and environment: a library reads neither.
    settings: Option<Map<String, Value>>,
}

pub(super) struct Reader<'a> {
    pub registry: &'static Registry,
    pub config: Config,
    pub replay: ReplayOptions,
    input: &'a Input,
    since: Option<Moment>,
    progress: Progress<'a>,
    warnings: &'a mut Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(
        input: &'a Input,
        registry: &'static Registry,
        progress: Progress<'a>,
        warnings: &'a mut Vec<String>,
    ) -> Result<Self, Failure> {
        let mut config = match &input.settings {
            Some(settings) => Config::of_settings(&input.surroundings, settings, registry)
                .map_err(|refused| Failure::WrongCall(refused.message))?,
            None => Config::load_for_reading(&input.surroundings, registry),
        };
        warnings.append(&mut config.warnings);
        if let Some(sets) = &input.sets {
            config.judging.selection =
                registry.select(&[sets]).map_err(|error| Failure::WrongCall(error.to_string()))?;
        }
        let since = input.since.as_deref().map(|text| {
            let expected = "a length of time with its unit, such as 7d or 12h, or a date, such as 2026-03-01";
            since::parse(text.trim(), &ZonedDateTime::now())
                .ok_or_else(|| Failure::WrongCall(format!("since must be {expected}")))
        });
        let (since, replay) = (since.transpose()?, config.replay_options());
        Ok(Self { registry, config, replay, input, since, progress, warnings })
    }

    pub fn paths(&self) -> &'a [PathBuf] {
        &self.input.paths
    }

    pub fn title(&self) -> String {
        match self.input.paths[..] {
            [] => format!("{DEFAULT_TITLE}: {}", self.default_source()),
            _ => DEFAULT_TITLE.to_owned(),
        }
    }

    fn default_source(&self) -> &'static str {
        match (self.input.stored, self.input.all) {
            (false, false) => "this project's Pi sessions",
            (false, true) => "all Pi sessions",
            (true, false) => "this project's stored traces",
            (true, true) => "all stored traces",
        }
    }

    /// Hands over the tasks of the input's paths, or of the default source if it has none.
    pub fn read(
        &mut self,
        mut sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> Result<ScanSummary, Failure> {
        let Input { surroundings, paths, all, stored, .. } = self.input;
        if !paths.is_empty() {
            return self.read_paths(paths.clone(), sink);
        }
        let (folder, read) = if *stored {
            let (store, mut imported) = (Store::new(surroundings), ImportedIds::default());
            let files = store.files(*all, self.warnings).into_iter().rev().map(|(path, _)| path);
            let once = |task: ScannedTask| {
                if imported.is_new(&task.trace) { sink(task) } else { ControlFlow::Continue(()) }
            };
            (store.root().to_owned(), self.scan(files.collect(), None, once))
        } else {
            let folder = sessions_dir(surroundings, self.warnings);
            let paths = folder.exists().then(|| folder.clone()).into_iter().collect();
            (folder, self.scan(paths, (!all).then(|| Project::FolderOrBelow(surroundings.cwd.clone())), sink))
        };
        let hint = if *all { "" } else { " Try --all, for every project." };
        let nothing = || format!("No tasks among {}, in {}.{hint}", self.default_source(), folder.display());
        read.ok_or_else(|| Failure::NothingUsable(nothing()))
    }

    pub fn read_paths(
        &mut self,
        paths: Vec<PathBuf>,
        sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> Result<ScanSummary, Failure> {
        let place = match &paths[..] {
            [only] => crate::scan::name_of(only),
            _ => format!("the {} paths", paths.len()),
        };
        self.scan(paths, None, sink).ok_or_else(|| Failure::NothingUsable(format!("No tasks in {place}.")))
    }

    /// `None` if there was no task at all, of any age.
    fn scan(
        &mut self,
        paths: Vec<PathBuf>,
        project: Option<Project>,
        sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> Option<ScanSummary> {
        let (since, replay, view) = (self.since, self.replay.clone(), View::full(self.registry));
        let mut read = Scan { paths, project, since, replay, view }.run(self.progress, sink);
        self.warnings.append(&mut read.warnings);

        let already_judged = read.task_count - read.replayed_count;
        if already_judged > 0 && (self.input.sets.is_some() || self.replay.second_selection.is_some()) {
            let traces = counted(already_judged, "trace");
            self.warnings
                .push(format!("Only session files can be judged anew; that leaves {traces} as recorded."));
        }
        (read.task_count > 0).then_some(read)
    }
}
