//! What must hold between the parts of a trace.

use crate::json::Field;
use crate::model::ledger::LedgerRow;
use crate::model::time::Ms;
use crate::model::trace::{Finding, Trace};
use crate::model::vocabulary::ResultKind;

pub(super) fn holds(trace: &Trace) -> bool {
    let calls = &trace.calls;
    let call_sum = calls.iter().fold(0, |sum: Ms, call| sum.saturating_add(call.duration_ms));
    let is_grounded = |finding: &Finding| {
        finding.suspected_waste_ms <= trace.tool_wall_ms
            && !finding.call_sequences.is_empty()
            && finding.call_sequences.iter().all(|&sequence| trace.call(sequence).is_some())
    };
    trace.started_at <= trace.completed_at
        && trace.suspected_waste_ms <= trace.tool_wall_ms
        && trace.tool_wall_ms <= trace.task_wall_ms
        && call_sum <= trace.tool_call_ms
        && calls.windows(2).all(|pair| pair[0].sequence < pair[1].sequence)
        && calls.iter().all(|call| call.interval().end <= trace.task_wall_ms)
        && calls.iter().all(|call| !call.is_error || call.result_kind == ResultKind::Error)
        && trace.findings.iter().all(is_grounded)
}

/// Earlier recorders rounded a call's start and length apart, so its end can be 1 ms too late.
pub(super) fn clamp_overshoot(trace: &mut Trace) {
    let clamp = |value: &mut Ms, limit: Ms| *value -= Ms::from(*value == limit + 1);
    for call in &mut trace.calls {
        if call.interval().end == trace.task_wall_ms + 1 {
            clamp(&mut call.start_offset_ms, trace.task_wall_ms);
            call.duration_ms = trace.task_wall_ms - call.start_offset_ms;
        }
    }
    clamp(&mut trace.tool_wall_ms, trace.task_wall_ms);
    clamp(&mut trace.suspected_waste_ms, trace.tool_wall_ms);
    for finding in &mut trace.findings {
        clamp(&mut finding.suspected_waste_ms, trace.tool_wall_ms);
    }
}

/// Whether the ledger's rows are just the trace's turns, model time and usage, and each turn has its row.
pub(super) fn ledger_adds_up(trace: &Trace) -> bool {
    let mut sum = LedgerRow::blank();
    trace.ledger.iter().for_each(|row| sum.add(row));
    let fits = |row: &LedgerRow| row.costs.is_none_or(|costs| Some(costs.total()) <= row.cost());
    (sum.turn_count, sum.model_ms, sum.usage)
        == (trace.turn_count.unwrap_or(0), trace.wall().model_ms, trace.usage)
        && trace.ledger.iter().all(fits)
        && trace.turns.iter().all(|turn| turn.ledger_row < trace.ledger.len() as u64)
}
