//! Streams tasks out of any mix of session files, trace files and envelope logs.

mod age;
mod children;
mod compressed;
mod damage;
mod forks;
mod handover;
mod input;
mod once;
mod parallel;
mod paths;
mod problems;
mod seen;
mod standard_input;
mod survey;
mod unreadable;

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use children::Parents;
use damage::Damage;
use forks::Unsettled;
use input::InputFile;
use once::CountOnce;
use survey::Survey;
use tooltime_core::detect::Selection;
use tooltime_core::model::task::Task;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::Trace;
use tooltime_core::wire::Decoder;
use tooltime_core::wire::line::{self, TraceLine};

use crate::formats::{Format, LogFormat, ReplayOptions, Replayed};
use crate::lines::{Chunk, MIB};

pub use handover::TextHandover;
pub use input::read_log;
pub use paths::{STANDARD_INPUT, expand, name_of};
pub use problems::Problems;
pub use seen::{SeenTasks, TaskIdentity};
pub use standard_input::has_piped_input;

pub use crate::lines::is_jsonl;

/// A longer line is skipped whole and counted.
pub const MAX_LINE_BYTES: usize = 32 * MIB;

/// Which files to read, and how.
pub struct Scan {
    /// Files, folders, or `-` for standard input.
    pub paths: Vec<PathBuf>,
    pub project: Option<ProjectFilter>,
    /// Only tasks that ended at this moment or later.
    pub since: Option<Moment>,
    pub replay: ReplayOptions,
    /// The sets whose findings are kept when traces are read.
    pub known: Selection,
}

/// Where a session must have begun.
pub enum ProjectFilter {
    Folder(PathBuf),
    FolderOrBelow(PathBuf),
}

impl ProjectFilter {
    fn holds(&self, cwd: &Path) -> bool {
        match self {
            Self::Folder(folder) => cwd == folder,
            Self::FolderOrBelow(folder) => cwd.starts_with(folder),
        }
    }
}

/// A task as a file gave it.
pub enum ScannedTask {
    /// It was judged when it was recorded. It has text only if its session's log was read too.
    Stored(Box<Task>),
    /// It comes from a log.
    Replayed(Box<Replayed>),
}

impl ScannedTask {
    pub fn task(&self) -> &Task {
        match self {
            Self::Stored(task) => task,
            Self::Replayed(replayed) => &replayed.task,
        }
    }

    pub fn into_task(self) -> Task {
        match self {
            Self::Stored(task) => *task,
            Self::Replayed(replayed) => replayed.task,
        }
    }
}

/// What a scan came across, besides the tasks that it handed over.
#[derive(Default)]
pub struct ScanSummary {
    /// Of the files that were read, before `since` is applied.
    pub task_count: u64,
    /// There are tasks, though perhaps only in logs that were too old to be read.
    pub has_tasks: bool,
    /// Those of `task_count` that came from session files.
    pub replayed_count: u64,
    pub envelope_count: u64,
    pub skipped_line_count: u64,
    pub rejected_trace_count: u64,
    pub problems: Problems,
}

/// Told how many files are done, of how many.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

