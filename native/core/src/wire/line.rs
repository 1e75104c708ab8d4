//! Reads a trace from JSON: a line of a trace file or of a receiver's log, or a value that lab was given.

use super::raw::{RawTrace, TraceField};
use super::{Decoded, Decoder, Issue, export};
use crate::json::{self, Field, Fields, Raw, Reader};
use crate::model::trace::{SCHEMA_VERSION, Trace};

/// What one line of a file holds.
pub enum TraceLine {
    Trace(Box<Trace>),
    /// The trace in a Remote Export body.
    Envelope(Box<Trace>),
    Rejected(Issue),
    NotJson,
}

/// Decodes one JSON object as strictly as Core v1 would.
pub fn decode(object: &str, decoder: Decoder<'_>) -> Result<Decoded, Issue> {
    decoder.decode(json::parse(object).filter(|_| object.starts_with('{')).ok_or(Issue::Invalid)?)
}

/// Every key that is read anywhere in a trace. JavaScript copies no others.
pub fn keys() -> Vec<&'static str> {
    let mut keys = Vec::new();
    Trace::add_keys(&mut keys);
    keys.sort_unstable();
    keys.dedup();
    keys
}

pub fn read(line: &str, decoder: Decoder<'_>) -> TraceLine {
    let Some(Line { own, kind, enclosed }) = json::parse(line) else { return TraceLine::NotJson };
    let decode = |raw| decoder.decode_stored(raw).map(|decoded| Box::new(decoded.trace));
    let decoded = match enclosed {
        Some(enclosed) if kind.text() == Some(export::TYPE) => {
            if own.header[TraceField::SchemaVersion].whole() != Some(SCHEMA_VERSION) {
                return TraceLine::Rejected(Issue::UnsupportedSchema);
            }
            decode(*enclosed).map(TraceLine::Envelope)
        }
        _ => decode(own).map(TraceLine::Trace),
    };
    decoded.unwrap_or_else(TraceLine::Rejected)
}

#[derive(Default)]
struct Line<'a> {
    own: RawTrace<'a>,
    kind: Raw<'a>,
    enclosed: Option<Box<RawTrace<'a>>>,
}

impl<'de> Fields<'de> for Line<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "type" => self.kind = reader.value()?,
            "trace" => self.enclosed = Some(Box::new(reader.fields()?)),
            _ => self.own.read(key, reader)?,
        }
        Ok(())
    }
}
