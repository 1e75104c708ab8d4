//! Streams the tasks that a query names, each judged and as a trace.

use std::ops::ControlFlow::{self, Continue};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::tz::TimeZone;
use tooltime_core::analyze::Families;
use tooltime_core::coach::Guidance;
use tooltime_core::detect::{Catalog, Selection, detect};
use tooltime_core::model::count::counted;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::{Call, Trace};
use tooltime_files::config::Config;
use tooltime_files::formats::{ReplayOptions, TaskText};
use tooltime_files::scan::{self, Preferred, Progress, ProjectFilter, Scan, ScanSummary, ScannedTask};
use tooltime_files::store::{Store, gaps};
use tooltime_report::Context;
use tooltime_report::Words;

use crate::agents::{self, AgentChoice};
use crate::filter::{Sieve, describe, model_of};
use crate::query::{Filter, QueryError, TaskSource};

const UNREAD_INPUT: &str = "Standard input was not read. To read what is piped in, give - as the PATH.";

/// A judged task, with whatever its log says of it in its own words.
pub struct Task {
    pub trace: Arc<Trace>,
    pub text: TaskText,
    /// The calls past `maxCallsPerTask`, which the trace only adds up. Only a log still has them.
    pub dropped_calls: Vec<Call>,
}

impl Task {
    pub(crate) fn judged(task: ScannedTask, selection: &Selection) -> Self {
        let (timeline, text) = match task {
            ScannedTask::Stored(trace, text) => {
                return Self { trace: trace.into(), text, dropped_calls: Vec::new() };
            }
            ScannedTask::Replayed(task) => (task.timeline, task.text),
        };
        let is_too_long = timeline.calls.len() as u64 > timeline.header.limits.max_calls;
        let mut dropped_calls: Vec<_> =
            timeline.calls.iter().take_while(|_| is_too_long).map(|call| call.stored.clone()).collect();
        let trace = detect(&timeline, selection).into_trace(timeline);
        dropped_calls.retain(|call| trace.call(call.sequence).is_none());
        Self { trace: trace.into(), text, dropped_calls }
    }

    /// Its text, as the page takes it.
    pub fn words(&self) -> Words<'_> {
        let TaskText { project, prompt, calls, .. } = &self.text;
        let labels = calls.iter().map(|call| &*call.label).collect();
        Words { project: project.as_deref(), prompt: prompt.as_deref(), labels }
    }
}

impl AsMut<Trace> for Task {
    fn as_mut(&mut self) -> &mut Trace {
        Arc::make_mut(&mut self.trace)
    }
}

/// What a query that is asked inside Pi knows of the session that asks.
pub struct InsidePi {
    pub session_id: Id,
    /// The tasks of [`TaskSource::History`], oldest first.
    pub traces: Vec<Arc<Trace>>,
    /// The guidance that the next task would run under.
    pub guidance: Guidance,
}

