//! One task, call by call, along its own length.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::Align::{Left, Right};
use crate::format::{counted, day_and_time, duration};
use crate::{Cell, Context, Document, Style};
use tooltime_core::model::trace::{Call, Trace};

const CALL_ROWS: usize = 30;
const FINDING_ROWS: usize = 5;

/// For Pi's footer.
pub fn in_brief(trace: &Trace) -> String {
    format!("tools {}, suspected {}", duration(trace.tool_wall_ms), duration(trace.suspected_waste_ms))
}

pub fn document(trace: &Trace, context: &Context) -> Document {
    let started = day_and_time(trace.started_at, &context.zone);
    let mut document =
        Document::titled(format!("Last task: {}, {}", duration(trace.task_wall_ms), trace.outcome));
    let user_wait_ms = trace.user_wait_ms.unwrap_or(0);
    let [tools, user, model] =
        [trace.tool_wall_ms, user_wait_ms, trace.task_wall_ms - trace.tool_wall_ms - user_wait_ms]
            .map(duration);
    document.text(
        Style::Dim,
        format!("{started} · tools {tools} · waiting for you {user} · model and other {model}"),
    );
    if trace.calls.is_empty() {
        document.text(Style::Plain, "It made no tool calls.");
        return document;
    }

    let flagged: BTreeSet<_> = trace.findings.iter().flat_map(|finding| &finding.call_sequences).collect();
    let mut calls: Vec<&Call> = trace.calls.iter().collect();
    calls.sort_by_key(|call| Reverse(call.duration_ms));
    calls.truncate(CALL_ROWS);
    calls.sort_by_key(|call| call.sequence);
    document.gap();
    let rows = calls.iter().map(|call| row(call, flagged.contains(&call.sequence), trace));
    document.table(&[Left, Right, Left, Left], rows);
    let left_out = (trace.calls.len() - calls.len()) as u64 + trace.dropped_call_count;
    if left_out > 0 {
        document.text(Style::Dim, format!("and {}", counted(left_out, "more call")));
    }

    if !trace.findings.is_empty() {
        document.heading(format!("Looks avoidable (!): {}", duration(trace.suspected_waste_ms)));
    }
    for finding in trace.findings.iter().take(FINDING_ROWS) {
        let (code, time) = (&finding.code, duration(finding.suspected_waste_ms));
        document.indented(2, Style::Warning, format!("{time}: {} ({code})", context.title(code)));
    }
    document
}

fn row(call: &Call, is_flagged: bool, trace: &Trace) -> Vec<Cell> {
    let (mark, style) = if is_flagged { ('!', Style::Warning) } else { (' ', Style::Accent) };
    let notes = [call.is_error.then_some("failed"), call.estimated.then_some("estimated")];
    vec![
        Cell::plain(format!("{mark} {}", call.label())),
        Cell::plain(duration(call.duration_ms)),
        Cell::bar(style, call.start_offset_ms, call.interval().end, trace.task_wall_ms),
        Cell::dim(notes.into_iter().flatten().collect::<Vec<_>>().join(", ")),
    ]
}
