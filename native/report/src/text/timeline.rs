//! An account of one task: what it was, what its money and its time went on, and its turns and calls in order.

use std::cmp::Reverse;

use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::bill::Bill;
use tooltime_core::analyze::breakdown::Breakdown;
use tooltime_core::model::task::Task;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::trace::Trace;

use super::shares::Shares;
use super::shorten::beginning;
use super::step_table::{self, Marks, call_text, model_of};
use super::tasks::short_ids;
use super::{context_chart, losses};
use crate::Align::{Left, Right, Whole, Wrap};
use crate::format::{count, counted, day_and_time, duration, tokens};
use crate::{Cell, Context, Document, Style, overview};

const MAX_LINES: usize = 60;
const SOURCE_ROWS: usize = 5;
const PROGRAM_ROWS: usize = 3;
const RESULT_ROWS: usize = 2;
const LOSS_ROWS: usize = 4;
/// A smaller result is not worth a row.
const LARGE_RESULT_TOKENS: u64 = 2_000;
const NAMED_SEQUENCES: usize = 3;
const PROMPT_COLUMNS: usize = 150;

/// How a task is to be shown.
pub struct ShowOptions<'a> {
    /// The task was asked for as the last one, and not by its id.
    pub is_last: bool,
    /// The most steps that get a row of their own, if not as many as fit a screen. The runs between them are folded.
    pub limit: Option<usize>,
    /// The sentence that says how to see the folded steps.
    pub to_unfold: &'a str,
}

pub fn document(task: &Task, options: &ShowOptions<'_>, context: &Context) -> Document {
    let analysis = Analysis::of_task(task);
    let mut summary = heading(task, &task.text, &analysis, options.is_last, context);
    if task.calls.is_empty() && task.turns.is_empty() {
        summary.text(Style::Plain, "It made no tool calls.");
        return summary;
    }
    context_chart::add(&mut summary, task);
    let bill = Bill::of(&analysis.money);
    add_large_results(&mut summary, task);
    bill.iter().filter_map(by_price).for_each(|line| summary.indented(2, Style::Dim, line));
    add_shares(&mut summary, &analysis, bill.as_ref());
    let loss_rows = options.limit.map_or(LOSS_ROWS, |limit| limit.max(LOSS_ROWS));
    let marks = add_losses(&mut summary, task, &analysis, loss_rows, context);

    let steps = step_table::Steps::new(task, &marks);
    let with_steps = |limit| {
        let mut document = summary.clone();
        document.gap();
        let folded_count = steps.add_to(&mut document, limit);
        let folded = (folded_count > 0).then(|| {
            format!("{} are folded (…). {}", counted(folded_count as u64, "smaller step"), options.to_unfold)
        });
        let notes: Vec<_> = folded.into_iter().chain(caveats(task)).collect();
        if !notes.is_empty() {
            document.text(Style::Dim, notes.join(" "));
        }
        document
    };
    match options.limit {
        Some(limit) => with_steps(limit),
        None => Document::first_to_fit(MAX_LINES, (0..MAX_LINES).rev().map(with_steps)),
    }
}

