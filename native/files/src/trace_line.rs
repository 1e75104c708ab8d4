//! One line of a trace file, or of a receiver's log of envelopes.

use serde::de::MapAccess;
use tooltime_core::decode::raw::{CallField, FindingField, Raw, RawCall, RawFinding, RawTrace, TraceField};
use tooltime_core::decode::{Issue, View};
use tooltime_core::model::trace::{
    MAX_CALLS, MAX_FINDINGS, MAX_RULE_IDS, MAX_SET_IDS, SCHEMA_VERSION, Trace,
};

use crate::envelope;
use crate::json::{self, Fields, Object};

pub enum TraceLine {
    Trace(Box<Trace>),
    Envelope(Box<Trace>),
    Rejected(Issue),
    NotJson,
}

pub fn read(line: &str, view: &View) -> TraceLine {
    let Some(Line { own, kind, enclosed }) = json::parse(line) else { return TraceLine::NotJson };
    let decode = |raw| view.decode_stored(raw).map(|decoded| Box::new(decoded.trace));
    let decoded = match &enclosed {
        Some(enclosed) if kind.text() == Some(envelope::TYPE) => {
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
            _ => return read_scalar(TraceField::parse(key).map(|field| &mut self.header[field]), object),
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for RawCall<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        read_scalar(CallField::parse(key).map(|field| &mut self[field]), object)
    }
}

impl<'de> Fields<'de> for RawFinding<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        if key == "callSequences" {
            return json::list::<Raw, MAX_CALLS, A>(object).map(|list| self.call_sequences = list);
        }
        read_scalar(FindingField::parse(key).map(|field| &mut self.fields[field]), object)
    }
}

/// A file's reader gives no `normalized-trace` warning, so an unknown field needs no note.
fn read_scalar<'de, A: MapAccess<'de>>(slot: Option<&mut Raw<'de>>, object: &mut A) -> Result<(), A::Error> {
    match slot {
        Some(slot) => json::value(object).map(|value| *slot = value),
        None => json::skip(object),
    }
}
