//! Streams the tasks that a query names.

use std::collections::BTreeSet;
use std::collections::HashSet;
use std::ops::ControlFlow::{self, Continue};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tooltime_core::analyze::Families;
use tooltime_core::coach::Guidance;
use tooltime_core::model::count::counted;
use tooltime_core::model::names::Id;
use tooltime_core::model::task::Task;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::Trace;
use tooltime_core::record::Timeline;
use tooltime_files::config::{Config, model_windows, sessions_dir};
use tooltime_files::formats::{Details, ReplayOptions};
use tooltime_files::scan::{
    self, Progress, ProjectFilter, Scan, ScanSummary, ScannedTask, TaskIdentity, TextHandover,
};
use tooltime_files::store::Store;
use tooltime_report::Context;
use ts_rs::TS;

use crate::agents::{self, AgentChoice};
use crate::filter::{TaskFilter, describe};
use crate::gaps;
use crate::query::{Filter, QueryError, TaskSource};

/// A log's tasks can come in order of their first responses, so one that is still to come may have begun this early.
const LONGEST_FIRST_TURN_MS: Ms = 3_600_000;
const UNREAD_INPUT: &str = "Standard input was not read. To read what is piped in, give - as the PATH.";

/// What a query that is asked inside Pi knows of the session that asks.
pub struct InsidePi {
    pub session_id: Id,
    /// The tasks of [`TaskSource::History`], oldest first.
    pub traces: Vec<Arc<Trace>>,
    /// The guidance that the next task would run under.
    pub guidance: Guidance,
    /// The running session's folder, if the traces are to get their words from Pi's logs.
    pub session_dir: Option<PathBuf>,
}

/// How a query was asked, besides what it asks.
#[derive(Default)]
pub struct Asker {
    pub inside_pi: Option<InsidePi>,
    /// The user chose the sets, and so should be told of traces that keep their recorded findings.
    pub has_chosen_sets: bool,
    /// JSON or CSV is wanted, which lists more than the text does.
    pub is_a_program: bool,
    /// Each file gets a warning of its own, however many have the same problem.
    pub wants_every_warning: bool,
}

/// Something that the figures should hold and don't, so that a gate can't rely on them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Lack {
    /// A file or a line was passed over.
    Input,
    /// A detector failed, or its module was not loaded.
    Findings,
}

/// Reads tasks under one config.
pub struct Reader<'a> {
    pub config: Config,
    pub context: Context,
    pub asker: Asker,
    progress: Progress<'a>,
    pub warnings: &'a mut Vec<String>,
    /// The input that is missing from the figures, file by file.
    pub passed_over: Vec<String>,
    pub lacks: BTreeSet<Lack>,
}

impl<'a> Reader<'a> {
    pub fn new(config: Config, asker: Asker, progress: Progress<'a>, warnings: &'a mut Vec<String>) -> Self {
        let environment = config.environment.clone();
        let context = Context {
            catalog: config.catalog.clone(),
            zone: TimeZone::system(),
            thresholds: config.thresholds,
            model_windows: Arc::new(move || model_windows(&environment)),
        };
        Self { config, context, asker, progress, warnings, passed_over: Vec::new(), lacks: BTreeSet::new() }
    }

    /// Hands over every task, ready to be added up.
    pub fn read(
        &mut self,
        source: &TaskSource,
        filter: &Filter,
        details: Details,
        mut sink: impl FnMut(Task),
    ) -> Result<ScanSummary, QueryError> {
        let (mut families, prices) = (Families::default(), self.config.prices.clone());
        let mut sink = |task: Task| sink(task.priced(&prices));
        let read = self.scan(source, filter, details, |task| {
            if let ScannedTask::Replayed(replayed) = &task
                && replayed.is_in_order
            {
                let earliest_to_come = replayed.task.started_at.minus(LONGEST_FIRST_TURN_MS);
                families.release_before(earliest_to_come).into_iter().for_each(&mut sink);
            }
            families.offer(task.into_task()).into_iter().for_each(&mut sink);
            Continue(())
        })?;
        families.finish().for_each(sink);
        self.warn_of_traces(&read, self.asker.has_chosen_sets);
        Ok(read)
    }

