//! Traces as JSON Lines, read on a thread of their own no faster than they are taken.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, sync_channel};
use std::{io, thread};

use serde::{Deserialize, Serialize};
use tooltime_core::detect::Catalog;
use tooltime_core::model::count::counted;
use tooltime_core::wire::facts;
use ts_rs::TS;

use crate::command::Setup;
use crate::query::{Filter, QueryError, TaskSource};
use crate::reader::{Reader, has_only_traces};

const PIECE_BYTES: usize = 256 << 10;

/// Which traces to stream.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StreamRequest {
    setup: Setup,
    source: TaskSource,
    filter: Filter,
    /// Whether a line holds a task's facts, in place of its trace.
    #[ts(optional)]
    facts: Option<bool>,
    /// Whether each file gets a warning of its own, however many have the same problem.
    #[ts(optional)]
    every_warning: Option<bool>,
}

/// One part of the stream.
#[derive(Serialize, TS)]
#[serde(untagged)]
pub enum Piece {
    /// Whole lines.
    Lines(String),
    End {
        warnings: Vec<String>,
        error: Option<QueryError>,
    },
}

/// The receiving end. Dropping it stops the reading.
pub struct TraceStream(Receiver<Piece>);

impl TraceStream {
    pub fn open(request: StreamRequest, catalog: Catalog) -> io::Result<Self> {
        let (sender, receiver) = sync_channel(1);
        thread::Builder::new().spawn(move || {
            let (mut warnings, mut lines) = (Vec::new(), String::new());
            let read =
                request.setup.reader(&catalog, true, &|_, _| {}, &mut warnings).and_then(|mut reader| {
                    reader.asker.wants_every_warning = request.every_warning == Some(true);
                    let mut send = |line: String| {
                        lines += &line;
                        let is_unwanted = lines.len() >= PIECE_BYTES
                            && sender.send(Piece::Lines(std::mem::take(&mut lines))).is_err();
                        if is_unwanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                    };
                    if request.facts == Some(true) {
                        return read_facts(&mut reader, &request, send);
                    }
                    reader.read_traces(&request.source, &request.filter, |trace| send(trace.to_line()))
                });
            let _ = sender.send(Piece::Lines(lines));
            let _ = sender.send(Piece::End { warnings, error: read.err() });
        })?;
        Ok(Self(receiver))
    }
}

fn read_facts(
    reader: &mut Reader<'_>,
    request: &StreamRequest,
    mut send: impl FnMut(String) -> ControlFlow<()>,
) -> Result<(), QueryError> {
    let read = reader.read_timelines(&request.source, &request.filter, false, |timeline, _| {
        send(timeline.with_facts(|seen| facts::line(&timeline.header, seen)))
    })?;
    let stored_count = read.task_count - read.replayed_count;
    let reason = "--facts needs session files: a trace lacks the facts that detectors judge";
    if has_only_traces(&read) {
        return Err(QueryError::NoTasks(reason.to_owned()));
    } else if stored_count > 0 {
        reader.warnings.push(format!("{reason}. That leaves out {}.", counted(stored_count, "trace")));
    }
    Ok(())
}

impl Iterator for TraceStream {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        self.0.recv().ok()
    }
}
