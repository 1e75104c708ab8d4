//! Traces as JSON Lines, read on a thread of their own no faster than they are taken.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, sync_channel};
use std::{io, thread};

use serde::{Deserialize, Serialize};
use tooltime_core::detect::Catalog;
use tooltime_core::wire::stored::StoredTrace;
use ts_rs::TS;

use crate::command::Setup;
use crate::query::{Filter, QueryError, TaskSource};

const PIECE_BYTES: usize = 256 << 10;

/// Which traces to stream.
#[derive(Deserialize, TS)]
pub struct StreamRequest {
    setup: Setup,
    source: TaskSource,
    filter: Filter,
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
            let read = request.setup.reader(&catalog, &|_, _| {}, &mut warnings).and_then(|mut reader| {
                reader.read_while(&request.source, &request.filter, |task| {
                    lines += &StoredTrace::of(&task.trace, &catalog).to_line();
                    let is_unwanted = lines.len() >= PIECE_BYTES
                        && sender.send(Piece::Lines(std::mem::take(&mut lines))).is_err();
                    if is_unwanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                })
            });
            let _ = sender.send(Piece::Lines(lines));
            let _ = sender.send(Piece::End { warnings, error: read.err() });
        })?;
        Ok(Self(receiver))
    }
}

impl Iterator for TraceStream {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        self.0.recv().ok()
    }
}