    /// Hands over each task's trace as it is stored, until the sink has had enough.
    pub fn read_traces(
        &mut self,
        source: &TaskSource,
        filter: &Filter,
        mut sink: impl FnMut(&Trace) -> ControlFlow<()>,
    ) -> Result<(), QueryError> {
        let details = Details { fingerprints: true, ..Details::default() };
        let read = self.scan(source, filter, details, |task| sink(task.task()))?;
        self.warn_of_traces(&read, self.asker.has_chosen_sets);
        Ok(())
    }

    /// Hands over the timeline of each task that has a log, for the caller to judge.
    pub fn read_timelines(
        &mut self,
        source: &TaskSource,
        filter: &Filter,
        text: bool,
        mut sink: impl FnMut(&Timeline, &TaskText) -> ControlFlow<()>,
    ) -> Result<ScanSummary, QueryError> {
        self.scan(
            source,
            filter,
            Details { text, timelines: true, ..Details::default() },
            |task| match task {
                ScannedTask::Replayed(replayed) if !replayed.task.between_tasks => {
                    replayed.timeline.iter().try_for_each(|timeline| sink(timeline, &replayed.task.text))
                }
                _ => Continue(()),
            },
        )
    }

    /// Tells someone who wants the tasks judged anew of those that can't be.
    pub fn warn_of_traces(&mut self, read: &ScanSummary, judges_anew: bool) {
        let already_judged = read.task_count - read.replayed_count;
        if already_judged > 0 && judges_anew {
            let traces = counted(already_judged, "trace");
            self.warnings
                .push(format!("Only session files can be judged anew; that leaves {traces} as recorded."));
        }
    }

