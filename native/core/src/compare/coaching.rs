//! Analytics against Coach Mode, from the traces of daily use.

use super::{Cohort, Comparison, Sides, TITLE};
use crate::model::trace::Trace;
use crate::model::vocabulary::{Arm, Mode};
use crate::report::text::counted;
use crate::report::{Document, Style};

const HOLDOUT_HINT: &str =
    "For a randomized comparison, use Coach Mode and set coachHoldoutPercent in tooltime.json.";

/// Uses the drawn sessions if there are any, since only they make a fair comparison.
pub fn coaching_document(scope: &str, traces: &[&Trace]) -> Document {
    let live = || traces.iter().copied().filter(|trace| trace.mode != Mode::Off);
    let is_drawn = live().any(|trace| trace.arm.is_some());
    let cohort = |arm, mode| -> Cohort {
        live().filter(|trace| if is_drawn { trace.arm == Some(arm) } else { trace.mode == mode }).collect()
    };
    let (baseline, candidate) = (cohort(Arm::Holdout, Mode::Analytics), cohort(Arm::Coach, Mode::Coach));
    let names = Sides { baseline: if is_drawn { "Holdout" } else { "Analytics" }, candidate: "Coach" };
    let mut document = Comparison::new(&baseline, &candidate).document(&format!("{TITLE}: {scope}"), names);

    let others = traces.len() as u64 - baseline.item_count() - candidate.item_count();
    if others > 0 {
        let reason = if is_drawn { "from outside the draw" } else { "imported from Pi's sessions" };
        document.text(Style::Dim, format!("In neither cohort: {} {reason}.", counted(others, "task")));
    }
    if !is_drawn {
        document.text(Style::Dim, HOLDOUT_HINT);
    }
    document
}
