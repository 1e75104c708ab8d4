//! The catalog as `pi-tooltime detectors --json` and lab list it.

use serde::Serialize;
use ts_rs::TS;

use crate::detect::{Catalog, DetectorEntry, DetectorKind, Status};
use crate::model::names::{Code, RuleId, SetId};
use crate::model::vocabulary::Confidence;

/// One version of a detector set.
#[derive(Serialize, TS)]
pub struct SetInfo<'a> {
    id: &'a SetId,
    name: &'a str,
    version: u32,
    status: Status,
    /// Whether it runs when nothing is selected.
    default: bool,
    /// Whether it is part of `recommended`, which is the default selection.
    recommended: bool,
    summary: &'a str,
    detectors: Vec<DetectorInfo<'a>>,
}

/// A detector, with its manual page.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DetectorInfo<'a> {
    code: &'a Code,
    kind: DetectorKind,
    title: &'a str,
    confidences: &'a [Confidence],
    guidance_id: &'a RuleId,
    guidance: &'a str,
    finds: &'a str,
    why: &'a str,
    example: &'a str,
    quiet_on: &'a str,
}

/// Every set; or, given a code, the sets that have it, with that detector alone.
pub fn list<'a>(catalog: &'a Catalog, code: Option<&str>) -> Vec<SetInfo<'a>> {
    let sets = catalog.sets().iter().map(|set| {
        let wanted = set.detectors.iter().filter(|detector| code.is_none_or(|code| detector.code == code));
        SetInfo {
            id: &set.id,
            name: set.name(),
            version: set.version,
            status: set.status,
            default: set.default,
            recommended: set.default,
            summary: &set.summary,
            detectors: wanted.map(DetectorInfo::of).collect(),
        }
    });
    sets.filter(|set| code.is_none() || !set.detectors.is_empty()).collect()
}

impl<'a> DetectorInfo<'a> {
    fn of(detector: &'a DetectorEntry) -> Self {
        let DetectorEntry { code, title, confidences, rule, finds, why, example, quiet_on, .. } = detector;
        Self {
            code,
            kind: detector.kind,
            title,
            confidences,
            guidance_id: &rule.id,
            guidance: &rule.text,
            finds,
            why,
            example,
            quiet_on,
        }
    }
}
