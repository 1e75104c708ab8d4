//! Lets each task of a scan through once, and as its live trace if the files hold one.

use std::io;
use std::ops::ControlFlow::Continue;

use tooltime_core::model::vocabulary::Source;
use tooltime_core::wire::Decoder;
use tooltime_core::wire::line::{self, TraceLine};

use super::handover::TextHandover;
use super::input::InputFile;
use super::{Scan, ScannedTask, SeenTasks, TaskIdentity, parallel};
use crate::lines::Chunk;

/// The filter that every task of a scan passes.
pub struct CountOnce<'a> {
    scan: &'a Scan,
    seen: SeenTasks,
    /// The trace files. Their live traces are looked for only when a replayed task turns up, so that a
    /// store of nothing but live traces is read once.
    unannounced: Vec<InputFile>,
    has_trace_files: bool,
    handover: TextHandover,
}

impl<'a> CountOnce<'a> {
    pub fn new(scan: &'a Scan, trace_files: Vec<InputFile>) -> Self {
        let (seen, handover) = Default::default();
        Self { scan, seen, has_trace_files: !trace_files.is_empty(), unannounced: trace_files, handover }
    }

    /// Gives the task back unless it is a copy.
    pub fn admit(&mut self, task: ScannedTask) -> Option<ScannedTask> {
        let identity = TaskIdentity::of(task.task());
        if !identity.is_live && !self.unannounced.is_empty() {
            self.announce_live_traces();
        }
        match (self.seen.insert(identity), task) {
            (true, ScannedTask::Stored(mut task)) => {
                task.text = self.handover.text_of(identity, &task);
                Some(ScannedTask::Stored(task))
            }
            (true, replayed) => Some(replayed),
            (false, ScannedTask::Replayed(replayed))
                if self.scan.replay.details.text && self.has_trace_files =>
            {
                self.handover.keep(identity, replayed.task);
                None
            }
            (false, _) => None,
        }
    }

    /// Damage is passed over here, and reported when the files are read for their tasks.
    fn announce_live_traces(&mut self) {
        // Only a replayed trace names a kind of log, and parsing such traces twice would be the larger part of the work.
        let sources: Vec<_> = Source::WORDS.iter().map(|log| format!(r#""source":"{log}""#)).collect();
        let decoder = Decoder(&self.scan.known);
        let identities_in = |chunk: io::Result<Chunk>| -> Vec<_> {
            let lines = chunk.iter().flat_map(Chunk::lines).filter_map(|(_, line)| line);
            let maybe_live = lines.filter(|line| !sources.iter().any(|source| line.contains(source)));
            let identities = maybe_live.filter_map(|line| match line::read(&line, decoder) {
                TraceLine::Trace(trace) => Some(TaskIdentity::of(&trace)),
                _ => None,
            });
            identities.collect()
        };
        let chunks = std::mem::take(&mut self.unannounced).into_iter().flat_map(InputFile::into_chunks);
        parallel::map_in_order(chunks, identities_in, |identities| {
            identities.into_iter().for_each(|identity| self.seen.announce(identity));
            Continue(())
        });
    }
}
