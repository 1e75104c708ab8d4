//! The report: how long did I wait, on what, how much looks avoidable, and what would help.

use std::cmp::Reverse;

use jiff::tz::TimeZone;

use crate::Align::{Left, Right};
use crate::format::{count, counted, day, duration, is_control, percent};
use crate::{Cell, Context, Document, Style, plain_text};
use tooltime_core::analyze::{Analysis, CallTotals};
use tooltime_core::classify::agents::{PI, ToolKind};
use tooltime_core::detect::Catalog;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::Call;

pub const DEFAULT_TITLE: &str = "Tooltime report";
const MAX_TITLE_UNITS: usize = 120;
const PLAIN_TEXT_WIDTH: usize = 100;

const PROGRAM_ROWS: usize = 7;
const TOOL_ROWS: usize = 5;
/// `formatAnalysis` has no screen to fit.
const PLAIN_TEXT_ROWS: usize = 20;
const COMMAND_ROWS: usize = 3;
const FINDING_ROWS: usize = 5;

/// Who is to read a report.
#[derive(Clone, Copy, PartialEq, serde::Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    Human,
    /// Sees only fixed words and numbers.
    Model,
}

/// The slowest commands, as typed. They are shown locally and never stored.
#[derive(Default)]
pub struct SlowestCommands(Vec<(Ms, bool, String)>);

impl SlowestCommands {
    pub const LIMIT: usize = COMMAND_ROWS;

    /// Only shell calls and subagents count.
    pub fn offer(&mut self, call: Option<&Call>, command: &str) {
        let to_beat = self.0.get(Self::LIMIT - 1).map_or(0, |(quickest, ..)| *quickest);
        if let Some(call) = call.filter(|call| call.program.is_some() && call.duration_ms > to_beat) {
            self.0.push((call.duration_ms, call.estimated, command.to_owned()));
            self.0.sort_by_key(|(ms, ..)| Reverse(*ms));
            self.0.truncate(Self::LIMIT);
        }
    }
}

/// For a screen.
pub fn report(title: &str, analysis: &Analysis, slowest: &SlowestCommands, context: &Context) -> Document {
    let mut document = Document::titled(title);
    add_totals(&mut document, analysis, &context.zone);
    add_time_tables(&mut document, analysis, analysis.tools(), (PROGRAM_ROWS, TOOL_ROWS));
    add_slowest(&mut document, slowest);
    add_findings(&mut document, analysis, FINDING_ROWS, context);
    add_notes(&mut document, analysis, Audience::Human, context);
    document
}

/// For `formatAnalysis`. A model is given no title but ours.
pub fn format(analysis: &Analysis, audience: Audience, title: Option<&str>, catalog: &Catalog) -> String {
    let context = &Context { catalog: catalog.clone(), zone: TimeZone::UTC };
    let title =
        title.filter(|_| audience == Audience::Human).map(clean_title).filter(|title| !title.is_empty());
    let tools = if audience == Audience::Human { analysis.tools() } else { analysis.coarse_tools() };
    let mut body = Document::default();
    add_totals(&mut body, analysis, &TimeZone::UTC);
    add_time_tables(&mut body, analysis, tools, (PLAIN_TEXT_ROWS, PLAIN_TEXT_ROWS));
    add_findings(&mut body, analysis, PLAIN_TEXT_ROWS, context);
    add_notes(&mut body, analysis, audience, context);
    format!("{}\n{}", title.as_deref().unwrap_or(DEFAULT_TITLE), plain_text(&body.lay_out(PLAIN_TEXT_WIDTH)))
}

fn clean_title(title: &str) -> String {
    let spaced = title.replace(is_control, " ");
    tooltime_core::classify::input::split_at_utf16(spaced.trim(), MAX_TITLE_UNITS).0.trim_end().to_owned()
}

fn add_totals(document: &mut Document, analysis: &Analysis, zone: &TimeZone) {
    match extent(analysis, zone) {
        Some(extent) => document.text(Style::Dim, extent),
        None => document.text(Style::Plain, "No tasks."),
    }
}

