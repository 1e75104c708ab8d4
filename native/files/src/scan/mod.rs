//! Streams tasks out of any mix of session files, trace files and envelope logs.

mod damage;
mod forks;
mod parallel;
mod source;

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use damage::Damage;
use forks::ForkLedger;
use source::{Kind, Probed, Source};
pub(crate) use source::{STANDARD_INPUT, expand, is_jsonl, name_of};
use tooltime_core::decode::View;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::Trace;

use crate::lines::{Chunk, MIB};
use crate::session::{Replay, ReplayOptions, Replayed};
use crate::trace_line::{self, TraceLine};

/// A longer line is skipped whole and counted.
pub const MAX_LINE_BYTES: usize = 32 * MIB;

pub struct Scan {
    /// Files, folders, or `-` for standard input.
    pub paths: Vec<PathBuf>,
    pub project: Option<Project>,
    /// Only tasks that ended at this moment or later.
    pub since: Option<Moment>,
    pub replay: ReplayOptions,
    pub view: View,
}

/// Where a session must have begun.
pub enum Project {
    Folder(PathBuf),
    FolderOrBelow(PathBuf),
}

impl Project {
    fn holds(&self, cwd: &Path) -> bool {
        match self {
            Self::Folder(folder) => cwd == folder,
            Self::FolderOrBelow(folder) => cwd.starts_with(folder),
        }
    }
}

pub struct ScannedTask {
    pub trace: Trace,
    pub rejudged: Option<Box<Trace>>,
    pub commands: Vec<(u64, Box<str>)>,
    /// Its file ends in the middle of it.
    pub is_open: bool,
}

impl ScannedTask {
    pub fn command(&self, sequence: u64) -> Option<&str> {
        self.commands.iter().find(|(of, _)| *of == sequence).map(|(_, command)| &**command)
    }
}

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
    Session(usize, Source),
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
        let sources = self.sources(&mut summary.warnings);
        let mut files: Vec<_> = sources.iter().map(|source| (source.name(), Damage::default())).collect();
        let first_messages: Vec<_> = sources.iter().map(|source| source.first_message_at).collect();
        let jobs = sources.into_iter().enumerate().flat_map(
            |(file, source)| -> Box<dyn Iterator<Item = Job> + Send> {
                match source.kind {
                    Kind::Session => Box::new([Job::Session(file, source)].into_iter()),
                    Kind::Traces => {
                        Box::new(source.into_chunks().map(move |chunk| Job::TraceChunk(file, chunk)))
                    }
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
                let settled = settled.map(|Replayed { trace, rejudged, commands, is_open, .. }| {
                    ScannedTask { is_open, trace, rejudged, commands }
                });
                let stored = output.traces.into_iter().map(|trace| ScannedTask {
                    trace,
                    rejudged: None,
                    commands: Vec::new(),
                    is_open: false,
                });
                (stored.chain(settled))
                    .inspect(|_| summary.task_count += 1)
                    .filter(|task| self.since.is_none_or(|since| task.trace.completed_at >= since))
                    .try_for_each(&mut sink)
            },
        );
        files.iter().for_each(|(name, damage)| damage.report(name, &mut summary));
        summary
    }

    fn sources(&self, warnings: &mut Vec<String>) -> Vec<Source> {
        let mut sources = Vec::new();
        for path in source::expand(&self.paths, warnings) {
            let name = source::name_of(&path);
            match Source::probe(&path, self.project.as_ref()) {
                Ok(Probed::Source(source)) => sources.push(source),
                Ok(Probed::OtherProject) => {}
                Ok(Probed::Empty) => warnings.push(format!("{name}: is empty")),
                Ok(Probed::UnknownKind) => warnings.push(format!(
                    "{name}: is not a Pi session, traces or Remote Export envelopes, with one JSON object on each line"
                )),
                Err(error) => warnings.push(format!("{name}: {error}")),
            }
        }
        sources.sort_by_key(|source| (source.kind, source.first_message_at));
        sources
    }

    fn work(&self, job: Job) -> Output {
        match job {
            Job::Session(file, source) => {
                let (mut replay, mut damage) = (Replay::new(&self.replay), Damage::default());
                for chunk in source.into_chunks() {
                    damage.read_lines(chunk, |_, _, line| replay.add_line(line));
                }
                Output { file, replayed: replay.finish(), damage, ..Output::default() }
            }
            Job::TraceChunk(file, chunk) => {
                let mut output = Output { file, ..Output::default() };
                output.damage.read_lines(chunk, |damage, number, line| {
                    match trace_line::read(line, &self.view) {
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
