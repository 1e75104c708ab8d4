//! What a reader must know to read the figures rightly.

use tooltime_core::analyze::Analysis;
use tooltime_core::detect::Catalog;
use tooltime_core::model::time::Ms;

use crate::format::{count, counted, duration, percent};

/// Each is a sentence of fixed words and numbers, which a model may be shown.
pub fn caveats(analysis: &Analysis) -> Vec<String> {
    let (totals, estimated, turnless) =
        (&analysis.totals, analysis.estimated, analysis.turns.turnless_task_count);
    let mut notes = Vec::new();
    if turnless > 0 && turnless < totals.task_count {
        let (verb, their) = if turnless == 1 { ("has", "its") } else { ("have", "their") };
        notes.push(format!(
            "{} {verb} no turns, so {their} model time and cost are unknown.",
            counted(turnless, "task")
        ));
    }
    notes.extend(super::money::list_prices(analysis));
    if analysis.subagent_count > 0 {
        notes.push(format!(
            "The time of {} counts only where the parent was idle.",
            counted(analysis.subagent_count, "subagent task")
        ));
    }
    if estimated.call_count > 0 {
        let (calls, time) = (counted(estimated.call_count, "call"), duration(estimated.call_ms));
        let share = percent(estimated.call_ms, totals.tool_call_ms);
        notes.push(format!("Timings are estimated for {calls} ({time}, {share} of the calls' time)."));
    }
    notes.extend(overlap(totals.tool_call_ms, totals.tool_wall_ms));
    let finding_sum =
        analysis.findings().iter().fold(0, |sum: Ms, group| sum.saturating_add(group.avoidable_ms()));
    if finding_sum.saturating_sub(totals.avoidable_ms()) > totals.avoidable_ms() / 100 {
        notes.push("Findings overlap; their total counts each moment once.".to_owned());
    }
    if analysis.unlisted_call_count > 0 {
        let calls = counted(analysis.unlisted_call_count, "call");
        notes.push(format!("The totals include {calls} past the limit for a task, which no row shows."));
    }
    if analysis.rejected_trace_count > 0 {
        notes.push(format!("Rejected as malformed: {}.", counted(analysis.rejected_trace_count, "trace")));
    }
    notes
}

/// Why the rows of the tools come to more than their total, if they do.
pub fn overlap(call_ms: Ms, wall_ms: Ms) -> Option<String> {
    // Less overlap than a hundredth hardly shows in the rows.
    (call_ms.saturating_sub(wall_ms) > wall_ms / 100).then(|| {
        format!("Calls overlap, so they add up to {} and their shares are scaled to fit.", duration(call_ms))
    })
}

/// Set names come from the traces, so a model isn't shown this.
pub fn missing_sets(analysis: &Analysis, catalog: &Catalog) -> Option<String> {
    const NAMED: usize = 5;
    let missing = analysis.detector_sets.iter().filter(|&id| !catalog.knows(id));
    let mut missing: Vec<_> = missing.map(|id| id.to_string()).collect();
    if missing.len() > NAMED {
        let more = missing.split_off(NAMED).len();
        missing.push(format!("and {} more", count(more as u64)));
    }
    let cure = "A set in JavaScript loads through --detectors or detectorModules.";
    (!missing.is_empty())
        .then(|| format!("This build lacks {}, whose findings are left out. {cure}", missing.join(", ")))
}
