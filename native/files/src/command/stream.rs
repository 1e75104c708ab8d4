//! Traces as JSON Lines, read on a thread of their own no faster than they are taken.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, sync_channel};
use std::{io, thread};

use serde::Serialize;
use tooltime_core::registry::Registry;

use super::input::Reader;
use super::{Failure, Input};

const PIECE_BYTES: usize = 256 << 10;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Piece {
    /// Whole lines.
    Lines(String),
    End {
        warnings: Vec<String>,
        failure: Option<Failure>,
    },
}

/// Dropping it stops the reading.
pub struct TraceStream(Receiver<Piece>);

impl TraceStream {
    pub fn open(input: Input, registry: &'static Registry) -> io::Result<Self> {
        let (sender, receiver) = sync_channel(1);
        thread::Builder::new().spawn(move || {
            let (mut warnings, mut lines) = (Vec::new(), String::new());
            let read = Reader::new(&input, registry, &|_, _| {}, &mut warnings).and_then(|mut reader| {
                reader.read(|task| {
                    lines += &serde_json::to_string(&task.trace).expect("a trace is plain data");
                    lines.push('\n');
                    let is_unwanted = lines.len() >= PIECE_BYTES
                        && sender.send(Piece::Lines(std::mem::take(&mut lines))).is_err();
                    if is_unwanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                })
            });
            let _ = sender.send(Piece::Lines(lines));
            let _ = sender.send(Piece::End { warnings, failure: read.err() });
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
