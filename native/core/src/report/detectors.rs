//! The detector sets of this build, and each detector's manual page.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Align::{Left, Whole};
use super::{Cell, Document, Style};
use crate::model::vocabulary::Confidence;
use crate::registry::{Detector, LoadedSet, Registry, Selection, Status};

#[derive(Serialize)]
pub struct SetJson {
    id: &'static str,
    name: &'static str,
    version: u32,
    status: Status,
    default: bool,
    summary: &'static str,
    detectors: Vec<DetectorJson>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DetectorJson {
    code: &'static str,
    title: &'static str,
    confidences: &'static [Confidence],
    guidance_id: &'static str,
    guidance: &'static str,
    finds: &'static str,
    why: &'static str,
    example: &'static str,
    quiet_on: &'static str,
}

/// Every set; or, given a code, the sets that have it, with that detector alone.
pub fn to_json(registry: &'static Registry, code: Option<&str>) -> Vec<SetJson> {
    let sets = registry.sets().iter().map(|LoadedSet { set, id, detectors }| {
        let wanted = detectors.iter().filter(|detector| code.is_none_or(|code| code == detector.code));
        let detectors = wanted.map(
            |&&Detector { code, title, confidences, rule, finds, why, example, quiet_on, .. }| DetectorJson {
                code,
                title,
                confidences,
                guidance_id: rule.id,
                guidance: rule.text,
                finds,
                why,
                example,
                quiet_on,
            },
        );
        let (name, version, status, default, summary) =
            (set.name, set.version, set.status, set.default, set.summary);
        SetJson { id, name, version, status, default, summary, detectors: detectors.collect() }
    });
    sets.filter(|set| code.is_none() || !set.detectors.is_empty()).collect()
}

/// The list of sets, or the page of one detector.
pub fn document(
    registry: &'static Registry,
    selected: &Selection,
    code: Option<&str>,
) -> Result<Document, String> {
    let Some(code) = code else { return Ok(list(registry, selected)) };
    page(registry, code).ok_or_else(|| {
        let codes: BTreeSet<_> = registry.everything().detectors().map(|detector| detector.code).collect();
        format!("Unknown detector {code:.80?}. This build has: {}", Vec::from_iter(codes).join(", "))
    })
}

fn list(registry: &Registry, selected: &Selection) -> Document {
    let mut document = Document::titled("Detector sets");
    for LoadedSet { set, id, detectors } in registry.sets() {
        let is_selected = selected.ids().iter().any(|selected| selected == id);
        let marks =
            [Some(set.status.as_str()), set.default.then_some("default"), is_selected.then_some("selected")];
        document.heading(format!("{id} ({})", marks.into_iter().flatten().collect::<Vec<_>>().join(", ")));
        document.indented(2, Style::Dim, set.summary);
        let rows = detectors.iter().map(|detector| {
            let code = Cell::new(Style::Accent, format!("  {}", detector.code));
            vec![code, Cell::plain(detector.title), Cell::dim(confidences(detector))]
        });
        document.table(&[Whole, Left, Left], rows);
    }
    document
}

/// One section for each set that has the code; none if no set has.
fn page(registry: &Registry, code: &str) -> Option<Document> {
    let mut document = Document::titled(code);
    for loaded in registry.sets() {
        for detector in loaded.detectors.iter().filter(|detector| detector.code == code) {
            document.heading(format!("In {}: {} ({})", loaded.id, detector.title, confidences(detector)));
            let rule = format!("Rule {}", detector.rule.id);
            for (label, text) in [
                ("Finds", detector.finds),
                ("Why it costs", detector.why),
                ("Example", detector.example),
                ("Stays quiet on", detector.quiet_on),
                (&rule, detector.rule.text),
            ] {
                document.indented(2, Style::Accent, label);
                document.indented(4, Style::Plain, text);
            }
        }
    }
    (document.0.len() > 1).then_some(document)
}

fn confidences(detector: &Detector) -> String {
    detector.confidences.iter().map(|confidence| confidence.as_str()).collect::<Vec<_>>().join(" or ")
}