/// How many tasks and calls there are, and from when.
pub fn extent(analysis: &Analysis, zone: &TimeZone) -> Option<String> {
    let (first, last) = analysis.period?;
    let (first, last) = (day(first, zone), day(last, zone));
    let period = if first == last { first } else { format!("{first} to {last}") };
    let tasks = counted(analysis.totals.task_count, "task");
    let (calls, failed) = (counted(analysis.call_count(), "tool call"), count(analysis.calls.failure_count));
    Some(format!("{tasks} · {calls} ({failed} failed) · {period}"))
}

/// One table, so that all its numbers and bars line up.
fn add_time_tables(
    document: &mut Document,
    analysis: &Analysis,
    tools: Vec<(&str, CallTotals)>,
    limits: (usize, usize),
) {
    let totals = &analysis.totals;
    if totals.task_count == 0 {
        return;
    }
    let mut rows = vec![
        vec![],
        vec![Cell::new(Style::Strong, "Total time"), Cell::new(Style::Strong, duration(totals.task_wall_ms))],
        share_row("Model and other", analysis.model_and_other_ms(), totals.task_wall_ms, Style::Dim),
        share_row("Tools", totals.tool_wall_ms, totals.task_wall_ms, Style::Accent),
    ];
    if !analysis.detector_sets.is_empty() || analysis.totals.user_wait_ms > 0 {
        rows.push(share_row(
            "Waiting for you",
            analysis.totals.user_wait_ms,
            totals.task_wall_ms,
            Style::Dim,
        ));
    }
    rows.extend(usage_rows("By program", analysis.programs(), limits.0, totals.tool_call_ms));
    rows.extend(usage_rows("By tool", tools, limits.1, totals.tool_call_ms));
    if analysis.modes.len() > 1 {
        rows.extend([vec![], vec![Cell::new(Style::Strong, "Tools by mode")]]);
        for (mode, of_mode) in &analysis.modes {
            let mut row = share_row(mode.as_str(), of_mode.tool_wall_ms, totals.tool_wall_ms, Style::Accent);
            row.push(Cell::dim(counted(of_mode.task_count, "task")));
            rows.push(row);
        }
    }
    document.table(&[Left, Right, Right, Left, Right, Right], rows);
}

fn share_row(label: &str, part: Ms, whole: Ms, bar_style: Style) -> Vec<Cell> {
    vec![
        Cell::plain(format!("  {label}")),
        Cell::plain(duration(part)),
        Cell::dim(percent(part, whole)),
        Cell::bar(bar_style, 0, part, whole),
    ]
}

fn usage_rows(heading: &str, usages: Vec<(&str, CallTotals)>, limit: usize, whole: Ms) -> Vec<Vec<Cell>> {
    if usages.is_empty() {
        return Vec::new();
    }
    let row = |label: &str, usage: CallTotals| {
        let mut row = share_row(label, usage.call_ms, whole, Style::Accent);
        row.push(Cell::dim(counted(usage.call_count, "call")));
        row.extend(
            (usage.failure_count > 0).then(|| Cell::dim(format!("{} failed", count(usage.failure_count)))),
        );
        row
    };
    let (shown, rest) = usages.split_at(if usages.len() > limit { limit - 1 } else { usages.len() });
    let mut rows = vec![vec![], vec![Cell::new(Style::Strong, heading)]];
    rows.extend(shown.iter().map(|&(label, usage)| row(label, usage)));
    if !rest.is_empty() {
        let mut sum = CallTotals::default();
        rest.iter().for_each(|&(_, usage)| sum.add(usage));
        rows.push(row(&format!("{} more", rest.len()), sum));
    }
    rows
}

