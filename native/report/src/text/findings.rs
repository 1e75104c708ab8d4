//! The list of findings, or of the overheads of one code.

use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::top_findings::{Case, Charge, CostliestFindings, ShownCall};
use tooltime_core::detect::DetectorKind;
use tooltime_core::model::text::within_project;
use tooltime_core::model::trace::{Finding, Overhead};
use tooltime_core::model::turn::Turn;
use tooltime_core::model::vocabulary::{Failure, MissCause};

use super::losses;
use crate::Align::{Right, Wrap};
use crate::format::{counted, day_and_time, duration, money, tokens};
use crate::overview::money::{list_prices, miss_cause};
use crate::{Cell, Context, Document, Style};

const CALL_ROWS: usize = 6;
/// Enough of a task's id for `show` to know it by.
const SHORT_ID: usize = 8;

pub fn document(top: &CostliestFindings, analysis: &Analysis, context: &Context) -> Document {
    let mut document = Document::default();
    let kinds = if top.code.is_none() { analysis.losses() } else { Vec::new() };
    if !kinds.is_empty() {
        document.text(Style::Strong, losses::heading(analysis));
        losses::add(&mut document, &kinds, kinds.len(), "", context);
        document.indented(2, Style::Dim, "To list those of one kind, add --code CODE.");
        document.gap();
    }
    let detector = top.code.as_deref().and_then(|code| context.catalog.detector(code));
    let noun =
        if detector.is_some_and(|it| it.kind == DetectorKind::Overhead) { "overhead" } else { "finding" };
    let of_code = top.code.as_ref().map(|code| format!(" of {code}")).unwrap_or_default();
    let all = counted(top.seen_count, noun);
    document.text(
        Style::Strong,
        match top.cases.len() {
            0 => format!("No {noun}s{of_code}"),
            shown if shown as u64 == top.seen_count => format!("{all}{of_code}"),
            1 => format!("The costliest of {all}{of_code}"),
            shown => format!("The {shown} costliest of {all}{of_code}"),
        },
    );
    top.cases.iter().for_each(|case| describe(case, &mut document, context));
    if top.cases.iter().any(|case| !case.related_calls.is_empty()) {
        document.gap();
        document
            .text(Style::Dim, "A call in brackets explains its finding, and its own time is not charged.");
    }
    if let Some(note) = list_prices(analysis).filter(|_| !top.cases.is_empty()) {
        document.gap();
        document.text(Style::Dim, note);
    }
    document
}

fn describe(case: &Case, document: &mut Document, context: &Context) {
    let (code, (ms, usd)) = (case.charge.code(), case.charge.price());
    let price: Vec<_> =
        (ms > 0 || usd.is_none()).then(|| duration(ms)).into_iter().chain(usd.map(money)).collect();
    let kind = case.charge.finding().map_or("overhead", |finding| finding.confidence.as_str());
    document.gap();
    document.text(Style::Warning, format!("{}: {} ({code}, {kind})", price.join(", "), context.title(code)));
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
    if !calls.is_empty() {
        document.table(&[Right, Right, Wrap], rows);
    }
    if calls.len() > CALL_ROWS {
        let rest = counted((calls.len() - CALL_ROWS) as u64, "more call");
        document.indented(2, Style::Dim, format!("and {rest}"));
    }
    let notes = match &case.charge {
        Charge::Finding(finding) => finding_notes(finding),
        Charge::Overhead(overhead) => overhead_notes(overhead, case.turn.as_ref()),
    };
    notes.into_iter().flatten().for_each(|note| document.indented(2, Style::Dim, note));
    document.indented(2, Style::Accent, advice_on_miss(&case.charge).unwrap_or_else(|| context.advice(code)));
}

/// The rule's own advice is for all the causes together.
fn advice_on_miss(charge: &Charge) -> Option<&'static str> {
    let Charge::Overhead(Overhead { cause: Some(cause), turn_sequences, .. }) = charge else {
        return None;
    };
    Some(match (cause, turn_sequences.first()) {
        (MissCause::Idle, Some(1)) => {
            "After a long pause, start a new session, or have the cache kept longer."
        }
        (MissCause::Idle, _) => {
            "The cache ran out within the task. Shorten its longest waits, or have the cache kept longer."
        }
        (MissCause::Model, _) => "Keep to one model within a session.",
        (MissCause::Thinking, _) => "Keep to one thinking level within a session.",
        (MissCause::Prefix, _) => "Load tools, MCP servers and instructions as a session starts.",
        (MissCause::Unknown, Some(1)) => {
            "Look for a clock or an extension that changes the system prompt at each prompt. Providers also drop caches early."
        }
        (MissCause::Unknown, _) => {
            "Keep a router to one provider, and look for an extension that rewrites the history. Providers also drop caches early."
        }
    })
}

fn finding_notes(finding: &Finding) -> [Option<String>; 3] {
    let shares = finding.model_waste_ms.map(|model_ms| {
        let turns = counted(finding.turn_sequences.len() as u64, "turn");
        let (model, tools) = (duration(model_ms), duration(finding.suspected_waste_ms));
        format!("{model} of the model in {turns}, and {tools} of tools")
    });
    let added = finding.result_tokens.map(|added| {
        format!("{} tokens entered the context, and later turns paid for them again", tokens(added))
    });
    [folded(finding.folded_count, "more finding"), shares, added]
}

fn overhead_notes(overhead: &Overhead, turn: Option<&Turn>) -> [Option<String>; 3] {
    let turn = turn.map(|turn| {
        let mut line = match overhead.turn_sequences.len() {
            1 => format!("Turn {}", turn.sequence),
            count => format!("Turn {}, the first of {count},", turn.sequence),
        };
        line += &format!(" took {}", duration(turn.duration_ms));
        if let Some(usage) = turn.usage.filter(|usage| usage.context_tokens() > 0) {
            let (sent, cached) = (tokens(usage.context_tokens()), tokens(usage.cached_tokens()));
            line += &format!(" and was sent {sent} tokens, {cached} of them cached");
        }
        line
    });
    let idle = overhead.idle_ms.map(|ms| format!(" of {}", duration(ms))).unwrap_or_default();
    let cause = overhead.cause.map(|cause| format!("The miss came {}{idle}", miss_cause(cause)));
    let step = overhead.above_tokens.map(|above| format!("The price rises above {} tokens", tokens(above)));
    [folded(overhead.folded_count, "more overhead"), turn, cause.or(step)]
}

fn folded(count: u64, noun: &str) -> Option<String> {
    (count > 0)
        .then(|| format!("The price includes {} like it, whose calls are not stored", counted(count, noun)))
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
