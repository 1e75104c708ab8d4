//! The detector sets of this build, and each detector's manual page.

use std::collections::BTreeSet;

use tooltime_core::detect::{Catalog, DetectorEntry, DetectorKind, Selection};

use crate::Align::{Whole, Wrap};
use crate::{Cell, Document, Style};

/// The list of sets, or the page of one detector.
pub fn document(catalog: &Catalog, selected: &Selection, code: Option<&str>) -> Result<Document, String> {
    let Some(code) = code else { return Ok(list(catalog, selected)) };
    page(catalog, code).ok_or_else(|| unknown_code(catalog, code))
}

/// What to tell someone who has named a code that no set has.
pub fn unknown_code(catalog: &Catalog, code: &str) -> String {
    let codes: BTreeSet<_> =
        catalog.everything().detectors().map(|detector| detector.code.as_str()).collect();
    format!("Unknown detector {code:.80?}. This build has: {}", Vec::from_iter(codes).join(", "))
}

fn list(catalog: &Catalog, selected: &Selection) -> Document {
    let mut document = Document::titled("Detector sets");
    for set in catalog.sets() {
        let id = &set.id;
        let is_selected = selected.ids().contains(id);
        let standing = set.default.then_some("recommended");
        let marks = [Some(set.status.as_str()), standing, is_selected.then_some("selected")];
        document.heading(format!("{id} ({})", marks.into_iter().flatten().collect::<Vec<_>>().join(", ")));
        if !set.summary.is_empty() {
            document.indented(2, Style::Dim, &*set.summary);
        }
        let rows = set.detectors.iter().map(|detector| {
            let code = Cell::new(Style::Accent, format!("  {}", detector.code));
            vec![code, Cell::plain(format!("{} ({})", detector.title, confidences(detector)))]
        });
        document.table(&[Whole, Wrap], rows);
    }
    document
}

/// One section for each set that has the code; none if no set has.
fn page(catalog: &Catalog, code: &str) -> Option<Document> {
    let mut document = Document::titled(code);
    for set in catalog.sets() {
        for detector in set.detectors.iter().filter(|detector| detector.code == code) {
            document.heading(format!("In {}: {} ({})", set.id, detector.title, confidences(detector)));
            let rule = match detector.kind {
                DetectorKind::Finding => format!("Rule {}", detector.rule.id),
                DetectorKind::Overhead => "What you can do".to_owned(),
            };
            let sections = [
                ("Finds", &detector.finds),
                ("Why it costs", &detector.why),
                ("Example", &detector.example),
                ("Stays quiet on", &detector.quiet_on),
                (&rule, &detector.rule.text),
            ];
            // A set in JavaScript need not describe its detectors.
            for (label, text) in sections.into_iter().filter(|(_, text)| !text.is_empty()) {
                document.indented(2, Style::Accent, label);
                document.indented(4, Style::Plain, &**text);
            }
        }
    }
    (document.0.len() > 1).then_some(document)
}

/// Confidence decides what may become guidance, which an overhead never does.
fn confidences(detector: &DetectorEntry) -> String {
    if detector.kind == DetectorKind::Overhead {
        return detector.kind.to_string();
    }
    detector.confidences.iter().map(|confidence| confidence.as_str()).collect::<Vec<_>>().join(" or ")
}