fn add_slowest(document: &mut Document, slowest: &SlowestCommands) {
    if !slowest.0.is_empty() {
        document.heading("Slowest commands");
        let rows = slowest.0.iter().map(|(ms, estimated, command)| {
            let about = if *estimated { "about " } else { "" };
            vec![Cell::plain(format!("  {about}{}", duration(*ms))), Cell::dim(command)]
        });
        document.table(&[Right, Left], rows);
    }
}

fn add_findings(document: &mut Document, analysis: &Analysis, limit: usize, context: &Context) {
    let (totals, groups) = (&analysis.totals, analysis.findings());
    if totals.task_count == 0 {
        return;
    }
    if groups.is_empty() {
        return document.heading("Nothing looks avoidable");
    }
    let share = percent(totals.suspected_waste_ms, totals.tool_wall_ms);
    document
        .heading(format!("Looks avoidable: {}, {share} of tool time", duration(totals.suspected_waste_ms)));
    for group in groups.iter().take(limit) {
        let (time, tasks) = (duration(group.total_waste_ms), counted(group.task_count, "task"));
        let (code, confidence) = (&group.code, group.confidence);
        document.indented(
            2,
            Style::Warning,
            format!("{time} in {tasks}: {} ({code}, {confidence})", context.title(code)),
        );
        document.indented(4, Style::Plain, context.advice(code));
    }
    if let rest @ [_, ..] = groups.get(limit..).unwrap_or_default() {
        let codes: Vec<_> = rest.iter().map(|group| group.code.as_str()).collect();
        document.indented(2, Style::Dim, format!("Also: {}", codes.join(", ")));
    }
}

fn add_notes(document: &mut Document, analysis: &Analysis, audience: Audience, context: &Context) {
    let mut notes = caveats(analysis);
    // Set names come from the traces, so a model isn't shown them.
    notes.extend(missing_sets_note(analysis, &context.catalog).filter(|_| audience == Audience::Human));
    if !notes.is_empty() {
        document.gap();
        document.text(Style::Dim, notes.join(" "));
    }
}

/// What a reader must know to read the figures rightly, in fixed words and numbers.
pub fn caveats(analysis: &Analysis) -> Vec<String> {
    let (totals, estimated) = (&analysis.totals, analysis.estimated);
    let mut notes = Vec::new();
    if estimated.call_count > 0 {
        let (calls, time) = (counted(estimated.call_count, "call"), duration(estimated.call_ms));
        notes.push(format!("Timings are estimated for {calls} ({time}), and no finding rests on them."));
    }
    let calls_of = |rows: Vec<(&str, CallTotals)>, counts: fn(&str) -> bool| -> u64 {
        rows.iter().filter(|(name, _)| counts(name)).map(|(_, usage)| usage.call_count).sum()
    };
    let named = calls_of(analysis.programs(), |_| true);
    let unnamed =
        calls_of(analysis.tools(), |name| PI.kind_of(name) == Some(ToolKind::Shell)).saturating_sub(named);
    if named > 0 && unnamed > 0 {
        notes.push(format!("The programs leave out {} of Core v1 traces.", counted(unnamed, "shell call")));
    }
    // Less overlap than a hundredth hardly shows in the rows.
    if totals.tool_call_ms.saturating_sub(totals.tool_wall_ms) > totals.tool_wall_ms / 100 {
        notes.push(format!("Calls ran in parallel, so they add up to {}.", duration(totals.tool_call_ms)));
    }
    let finding_sum =
        analysis.findings().iter().fold(0, |sum: Ms, group| sum.saturating_add(group.total_waste_ms));
    if finding_sum > totals.suspected_waste_ms {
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

fn missing_sets_note(analysis: &Analysis, catalog: &Catalog) -> Option<String> {
    let built_in = catalog.sets();
    let missing = analysis.detector_sets.iter().filter(|id| built_in.iter().all(|set| set.id != id.as_str()));
    let missing: Vec<_> = missing.take(5).map(|id| id.as_str()).collect();
    (!missing.is_empty())
        .then(|| format!("This build lacks {}, whose findings are left out.", missing.join(", ")))
}
