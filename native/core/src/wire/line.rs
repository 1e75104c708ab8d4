//! Reads a trace from JSON: a line of a trace file or of a receiver's log, or a value that lab was given.

use std::ops::IndexMut;

use serde::de::MapAccess;

use super::json::{self, Fields, Object};
use super::raw::{CallField, FindingField, Raw, RawCall, RawFields, RawFinding, RawTrace, TraceField};
use super::{Decoded, Decoder, Issue, export};
use crate::model::trace::{MAX_CALLS, MAX_FINDINGS, MAX_RULE_IDS, MAX_SET_IDS, SCHEMA_VERSION, Trace};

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
    decoder.decode(&json::parse(object).filter(|_| object.starts_with('{')).ok_or(Issue::Invalid)?)
}

/// Every key that is read anywhere in a trace. JavaScript copies no others.
pub fn keys() -> Vec<&'static str> {
    let lists = ["calls", "findings", "injectedRuleIds", "detectorSets", "callSequences"];
    [TraceField::WORDS, CallField::WORDS, FindingField::WORDS, &lists].concat()
}

pub fn read(line: &str, decoder: Decoder<'_>) -> TraceLine {
    let Some(Line { own, kind, enclosed }) = json::parse(line) else { return TraceLine::NotJson };
    let decode = |raw| decoder.decode_stored(raw).map(|decoded| Box::new(decoded.trace));
    let decoded = match &enclosed {
        Some(enclosed) if kind.text() == Some(export::TYPE) => {
            if own.header[TraceField::SchemaVersion].whole() != Some(SCHEMA_VERSION.into()) {
                return TraceLine::Rejected(Issue::UnsupportedSchema);
            }
            decode(enclosed).map(TraceLine::Envelope)
        }
        _ => decode(&own).map(TraceLine::Trace),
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
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "type" => self.kind = json::value(object)?,
            "trace" => self.enclosed = Some(Box::new(json::fields(object)?)),
            _ => self.own.read(key, object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for RawTrace<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "calls" => self.calls = json::list::<Object<_>, MAX_CALLS, A>(object)?,
            "findings" => self.findings = json::list::<Object<_>, MAX_FINDINGS, A>(object)?,
            "injectedRuleIds" => self.injected_rule_ids = json::list::<Raw, MAX_RULE_IDS, A>(object)?,
            "detectorSets" => self.detector_sets = json::list::<Raw, MAX_SET_IDS, A>(object)?,
            _ => return read_scalar(&mut self.header, TraceField::parse(key), object),
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for RawCall<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        read_scalar(self, CallField::parse(key), object)
    }
}

impl<'de> Fields<'de> for RawFinding<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        if key == "callSequences" {
            return json::list::<Raw, MAX_CALLS, A>(object).map(|list| self.call_sequences = list);
        }
        read_scalar(&mut self.fields, FindingField::parse(key), object)
    }
}

fn read_scalar<'de, Field, const N: usize, A: MapAccess<'de>>(
    fields: &mut RawFields<'de, Field, N>,
    field: Option<Field>,
    object: &mut A,
) -> Result<(), A::Error>
where
    RawFields<'de, Field, N>: IndexMut<Field, Output = Raw<'de>>,
{
    fields.has_unknown |= field.is_none();
    match field {
        Some(field) => json::value(object).map(|value| fields[field] = value),
        None => json::skip(object),
    }
}
