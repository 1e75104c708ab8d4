//! An account of one task: what it was, its turns and calls in order, and what they come to.
//!
//! The sums come last, because the end of a long account is what stays on the screen.

use std::cmp::Reverse;

use tooltime_core::analyze::breakdown::{Breakdown, Share};
use tooltime_core::analyze::steps::Step;
use tooltime_core::model::task::Task;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::Trace;
use tooltime_core::model::turn::Turn;
use tooltime_core::model::usage::Usd;

use super::shorten::beginning;
use super::step_table::{self, Marks, call_text, clock, model_of};
use super::tasks::short_ids;
use crate::Align::{Left, Right, Wrap};
use crate::format::{count, counted, day_and_time, duration, money, percent, tokens};
use crate::{Cell, Context, Document, Style, overview};

const PROGRAM_ROWS: usize = 5;
const LONGEST_ROWS: usize = 5;
/// With fewer turns and calls, the longest are plain to see.
const FEWEST_TO_RANK: usize = 15;
const LONGEST_COLUMNS: usize = 180;
const NAMED_SEQUENCES: usize = 8;

/// How a task is to be shown.
pub struct ShowOptions<'a> {
    /// The task was asked for as the last one, and not by its id.
    pub is_last: bool,
    /// The most steps that get a row of their own. The runs between them are folded.
    pub limit: usize,
    /// The sentence that says how to see the folded steps.
    pub to_unfold: &'a str,
}

pub fn document(task: &Task, options: &ShowOptions<'_>, context: &Context) -> Document {
    let Task { trace, text, .. } = task;
    let mut document = heading(trace, text, options.is_last, context);
    if trace.calls.is_empty() && trace.turns.is_empty() {
        document.text(Style::Plain, "It made no tool calls.");
        return document;
    }
    let (mut marks, mut findings) = (Marks::default(), Document::default());
    add_findings(&mut findings, &mut marks, trace, context);
    add_overheads(&mut findings, &mut marks, trace, context);

    document.gap();
    let folded_count = step_table::add(&mut document, task, &marks, options.limit);
    let folded = (folded_count > 0).then(|| {
        format!("{} are folded (…). {}", counted(folded_count as u64, "shorter step"), options.to_unfold)
    });
    let notes: Vec<_> = folded.into_iter().chain(caveats(trace)).collect();
    if !notes.is_empty() {
        document.text(Style::Dim, notes.join(" "));
    }
    add_shares(&mut document, task);
    add_longest(&mut document, trace, text);
    document.0.extend(findings.0);
    document
}

fn heading(trace: &Trace, text: &TaskText, is_last: bool, context: &Context) -> Document {
    let id = short_ids([trace.task_id.as_str()].into_iter())[0];
    let name = if is_last { format!("Last task, {id}") } else { format!("Task {id}") };
    let wall = trace.wall();
    let mut title = format!("{name}: {}, {}", duration(wall.active_ms()), trace.outcome);
    if wall.user_wait_ms > 0 {
        title += &format!(" (and {} of waiting for you)", duration(wall.user_wait_ms));
    }
    let mut document = Document::titled(title);
    text.prompt.iter().for_each(|prompt| document.text(Style::Accent, format!("> {prompt}")));

    let failures = Some(trace.failure_count()).filter(|&failures| failures > 0);
    let failures = failures.map(|failures| format!(" ({} failed)", count(failures))).unwrap_or_default();
    let place = [
        Some(day_and_time(trace.started_at, &context.zone)),
        Some(format!("session {}", trace.session_id)),
        trace.subagent.then(|| "a subagent".to_owned()),
    ];
    let size = [
        trace.turns.iter().find_map(model_of),
        trace.turn_count.map(|turns| counted(turns, "turn")),
        Some(counted(trace.call_count(), "call") + &failures),
        trace.cost().map(money),
    ];
    for line in [joined(place), text.project.as_deref().unwrap_or_default().to_owned(), joined(size)] {
        if !line.is_empty() {
            document.text(Style::Dim, line);
        }
    }
    document
}

fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn caveats(trace: &Trace) -> impl Iterator<Item = String> {
    let dropped_turns = trace.turn_count.unwrap_or(0).saturating_sub(trace.turns.len() as u64);
    let dropped = [(dropped_turns, "turn"), (trace.dropped_call_count, "call")]
        .into_iter()
        .filter(|&(dropped, _)| dropped > 0);
    let dropped: Vec<_> = dropped.map(|(dropped, noun)| counted(dropped, &format!("more {noun}"))).collect();
    let dropped =
        (!dropped.is_empty()).then(|| format!("The trace has only totals for {}.", dropped.join(" and ")));
    let estimated = trace.calls.iter().any(|call| call.estimated);
    dropped.into_iter().chain(
        estimated
            .then(|| "A time with ~ is estimated, because the log has no duration for that call.".to_owned()),
    )
}

