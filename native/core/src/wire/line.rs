//! Reads a trace from JSON: a line of a trace file or of a receiver's log, or a value that lab was given.

use serde::de::MapAccess;

use super::json::{self, Fields, Object};
use super::raw::{self, Raw, RawFinding, RawList, RawOverhead, RawTrace, RawTurn, TraceField};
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
    let of_traces = [
        "calls",
        "findings",
        "injectedRuleIds",
        "detectorSets",
        "usage",
        "turns",
        "overheads",
        "droppedCalls",
    ];
    [&FLAT_KEYS.concat()[..], &of_traces, &["callSequences", "turnSequences", "relatedSequences"]].concat()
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
            "usage" => self.usage = Some(json::fields(object)?),
            "turns" => self.turns = json::list::<Object<_>, MAX_CALLS, A>(object)?,
            "overheads" => self.overheads = json::list::<Object<_>, MAX_FINDINGS, A>(object)?,
            "droppedCalls" => self.dropped_calls = json::list::<Object<_>, MAX_FINDINGS, A>(object)?,
            _ => self.header.read(key, object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for RawFinding<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "callSequences" => self.call_sequences = sequences(object)?,
            "turnSequences" => self.turn_sequences = sequences(object)?,
            "relatedSequences" => self.related_sequences = sequences(object)?,
            _ => self.fields.read(key, object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for RawOverhead<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "callSequences" => self.call_sequences = sequences(object)?,
            "turnSequences" => self.turn_sequences = sequences(object)?,
            _ => self.fields.read(key, object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for RawTurn<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "usage" => self.usage = Some(json::fields(object)?),
            _ => self.fields.read(key, object)?,
        }
        Ok(())
    }
}

fn sequences<'de, A: MapAccess<'de>>(object: &mut A) -> Result<RawList<Raw<'de>>, A::Error> {
    json::list::<Raw, MAX_CALLS, A>(object)
}

/// Reads each of these objects, whose keys all hold one value.
macro_rules! flat_objects {
    ($($object:ident: $field:ident),+) => {
        const FLAT_KEYS: &[&[&str]] = &[$(raw::$field::WORDS),+];

        $(impl<'de> Fields<'de> for raw::$object<'de> {
            fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
                match raw::$field::parse(key) {
                    Some(field) => json::value(object).map(|value| self[field] = value),
                    None => json::skip(object).map(|()| self.has_unknown = true),
                }
            }
        })+
    };
}

flat_objects! {
    RawHeader: TraceField,
    RawCall: CallField,
    RawFindingFields: FindingField,
    RawTurnFields: TurnField,
    RawUsage: UsageField,
    RawOverheadFields: OverheadField,
    RawDroppedCalls: DroppedField
}