    fn scan(
        &mut self,
        source: &TaskSource,
        filter: &Filter,
        mut details: Details,
        mut sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> Result<ScanSummary, QueryError> {
        // A task's project is part of its text.
        details.text |= filter.project.is_some();
        let checked = TaskFilter::new(filter, self.asker.inside_pi.as_ref().map(|pi| &pi.session_id))?;
        let since = checked.since;
        let words = self.words_in_logs(source, since, details);
        let mut sink = |mut task: ScannedTask| {
            if let (Some(words), ScannedTask::Stored(task)) = (&words, &mut task) {
                task.text = words.text_of(TaskIdentity::of(task), task);
            }
            if checked.admits(task.task()) { sink(task) } else { Continue(()) }
        };
        let environment = self.config.environment.clone();
        let (read, place) = match *source {
            TaskSource::Paths { ref paths } => {
                let place = match &paths[..] {
                    [only] => scan::name_of(only),
                    _ => format!("the {} paths", paths.len()),
                };
                (self.scan_files(paths.clone(), None, since, details, sink), format!("in {place}."))
            }
            TaskSource::Sessions { all_projects, ref agent } => {
                let folders = AgentChoice::new(agent.as_deref())?.folders(&environment, self.warnings);
                let paths = folders.iter().filter(|folder| folder.exists()).cloned().collect();
                let project = agents::project_filter(&environment, all_projects);
                let read = self.scan_files(paths, project, since, details, sink);
                let others = (!read.has_tasks && agent.is_none()).then(|| {
                    agents::suggest_others(&environment, all_projects, self.context.catalog.everything())
                });
                let place = [place_of(source, &folders, all_projects)].into_iter().chain(others.flatten());
                (read, place.collect::<Vec<_>>().join(" "))
            }
            TaskSource::Store { all_projects } => {
                let store = Store::new(&environment);
                let mut missing = Vec::new();
                let files = store.files(all_projects, &mut missing).into_iter().rev().map(|(path, _)| path);
                let mut gaps = store.gaps(all_projects);
                gaps.retain(|gap| checked.meets(gap));
                missing.extend(gaps::in_words(&gaps));
                self.pass_over(&missing);
                (
                    self.scan_files(files.collect(), None, since, details, sink),
                    place_of(source, &[store.root().to_owned()], all_projects),
                )
            }
            TaskSource::LogsAndStore { ref session_dir } => {
                let stored =
                    Store::new(&environment).files(false, self.warnings).into_iter().map(|(path, _)| path);
                let project = Some(ProjectFilter::Folder(environment.cwd.clone()));
                let mut logged = HashSet::new();
                let read = self.scan_files(self.log_folders(session_dir), project, since, details, |task| {
                    logged.insert(task.task().session_id.clone());
                    sink(task)
                });
                // A log has every turn of its session, so the store only stands in for those that are gone.
                let rest = self.scan_files(stored.collect(), None, since, details, |task| {
                    if logged.contains(&task.task().session_id) { Continue(()) } else { sink(task) }
                });
                (if read.has_tasks { read } else { rest }, "in this project.".to_owned())
            }
            // An empty history is no error: the views say that there are no tasks yet.
            TaskSource::History => {
                let _ = (self.asker.inside_pi.iter().flat_map(|pi| &pi.traces))
                    .filter(|trace| since.is_none_or(|since| trace.completed_at >= since))
                    .try_for_each(|trace| sink(ScannedTask::Stored(Box::new(Trace::clone(trace).into()))));
                return Ok(ScanSummary::default());
            }
        };
        let is_default_source = !matches!(source, TaskSource::Paths { .. });
        if is_default_source && self.asker.inside_pi.is_none() && scan::has_piped_input() {
            self.warnings.push(UNREAD_INPUT.to_owned());
        }
        if !read.has_tasks {
            return Err(QueryError::NoTasks(format!("No tasks {place}")));
        }
        self.warnings.extend(checked.warnings());
        Ok(read)
    }

    fn log_folders(&self, session_dir: &Path) -> Vec<PathBuf> {
        let folders = [sessions_dir(&self.config.environment, &mut Vec::new()), session_dir.to_owned()];
        folders.into_iter().filter(|folder| folder.is_dir()).collect()
    }

    /// A stored trace has no words, but Pi's log of its task has. What is wrong with a log is no news here.
    fn words_in_logs(
        &self,
        source: &TaskSource,
        since: Option<Moment>,
        details: Details,
    ) -> Option<TextHandover> {
        let session_dir = self.asker.inside_pi.as_ref()?.session_dir.as_ref().filter(|_| details.text)?;
        let is_of_one_project = matches!(source, TaskSource::History);
        let scan = Scan {
            paths: self.log_folders(session_dir),
            project: is_of_one_project.then(|| ProjectFilter::Folder(self.config.environment.cwd.clone())),
            since,
            replay: ReplayOptions {
                selection: Default::default(),
                ..ReplayOptions::new(&self.config, details)
            },
            known: Default::default(),
        };
        let mut words = TextHandover::default();
        scan.run(self.progress, |task| {
            words.keep(TaskIdentity::of(task.task()), task.into_task());
            Continue(())
        });
        Some(words)
    }

    fn scan_files(
        &mut self,
        paths: Vec<PathBuf>,
        project: Option<ProjectFilter>,
        since: Option<Moment>,
        details: Details,
        mut sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> ScanSummary {
        let replay = ReplayOptions::new(&self.config, details);
        let known = self.context.catalog.everything().clone();
        let read = Scan { paths, project, since, replay, known }.run(self.progress, |task| {
            self.lacks.extend(task.task().lacks_findings.then_some(Lack::Findings));
            sink(task)
        });
        let (every, warned_count) = (read.problems.one_by_one(), self.warnings.len());
        self.pass_over(&every);
        if !self.asker.wants_every_warning {
            self.warnings.splice(warned_count.., read.problems.in_brief());
        }
        read
    }

    fn pass_over(&mut self, warnings: &[String]) {
        self.warnings.extend_from_slice(warnings);
        self.passed_over.extend_from_slice(warnings);
        self.lacks.extend((!warnings.is_empty()).then_some(Lack::Input));
    }
}

/// Filters that leave no task are no error, but traces in place of logs are one for a view that needs logs.
pub fn has_only_traces(read: &ScanSummary) -> bool {
    read.task_count > 0 && read.replayed_count == 0
}

fn place_of(source: &TaskSource, folders: &[PathBuf], all_projects: bool) -> String {
    let hint = if all_projects { "" } else { " Try --all, for every project." };
    format!(
        "among {}, in {}.{hint}",
        describe(source, &Filter::default()).unwrap_or_default(),
        folders.iter().map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(", ")
    )
}