enum Job {
    Log(usize, &'static LogFormat, InputFile),
    TraceChunk(usize, io::Result<Chunk>),
}

#[derive(Default)]
struct Output {
    file: usize,
    traces: Vec<Trace>,
    replayed: Vec<Replayed>,
    /// More of the same log is to come.
    is_partial: bool,
    envelope_count: u64,
    damage: Damage,
}

impl Scan {
    /// Hands over each task once: those of logs, oldest first, and then traces in their files' order. A task
    /// that was also recorded live is handed over as that trace, which was measured and knows of dialogs. But a
    /// caller who wants timelines gets the log's.
    pub fn run(
        &self,
        progress: Progress<'_>,
        mut sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> ScanSummary {
        let mut summary = ScanSummary::default();
        let mut survey = Survey::of(self, &mut summary.problems);
        let inputs = std::mem::take(&mut survey.inputs);
        let mut files: Vec<_> = inputs.iter().map(|input| (input.name(), Damage::default())).collect();
        // When each log's first task may begin. After the last log, every task is settled.
        let log_starts: Vec<_> = (inputs.iter())
            .map(|input| {
                matches!(input.format, Format::Log(_))
                    .then(|| input.first_message_at.unwrap_or(Moment::EARLIEST))
            })
            .collect();
        let trace_files = inputs.iter().filter(|input| matches!(input.format, Format::Traces));
        let unannounced = trace_files.filter(|_| !self.replay.details.timelines).filter_map(InputFile::again);
        let mut once = CountOnce::new(self, unannounced.collect());

        let parents = Parents::new(&survey.paths, &self.replay);
        let mut unsettled = Unsettled::default();
        parallel::stream_in_order(
            jobs_of(inputs),
            |job, hand_over| self.work(job, &parents, hand_over),
            |output| {
                progress(output.file, files.len());
                summary.envelope_count += output.envelope_count;
                files[output.file].1.merge(output.damage);
                output.replayed.into_iter().for_each(|task| unsettled.offer(task, output.file));
                let next_start = log_starts.get(output.file + 1).copied().flatten();
                let settled = unsettled.settle_before(if output.is_partial {
                    Some(Moment::EARLIEST)
                } else {
                    next_start
                });
                // A trace that is between tasks and holds nothing has only served to keep its copies out.
                let settled = settled.filter(|it| !it.task.between_tasks || it.task.usage.is_some());
                let settled = settled.map(|task| ScannedTask::Replayed(Box::new(task)));
                let stored =
                    output.traces.into_iter().map(|trace| ScannedTask::Stored(Box::new(trace.into())));
                (stored.chain(settled))
                    .filter_map(|task| once.admit(task))
                    .inspect(|task| {
                        summary.task_count += task.task().count();
                        summary.replayed_count +=
                            task.task().count() * u64::from(matches!(task, ScannedTask::Replayed(_)));
                    })
                    .filter(|task| self.since.is_none_or(|since| task.task().completed_at >= since))
                    .try_for_each(&mut sink)
            },
        );
        files.iter().for_each(|(name, damage)| damage.report(name, &mut summary));
        summary.has_tasks = summary.task_count > 0 || survey.has_old_tasks(self);
        summary
    }

    fn work(&self, job: Job, parents: &Parents<'_>, hand_over: &dyn Fn(Output) -> ControlFlow<()>) {
        let output = match job {
            Job::Log(file, format, input) => {
                let mut children = parents.children_in(&input);
                let (replayed, damage) = input.replay(format, &self.replay, |surplus| {
                    hand_over(Output {
                        file,
                        replayed: children.mark(surplus),
                        is_partial: true,
                        ..Output::default()
                    })
                });
                Output { file, replayed: children.mark(replayed), damage, ..Output::default() }
            }
            Job::TraceChunk(file, chunk) => {
                let mut output = Output { file, ..Output::default() };
                output.damage.read_lines(chunk, |damage, number, line| {
                    match line::read(line, Decoder(&self.known)) {
                        TraceLine::Trace(trace) => output.traces.push(*trace),
                        TraceLine::Envelope(trace) => {
                            output.envelope_count += 1;
                            output.traces.push(*trace);
                        }
                        TraceLine::Rejected(issue) => damage.reject(number, issue),
                        TraceLine::NotJson => return false,
                    }
                    true
                });
                output
            }
        };
        let _ = hand_over(output);
    }
}

/// A log is one job, and a trace file is one for each chunk.
fn jobs_of(inputs: Vec<InputFile>) -> impl Iterator<Item = Job> + Send {
    inputs.into_iter().enumerate().flat_map(|(file, input)| -> Box<dyn Iterator<Item = Job> + Send> {
        match input.format {
            Format::Traces => Box::new(input.into_chunks().map(move |chunk| Job::TraceChunk(file, chunk))),
            Format::Log(format) => Box::new([Job::Log(file, format, input)].into_iter()),
        }
    })
}
