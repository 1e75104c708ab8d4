//! Turns untrusted data into a trace that holds only allowed fields and fixed words, or refuses it.

use super::consistency;
use super::normalize::Normalizer;
use super::raw::RawTrace;
use crate::detect::Selection;
use crate::model::trace::Trace;
use crate::model::vocabulary::vocabulary;

vocabulary! {
    /// Why a value was refused as a trace, or that it had to be changed.
    Issue {
        Invalid = "invalid-trace",
        UnsupportedSchema = "unsupported-schema",
        Normalized = "normalized-trace",
        Inconsistent = "inconsistent-trace",
    }
}

/// Checks raw traces. It leaves out the findings and rule ids that are not of its sets.
#[derive(Clone, Copy, Debug)]
pub struct Decoder<'a>(pub &'a Selection);

/// A trace that has passed the checks.
#[derive(Debug)]
pub struct Decoded {
    pub trace: Trace,
    /// Something was safely removed or replaced.
    pub normalized: bool,
}

impl Decoder<'_> {
    pub fn decode(self, raw: RawTrace<'_>) -> Result<Decoded, Issue> {
        self.decode_with(raw, |_| {})
    }

    /// As [`Self::decode`], but forgives the 1 ms by which a call in an older stored file may outlast its task.
    pub fn decode_stored(self, raw: RawTrace<'_>) -> Result<Decoded, Issue> {
        self.decode_with(raw, consistency::clamp_overshoot)
    }

    fn decode_with(self, raw: RawTrace<'_>, mend: impl Fn(&mut Trace)) -> Result<Decoded, Issue> {
        let mut normalizer = Normalizer::new(self.0);
        let mut trace = normalizer.trace(raw)?;
        mend(&mut trace);
        if !consistency::holds(&trace) {
            return Err(Issue::Inconsistent);
        }
        if normalizer.lost_findings {
            trace.suspected_waste_ms = trace.time_of_findings();
            let left = trace.findings.iter().filter_map(|it| it.model_waste_ms).fold(0, u64::saturating_add);
            trace.model_waste_ms = trace.model_waste_ms.map(|ms| ms.min(left));
        }
        let normalized = trace.drop_dangling_references() | normalizer.changed;

        Ok(Decoded { trace, normalized })
    }
}
