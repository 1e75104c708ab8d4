//! The list of findings.

use tooltime_core::analyze::top_findings::{Case, CostliestFindings, ShownCall};
use tooltime_core::model::text::within_project;
use tooltime_core::model::trace::Finding;
use tooltime_core::model::vocabulary::Failure;

use crate::Align::{Right, Wrap};
use crate::format::{counted, day_and_time, duration, money};
use crate::{Cell, Context, Document, Style};

const CALL_ROWS: usize = 6;
/// Enough of a task's id for `show` to know it by.
const SHORT_ID: usize = 8;

pub fn document(top: &CostliestFindings, context: &Context) -> Document {
    let of_code = top.code.as_ref().map(|code| format!(" of {code}")).unwrap_or_default();
    let all = counted(top.seen_count, "finding");
    let mut document = Document::titled(match top.cases.len() {
        0 => format!("No findings{of_code}"),
        shown if shown as u64 == top.seen_count => format!("{all}{of_code}"),
        1 => format!("The costliest of {all}{of_code}"),
        shown => format!("The {shown} costliest of {all}{of_code}"),
    });
    top.cases.iter().for_each(|case| describe(case, &mut document, context));
    if top.cases.iter().any(|case| !case.related_calls.is_empty()) {
        document.gap();
        document
            .text(Style::Dim, "A call in brackets explains its finding, and its own time is not charged.");
    }
    document
}

fn describe(case: &Case, document: &mut Document, context: &Context) {
    let Finding { code, confidence, waste_usd, .. } = &case.finding;
    let time = duration(case.finding.avoidable_ms());
    let price = waste_usd.map_or(time.clone(), |usd| format!("{time}, {}", money(usd)));
    document.gap();
    document.text(Style::Warning, format!("{price}: {} ({code}, {confidence})", context.title(code)));
    let task: String = case.task_id.chars().take(SHORT_ID).collect();
    let day = day_and_time(case.started_at, &context.zone);
    document.indented(2, Style::Dim, format!("Task {task} of {day}, session {}", case.session_id.as_str()));

    let related = case.related_calls.iter().map(|call| (call, true));
    let mut calls: Vec<_> = case.calls.iter().map(|call| (call, false)).chain(related).collect();
    calls.sort_by_key(|(call, _)| call.sequence);
    let rows = calls
        .iter()
        .take(CALL_ROWS)
        .map(|&(call, is_related)| row(call, is_related, case.project.as_deref()));
    document.table(&[Right, Right, Wrap], rows);
    if calls.len() > CALL_ROWS {
        let rest = counted((calls.len() - CALL_ROWS) as u64, "more call");
        document.indented(2, Style::Dim, format!("and {rest}"));
    }
    if case.finding.folded_count > 0 {
        let others = counted(case.finding.folded_count, "more finding");
        document.indented(
            2,
            Style::Dim,
            format!("The price includes {others} like it, whose calls are not stored"),
        );
    }
    if let Some(model_ms) = case.finding.model_waste_ms {
        let turns = counted(case.finding.turn_sequences.len() as u64, "turn");
        let (model, tools) = (duration(model_ms), duration(case.finding.suspected_waste_ms));
        document.indented(2, Style::Dim, format!("{model} of the model in {turns}, and {tools} of tools"));
    }
    document.indented(2, Style::Accent, context.advice(code));
}

fn row(call: &ShownCall, is_related: bool, project: Option<&str>) -> Vec<Cell> {
    let ShownCall { sequence, label, .. } = call;
    let mut words = match call.command.as_deref().map(|command| within_project(command, project)) {
        Some(command) if call.has_program || command == label => command.to_owned(),
        Some(subject) => format!("{label} {subject}"),
        None => label.clone(),
    };
    if let Some(failure) = call.failure {
        let is_plain = matches!(failure, Failure::Exit | Failure::Other);
        words += &format!(
            " · {}",
            if is_plain { "failed".to_owned() } else { failure.as_str().replace('-', " ") }
        );
    }
    let (place, style) = if is_related {
        (format!("  (#{sequence})"), Style::Dim)
    } else {
        (format!("  #{sequence}"), Style::Plain)
    };
    let length = format!("{}{}", if call.is_estimated { "~" } else { "" }, duration(call.duration_ms));
    vec![Cell::dim(place), Cell::new(style, length), Cell::new(style, words)]
}