fn heading(
    trace: &Trace,
    text: &TaskText,
    analysis: &Analysis,
    is_last: bool,
    context: &Context,
) -> Document {
    let id = short_ids([trace.task_id.as_str()].into_iter())[0];
    let name = if is_last { format!("Last task, {id}") } else { format!("Task {id}") };
    let wall = trace.wall();
    let cost = overview::money::cost(analysis).map(|cost| format!(", {cost}")).unwrap_or_default();
    let mut title = format!("{name}: {}{cost}, {}", duration(wall.active_ms()), trace.outcome);
    if wall.user_wait_ms > 0 {
        title += &format!(" (and {} of waiting for you)", duration(wall.user_wait_ms));
    }
    if trace.set_aside_ms() > 0 {
        title += &format!(" ({} set aside)", duration(trace.set_aside_ms()));
    }
    let mut document = Document::titled(title);
    text.prompt
        .iter()
        .for_each(|prompt| document.text(Style::Accent, format!("> {}", beginning(prompt, PROMPT_COLUMNS))));

    let failures = Some(trace.failure_count()).filter(|&failures| failures > 0);
    let failures = failures.map(|failures| format!(" ({} failed)", count(failures))).unwrap_or_default();
    let place = [
        Some(day_and_time(trace.started_at, &context.zone)),
        Some(format!("session {}", trace.session_id)),
        trace.subagent.then(|| "a subagent".to_owned()),
    ];
    let models = match &analysis.turns.models()[..] {
        models @ [_, _, ..] => Some(models.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")),
        _ => trace.turns.iter().find_map(model_of),
    };
    let size = [
        models,
        trace.turn_count.map(|turns| counted(turns, "turn")),
        Some(counted(trace.call_count(), "call") + &failures),
    ];
    let lines = [Some(joined(place)), text.project.as_deref().map(str::to_owned), Some(joined(size))];
    document.table(&[Left], lines.into_iter().flatten().map(|line| vec![Cell::dim(line)]));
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
    let estimated = estimated.then(|| "A time with ~ is estimated.".to_owned());
    [dropped, estimated, overview::overlap(trace.tool_call_ms, trace.tool_wall_ms)].into_iter().flatten()
}

/// The same context costs ten times as much where no cache holds it, which its sources don't show.
fn by_price(bill: &Bill) -> Option<String> {
    let prices = bill.by_price.iter().filter(|price| price.percent > 0);
    let prices: Vec<_> =
        prices.map(|price| format!("{} {}", price.label.to_lowercase(), price.percent_text())).collect();
    (bill.input.size > 0).then(|| format!("By price: {}", prices.join(", ")))
}

/// They are worked out as the report's are.
fn add_shares(document: &mut Document, analysis: &Analysis, bill: Option<&Bill>) {
    let mut shares = Shares::default();
    bill.iter().for_each(|bill| {
        shares.money(bill, SOURCE_ROWS, "", true);
        if bill.earlier.percent > 0 {
            shares.aside(&bill.earlier, bill);
        }
    });
    let mut breakdown = Breakdown::new(analysis, 1, PROGRAM_ROWS, false);
    breakdown.tools.rows.retain(|row| row.percent > 0);
    shares.time(&breakdown, "", false);
    shares.add_to(document);
}

fn add_large_results(document: &mut Document, task: &Task) {
    let mut calls: Vec<_> =
        task.known_calls().filter(|call| call.tokens >= Some(LARGE_RESULT_TOKENS)).collect();
    calls.sort_by_key(|call| Reverse(call.tokens));
    let rows = calls.into_iter().take(RESULT_ROWS).enumerate().map(|(at, call)| {
        let (size, text) = (tokens(call.tokens.unwrap_or(0)), call_text(call, &task.text));
        vec![
            Cell::plain(if at == 0 { "  Largest results" } else { "" }),
            Cell::plain(size),
            Cell::dim(format!("#{} {text}", call.sequence)),
        ]
    });
    document.table(&[Right, Right, Left], rows);
}

/// Each kind gets a row, and a mark that its steps carry too.
fn add_losses(
    document: &mut Document,
    trace: &Trace,
    analysis: &Analysis,
    limit: usize,
    context: &Context,
) -> Marks {
    document.heading(losses::heading(analysis));
    let (all, mut marks) = (analysis.losses(), Marks::default());
    let shown = if all.len() > limit { limit - 1 } else { all.len() };
    let rows = all.iter().take(shown).zip(1..).map(|(loss, number)| {
        let findings = trace
            .findings
            .iter()
            .filter(|it| (&it.code, Some(it.confidence)) == (loss.code, loss.confidence));
        let overheads = trace.overheads.iter().filter(|it| it.code == *loss.code);
        let steps = findings
            .map(|it| (&it.call_sequences, &it.turn_sequences))
            .chain(overheads.map(|it| (&it.call_sequences, &it.turn_sequences)));
        let (mark, mut calls, mut turns) = (format!("!{number}"), Vec::new(), Vec::new());
        for (call_sequences, turn_sequences) in steps {
            marks.add(&mark, call_sequences, turn_sequences);
            calls.extend(call_sequences);
            turns.extend(turn_sequences);
        }
        let noun = if turns.len() == 1 { "turn" } else { "turns" };
        let place = listed(calls, "#").or_else(|| Some(format!("{noun} {}", listed(turns, "")?)));
        let place = place.map(|place| format!(": {place}")).unwrap_or_default();
        vec![
            Cell::new(Style::Warning, format!("  {mark}")),
            Cell::plain(losses::amounts(loss.ms, loss.usd).replace(" and ", ", ")),
            Cell::plain(format!("{} ({}){place}", losses::title(loss, context), loss.code)),
        ]
    });
    document.table(&[Whole, Right, Wrap], rows);
    if shown < all.len() {
        document.indented(
            2,
            Style::Dim,
            format!("and {}, which --limit can show", counted((all.len() - shown) as u64, "more kind")),
        );
    }
    marks
}

fn listed(mut sequences: Vec<u64>, prefix: &str) -> Option<String> {
    sequences.sort_unstable();
    sequences.dedup();
    let named: Vec<_> = sequences.iter().take(NAMED_SEQUENCES).map(|it| format!("{prefix}{it}")).collect();
    let more = sequences.len() - named.len();
    (!named.is_empty())
        .then(|| named.join(", ") + &if more > 0 { format!(" +{more}") } else { String::new() })
}