/// Reads tasks under one config.
pub struct Reader<'a> {
    pub config: Config,
    pub context: Context,
    pub inside_pi: Option<InsidePi>,
    /// Whether the view shows commands, which are otherwise not kept.
    pub keeps_text: bool,
    /// Whether the view shows no trace, and so no fingerprint.
    pub hides_fingerprints: bool,
    /// Whether the user chose the sets, and so should be told of traces that keep their recorded findings.
    pub judges_anew: bool,
    /// Whether JSON or CSV is wanted, which lists more than the text does.
    pub is_for_programs: bool,
    progress: Progress<'a>,
    pub warnings: &'a mut Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(
        config: Config,
        catalog: &Catalog,
        progress: Progress<'a>,
        warnings: &'a mut Vec<String>,
    ) -> Self {
        let context =
            Context { catalog: catalog.clone(), zone: TimeZone::system(), thresholds: config.thresholds };
        Self {
            config,
            context,
            inside_pi: None,
            keeps_text: false,
            hides_fingerprints: false,
            judges_anew: false,
            is_for_programs: false,
            progress,
            warnings,
        }
    }

    /// Hands over every task.
    pub fn read(
        &mut self,
        source: &TaskSource,
        filter: &Filter,
        mut sink: impl FnMut(Task),
    ) -> Result<ScanSummary, QueryError> {
        self.read_while(source, filter, |task| {
            sink(task);
            Continue(())
        })
    }

    /// Hands over tasks until the sink has had enough.
    pub fn read_while(
        &mut self,
        source: &TaskSource,
        filter: &Filter,
        mut sink: impl FnMut(Task) -> ControlFlow<()>,
    ) -> Result<ScanSummary, QueryError> {
        let (selection, sieve) = (self.config.selection.clone(), self.sieve(filter)?);
        let (mut families, mut flow) = (Families::default(), Continue(()));
        let read = self.scan_preferring(Preferred::Live, source, &sieve, |task| {
            let task = Task::judged(task, &selection);
            if sieve.admits(|| model_of(&task.trace)) {
                flow = families.offer(task).map_or(Continue(()), &mut sink);
            }
            flow
        });
        if flow.is_continue() {
            let _ = families.finish().try_for_each(sink);
        }
        read
    }

    /// Hands over the tasks as their files give them, so those of logs are not yet judged. That is why a log
    /// counts here in place of its live trace.
    pub fn scan(
        &mut self,
        source: &TaskSource,
        filter: &Filter,
        mut sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> Result<ScanSummary, QueryError> {
        let (selection, sieve) = (self.config.selection.clone(), self.sieve(filter)?);
        self.scan_preferring(Preferred::Log, source, &sieve, |task| {
            let model = || match &task {
                ScannedTask::Stored(trace, _) => model_of(trace),
                ScannedTask::Replayed(task) => {
                    model_of(&detect(&task.timeline, &selection).into_trace(task.timeline.clone()))
                }
            };
            if sieve.admits(model) { sink(task) } else { Continue(()) }
        })
    }

    fn sieve<'f>(&mut self, filter: &'f Filter) -> Result<Sieve<'f>, QueryError> {
        // A task's project is part of its text.
        self.keeps_text |= filter.project.is_some();
        Sieve::new(filter, self.inside_pi.as_ref().map(|pi| &pi.session_id))
    }

    fn scan_preferring(
        &mut self,
        preferred: Preferred,
        source: &TaskSource,
        sieve: &Sieve<'_>,
        mut sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> Result<ScanSummary, QueryError> {
        let since = sieve.since;
        let mut sink = |task| if sieve.may_admit(&task) { sink(task) } else { Continue(()) };
        let environment = self.config.environment.clone();
        let (read, place) = match *source {
            TaskSource::Paths { ref paths } => {
                let place = match &paths[..] {
                    [only] => scan::name_of(only),
                    _ => format!("the {} paths", paths.len()),
                };
                (self.scan_files(paths.clone(), None, since, preferred, sink), format!("in {place}."))
            }
            TaskSource::Sessions { all_projects, agent } => {
                let folders = agent.unwrap_or(AgentChoice::Pi).folders(&environment, self.warnings);
                let paths = folders.iter().filter(|folder| folder.exists()).cloned().collect();
                let project = agents::project_filter(&environment, all_projects);
                let read = self.scan_files(paths, project, since, preferred, sink);
                let others = (!read.has_tasks && agent.is_none()).then(|| {
                    agents::suggest_others(&environment, all_projects, self.context.catalog.everything())
                });
                let place = [place_of(source, &folders, all_projects)].into_iter().chain(others.flatten());
                (read, place.collect::<Vec<_>>().join(" "))
            }
            TaskSource::Store { all_projects } => {
                let store = Store::new(&environment);
                let files = store.files(all_projects, self.warnings).into_iter().rev().map(|(path, _)| path);
                let (files, max_tasks) = (files.collect::<Vec<_>>(), self.config.max_tasks);
                let counts = files.iter().map(|file| (file.as_path(), gaps::recorded_count(file, max_tasks)));
                self.warnings.extend(gaps::compaction_warning(counts, max_tasks));
                (
                    self.scan_files(files, None, since, preferred, sink),
                    place_of(source, &[store.root().to_owned()], all_projects),
                )
            }
            // An empty history is no error: the views say that there are no tasks yet.
            TaskSource::History => {
                let _ = (self.inside_pi.iter().flat_map(|pi| &pi.traces))
                    .filter(|trace| since.is_none_or(|since| trace.completed_at >= since))
                    .try_for_each(|trace| {
                        sink(ScannedTask::Stored(Box::new(Trace::clone(trace)), TaskText::default()))
                    });
                return Ok(ScanSummary::default());
            }
        };
        let is_default_source = !matches!(source, TaskSource::Paths { .. });
        if is_default_source && self.inside_pi.is_none() && scan::has_piped_input() {
            self.warnings.push(UNREAD_INPUT.to_owned());
        }
        if !read.has_tasks {
            return Err(QueryError::NoTasks(format!("No tasks {place}")));
        }
        self.warnings.extend(sieve.warnings());
        Ok(read)
    }

    fn scan_files(
        &mut self,
        paths: Vec<PathBuf>,
        project: Option<ProjectFilter>,
        since: Option<Moment>,
        preferred: Preferred,
        sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> ScanSummary {
        let mut replay = ReplayOptions { keeps_text: self.keeps_text, ..replay_options(&self.config) };
        replay.classifier.hides_fingerprints = self.hides_fingerprints;
        let known = self.context.catalog.everything().clone();
        let mut read =
            Scan { paths, project, since, replay, known }.run_preferring(preferred, self.progress, sink);
        self.warnings.append(&mut read.warnings);

        let already_judged = read.task_count - read.replayed_count;
        if already_judged > 0 && self.judges_anew {
            let traces = counted(already_judged, "trace");
            self.warnings
                .push(format!("Only session files can be judged anew; that leaves {traces} as recorded."));
        }
        read
    }
}

pub fn replay_options(config: &Config) -> ReplayOptions {
    ReplayOptions { limits: config.limits, classifier: config.classifier.clone(), keeps_text: false }
}

fn place_of(source: &TaskSource, folders: &[PathBuf], all_projects: bool) -> String {
    let hint = if all_projects { "" } else { " Try --all, for every project." };
    format!(
        "among {}, in {}.{hint}",
        describe(source, &Filter::default()).unwrap_or_default(),
        folders.iter().map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(", ")
    )
}
