//! Streams tasks out of any mix of session files, trace files and envelope logs.

mod damage;
mod forks;
mod input;
mod parallel;

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use damage::Damage;
use forks::ForkLedger;
use input::{InputFile, Probed};
pub use input::{STANDARD_INPUT, expand, name_of};
use tooltime_core::detect::Selection;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::Trace;
use tooltime_core::wire::Decoder;
use tooltime_core::wire::line::{self, TraceLine};

use crate::formats::{Format, LOG_FORMATS, LogFormat, ReplayOptions, Replayed};
pub use crate::lines::is_jsonl;
use crate::lines::{Chunk, MIB};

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
    /// It was judged when it was recorded.
    Stored(Box<Trace>),
    /// It comes from a log, and has yet to be judged.
    Replayed(Box<Replayed>),
}

impl ScannedTask {
    pub fn session_id(&self) -> &Id {
        match self {
            Self::Stored(trace) => &trace.session_id,
            Self::Replayed(task) => &task.timeline.header.session_id,
        }
    }

    pub fn completed_at(&self) -> Moment {
        match self {
            Self::Stored(trace) => trace.completed_at,
            Self::Replayed(task) => task.timeline.ending.completed_at,
        }
    }
}

/// What a scan came across, besides the tasks that it handed over.
#[derive(Default)]
pub struct ScanSummary {
    /// Before `since` is applied.
    pub task_count: u64,
    /// Those of `task_count` that came from session files.
    pub replayed_count: u64,
    pub envelope_count: u64,
    pub skipped_line_count: u64,
    pub rejected_trace_count: u64,
    pub warnings: Vec<String>,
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
    envelope_count: u64,
    damage: Damage,
}

impl Scan {
    /// Traces come in their files' order, then the tasks of sessions, oldest first.
    pub fn run(
        &self,
        progress: Progress<'_>,
        mut sink: impl FnMut(ScannedTask) -> ControlFlow<()>,
    ) -> ScanSummary {
        let mut summary = ScanSummary::default();
        let inputs = self.inputs(&mut summary.warnings);
        let mut files: Vec<_> = inputs.iter().map(|input| (input.name(), Damage::default())).collect();
        let first_messages: Vec<_> = inputs.iter().map(|input| input.first_message_at).collect();
        let jobs = inputs.into_iter().enumerate().flat_map(
            |(file, input)| -> Box<dyn Iterator<Item = Job> + Send> {
                match input.format {
                    Format::Traces => {
                        Box::new(input.into_chunks().map(move |chunk| Job::TraceChunk(file, chunk)))
                    }
                    Format::Log(format) => Box::new([Job::Log(file, format, input)].into_iter()),
                }
            },
        );

        let mut ledger = ForkLedger::default();
        parallel::map_in_order(
            jobs,
            |job| self.work(job),
            |output| {
                progress(output.file, files.len());
                summary.envelope_count += output.envelope_count;
                files[output.file].1.merge(output.damage);
                output.replayed.into_iter().for_each(|task| ledger.offer(task));
                let next_file_begins =
                    first_messages.get(output.file + 1).map(|at| at.unwrap_or(Moment::EARLIEST));
                let settled = ledger.settle_before(next_file_begins).inspect(|_| summary.replayed_count += 1);
                let settled = settled.map(|task| ScannedTask::Replayed(Box::new(task)));
                let stored = output.traces.into_iter().map(|trace| ScannedTask::Stored(Box::new(trace)));
                (stored.chain(settled))
                    .inspect(|_| summary.task_count += 1)
                    .filter(|task| self.since.is_none_or(|since| task.completed_at() >= since))
                    .try_for_each(&mut sink)
            },
        );
        files.iter().for_each(|(name, damage)| damage.report(name, &mut summary));
        summary
    }

    fn inputs(&self, warnings: &mut Vec<String>) -> Vec<InputFile> {
        let mut inputs = Vec::new();
        for path in input::expand(&self.paths, warnings) {
            let name = input::name_of(&path);
            match InputFile::probe(&path, self.project.as_ref()) {
                Ok(Probed::InputFile(input)) => inputs.push(input),
                Ok(Probed::OtherProject) => {}
                Ok(Probed::Empty) => warnings.push(format!("{name}: is empty")),
                Ok(Probed::UnknownFormat) => warnings.push(format!(
                    "{name}: is not {}, traces or Remote Export envelopes, with one JSON object on each line",
                    LOG_FORMATS.iter().map(|format| format.name).collect::<Vec<_>>().join(", ")
                )),
                Err(error) => warnings.push(format!("{name}: {error}")),
            }
        }
        inputs.sort_by_key(|input| (matches!(input.format, Format::Log(_)), input.first_message_at));
        inputs
    }

    fn work(&self, job: Job) -> Output {
        match job {
            Job::Log(file, format, input) => {
                let mut replay = (format.reader)(&self.replay);
                let mut damage = Damage::default();
                for chunk in input.into_chunks() {
                    damage.read_lines(chunk, |_, _, line| replay.add_line(line));
                }
                Output { file, replayed: replay.finish(), damage, ..Output::default() }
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
        }
    }
}