/// The shares are worked out as the report's are.
fn add_shares(document: &mut Document, trace: &Task) {
    let Breakdown { active_ms, model, tools, rest, .. } = Breakdown::of_task(trace, PROGRAM_ROWS);
    let cells = |row: &Share, indent: &str, style| {
        vec![
            Cell::plain(format!("{indent}{}", row.label)),
            Cell::plain(duration(row.ms)),
            Cell::dim(row.percent_text()),
            Cell::bar(style, 0, row.active_ms, active_ms),
        ]
    };
    let total = |row: &Share| cells(row, "  ", Style::Accent);
    let program = |row: &Share| {
        let mut cells = cells(row, "    ", Style::Dim);
        cells.extend(row.calls.map(|calls| Cell::dim(counted(calls.call_count, "call"))));
        cells
    };
    let mut rows = Vec::from_iter(model.map(|model| total(&model.total)));
    rows.push(total(&tools.total));
    rows.extend(tools.rows.iter().filter(|row| row.percent > 0).map(program));
    rows.extend(rest.iter().map(total));
    document.heading("Where the time went");
    document.table(&[Left, Right, Right, Left, Right], rows);
    if let Some(note) =
        overview::overlap(trace.tool_call_ms, trace.tool_wall_ms).filter(|_| tools.total.percent > 0)
    {
        document.indented(2, Style::Dim, note);
    }
}

fn add_longest(document: &mut Document, trace: &Trace, text: &TaskText) {
    if trace.turns.len() + trace.calls.len() < FEWEST_TO_RANK {
        return;
    }
    let turns = trace.turns.iter().map(|turn| (turn.interval(), turn_text(turn)));
    let calls = trace
        .calls
        .iter()
        .map(|call| (call.interval(), format!("#{} {}", call.sequence, call_text(call, text))));
    let mut all: Vec<_> = turns.chain(calls).collect();
    all.sort_by_key(|(interval, _)| Reverse(interval.length()));
    let rows = all.into_iter().take(LONGEST_ROWS).map(|(interval, text)| {
        vec![
            Cell::plain(format!("  {}", duration(interval.length()))),
            Cell::dim(format!("at {}", clock(interval.start))),
            Cell::plain(beginning(&text, LONGEST_COLUMNS)),
        ]
    });
    document.heading("The longest turns and calls");
    document.table(&[Right, Left, Wrap], rows);
}

/// What a turn put out, which is mostly why it took as long as it did.
fn turn_text(turn: &Turn) -> String {
    let reasoning = turn.usage.and_then(|usage| usage.reasoning_tokens).filter(|&tokens| tokens > 0);
    let output = turn.output_tokens().map(|output| {
        let thinking =
            reasoning.map(|reasoning| format!(" ({} thinking)", percent(reasoning.min(output), output)));
        format!("{} tokens out{}", tokens(output), thinking.unwrap_or_default())
    });
    let cost = turn.usage.and_then(|usage| usage.cost).map(money);
    joined([
        Some(format!("turn {}", turn.sequence)),
        Step::Turn(turn).trouble().map(str::to_owned),
        output,
        cost,
    ])
}

fn add_findings(document: &mut Document, marks: &mut Marks, trace: &Trace, context: &Context) {
    if trace.findings.is_empty() {
        return document.heading("Nothing looks avoidable");
    }
    document.heading(format!("Looks avoidable (!): {}", duration(trace.avoidable_ms())));
    let mut findings: Vec<_> = trace.findings.iter().collect();
    findings.sort_by_key(|finding| Reverse(finding.avoidable_ms()));
    let rows = findings.into_iter().zip(1..).map(|(finding, number)| {
        let mark = format!("!{number}");
        marks.add(&mark, &finding.call_sequences, &finding.turn_sequences);
        let related = listed(&finding.related_sequences, "#").map(|calls| format!("see also {calls}"));
        let place = joined([listed(&finding.call_sequences, "#"), related]);
        priced_row(&mark, finding.avoidable_ms(), finding.waste_usd, &finding.code, &place, context)
    });
    document.table(&[Left, Right, Wrap], rows);
}

fn add_overheads(document: &mut Document, marks: &mut Marks, trace: &Trace, context: &Context) {
    if trace.overheads.is_empty() {
        return;
    }
    document.heading("Overheads of the provider or your set-up (*)");
    let mut overheads: Vec<_> = trace.overheads.iter().collect();
    overheads.sort_by_key(|overhead| Reverse((overhead.ms, overhead.usd)));
    let rows = overheads.into_iter().zip(1..).map(|(overhead, number)| {
        let mark = format!("*{number}");
        marks.add(&mark, &overhead.call_sequences, &overhead.turn_sequences);
        let noun = if overhead.turn_sequences.len() == 1 { "turn" } else { "turns" };
        let turns = listed(&overhead.turn_sequences, "").map(|turns| format!("{noun} {turns}"));
        let place = joined([listed(&overhead.call_sequences, "#"), turns]);
        priced_row(&mark, overhead.ms, overhead.usd, &overhead.code, &place, context)
    });
    document.table(&[Left, Right, Wrap], rows);
}

fn priced_row(mark: &str, ms: Ms, usd: Option<Usd>, code: &str, place: &str, context: &Context) -> Vec<Cell> {
    let price = joined([(ms > 0).then(|| duration(ms)), usd.map(money)]);
    let what = joined([
        Some(format!("{} ({code})", context.title(code))),
        (!place.is_empty()).then(|| place.to_owned()),
    ]);
    vec![Cell::new(Style::Warning, format!("  {mark}")), Cell::plain(price), Cell::plain(what)]
}

fn listed(sequences: &[u64], prefix: &str) -> Option<String> {
    let named: Vec<_> = sequences.iter().take(NAMED_SEQUENCES).map(|it| format!("{prefix}{it}")).collect();
    let more = sequences.len() - named.len();
    (!named.is_empty())
        .then(|| named.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() })
}
