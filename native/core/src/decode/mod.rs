//! Turns untrusted data into a trace that holds only allowed fields and fixed words, or refuses it.

mod consistency;
mod normalize;
pub mod raw;

use normalize::Normalizer;
use raw::RawTrace;

use crate::model::trace::Trace;
use crate::model::vocabulary::vocabulary;
use crate::registry::{Registry, Selection};

vocabulary! {
    Issue {
        Invalid = "invalid-trace",
        UnsupportedSchema = "unsupported-schema",
        Normalized = "normalized-trace",
        Inconsistent = "inconsistent-trace",
    }
}

/// How much of a trace a reader is shown.
#[derive(Clone, Debug)]
pub struct View {
    /// Codes and rules of other sets are unknown.
    known: Selection,
    has_additions: bool,
}

impl View {
    /// Core v1's fields, with the codes of the given sets.
    pub fn core(known: Selection) -> Self {
        Self { known, has_additions: false }
    }

    /// Every field, and every code in this build.
    pub fn full(registry: &'static Registry) -> Self {
        Self { known: registry.everything(), has_additions: true }
    }

    pub fn has_additions(&self) -> bool {
        self.has_additions
    }

    /// Takes out of a sound trace what this view doesn't show, and says whether there was any.
    pub fn reduce(&self, trace: &mut Trace) -> bool {
        let counts = |trace: &Trace| (trace.findings.len(), trace.injected_rule_ids.len());
        let before = counts(trace);
        trace.injected_rule_ids.retain(|id| self.known.rule(id).is_some());
        trace.findings.retain(|finding| self.known.detector(finding.detector.code).is_some());
        if trace.findings.len() != before.0 {
            trace.suspected_waste_ms = trace.time_of_findings();
        }
        let mut changed = counts(trace) != before;
        if !self.has_additions {
            changed |= trace.detector_sets.take().is_some()
                | trace.user_wait_ms.take().is_some()
                | trace.source.take().is_some()
                | trace.arm.take().is_some();
            for call in &mut trace.calls {
                changed |= std::mem::take(&mut call.estimated) | call.program.take().is_some();
            }
        }
        changed
    }

    pub fn decode(&self, raw: &RawTrace<'_>) -> Result<Decoded, Issue> {
        self.decode_with(raw, |_| {})
    }

    /// As [`Self::decode`], but forgives the 1 ms by which a call in an older stored file may outlast its task.
    pub fn decode_stored(&self, raw: &RawTrace<'_>) -> Result<Decoded, Issue> {
        self.decode_with(raw, consistency::clamp_overshoot)
    }

    fn decode_with(&self, raw: &RawTrace<'_>, mend: impl Fn(&mut Trace)) -> Result<Decoded, Issue> {
        let mut normalizer = Normalizer::new(&self.known);
        let mut trace = normalizer.trace(raw)?;
        mend(&mut trace);
        if !consistency::holds(&trace) {
            return Err(Issue::Inconsistent);
        }
        if normalizer.lost_findings {
            trace.suspected_waste_ms = trace.time_of_findings();
        }
        let normalized = self.reduce(&mut trace) | normalizer.changed;
        Ok(Decoded { trace, normalized })
    }
}

#[derive(Debug)]
pub struct Decoded {
    pub trace: Trace,
    /// Something was safely removed or replaced.
    pub normalized: bool,
}
