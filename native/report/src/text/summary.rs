//! The report: how long the agent worked and what it cost, on what, how much of that looks avoidable, and what
//! to change.

use jiff::tz::TimeZone;
use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::breakdown::{Breakdown, Share};
use tooltime_core::analyze::slowest::SlowestCommands;
use tooltime_core::classify::input::split_at_utf16;
use tooltime_core::detect::Catalog;
use tooltime_core::model::time::Ms;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::Confidence;

use crate::Align::{Left, Right, Whole, Wrap};
use crate::format::{count, counted, duration, is_control, money, percent};
use crate::{Cell, Context, Document, Style, overview, plain_text};

pub use crate::overview::{caveats, extent};

pub const DEFAULT_TITLE: &str = "Tooltime report";
const MAX_TITLE_UNITS: usize = 120;
const PLAIN_TEXT_WIDTH: usize = 100;

const MODEL_ROWS: usize = 4;
const TOOL_ROWS: usize = 5;
const FINDING_ROWS: usize = 3;
const OVERHEAD_ROWS: usize = 3;
/// `formatAnalysis` has no screen to fit.
const PLAIN_TEXT_ROWS: usize = 20;

/// Who is to read a report.
#[derive(Clone, Copy, PartialEq, serde::Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    Human,
    /// Sees only fixed words and numbers.
    Model,
}

/// For a screen.
pub fn report(title: &str, analysis: &Analysis, slowest: &SlowestCommands, context: &Context) -> Document {
    let mut document = Document::titled(title);
    if add_opening(&mut document, analysis, &context.zone) {
        let mut breakdown = Breakdown::new(analysis, MODEL_ROWS, TOOL_ROWS, false);
        // Tools that took next to none of the time are not worth five rows of the screen.
        if breakdown.tools.total.percent == 0 {
            breakdown.tools.rows.clear();
        }
        add_breakdown(&mut document, &breakdown);
        super::slowest::add_to(&mut document, slowest);
        add_findings(&mut document, analysis, context, FINDING_ROWS);
        add_overheads(&mut document, analysis, context, OVERHEAD_ROWS);
    }
    add_notes(&mut document, analysis, Audience::Human, context);
    add_steps(&mut document, analysis, context);
    document
}

/// For `formatAnalysis`. A model is given no title but ours, no model's name, and no overheads.
pub fn format(analysis: &Analysis, audience: Audience, title: Option<&str>, catalog: &Catalog) -> String {
    let (context, is_human) = (
        &Context { catalog: catalog.clone(), zone: TimeZone::UTC, thresholds: Default::default() },
        audience == Audience::Human,
    );
    let title = title.filter(|_| is_human).map(clean_title).filter(|title| !title.is_empty());
    let mut body = Document::default();
    if add_opening(&mut body, analysis, &context.zone) {
        let mut breakdown = Breakdown::new(analysis, PLAIN_TEXT_ROWS, PLAIN_TEXT_ROWS, !is_human);
        breakdown.models.retain(|_| is_human);
        add_breakdown(&mut body, &breakdown);
        add_modes(&mut body, analysis);
        add_findings(&mut body, analysis, context, PLAIN_TEXT_ROWS);
        add_advice(&mut body, analysis, context);
        if is_human {
            add_overheads(&mut body, analysis, context, PLAIN_TEXT_ROWS);
        }
    }
    add_notes(&mut body, analysis, audience, context);
    format!("{}\n{}", title.as_deref().unwrap_or(DEFAULT_TITLE), plain_text(&body.lay_out(PLAIN_TEXT_WIDTH)))
}

fn clean_title(title: &str) -> String {
    split_at_utf16(title.replace(is_control, " ").trim(), MAX_TITLE_UNITS).0.trim_end().to_owned()
}

/// Says whether there is any task to go on with.
fn add_opening(document: &mut Document, analysis: &Analysis, zone: &TimeZone) -> bool {
    let Some(extent) = extent(analysis, zone) else {
        document.text(Style::Plain, "No tasks.");
        return false;
    };
    document.text(Style::Dim, extent);
    document.heading(overview::headline(analysis));
    for sentence in overview::waiting(analysis).into_iter().chain(overview::token_use(analysis)) {
        document.text(Style::Dim, sentence);
    }
    true
}

/// One table, so that all its numbers and bars line up.
fn add_breakdown(document: &mut Document, breakdown: &Breakdown) {
    let cells = |row: &Share, label: Cell, about: &str, bar: Style| {
        let style = if let Cell::Text { style, .. } = label { style } else { Style::Plain };
        let mut cells = vec![
            label,
            Cell::new(style, format!("{about}{}", duration(row.ms))),
            Cell::new(if style == Style::Strong { style } else { Style::Dim }, row.percent_text()),
            Cell::bar(bar, 0, row.active_ms, breakdown.active_ms),
        ];
        cells.extend(details(row).into_iter().map(Cell::dim));
        cells
    };
    let total = |row: &Share, bar| cells(row, Cell::new(Style::Strong, &row.label), "", bar);
    let part = |row: &Share, about| cells(row, Cell::plain(format!("  {}", row.label)), about, Style::Dim);

    let mut rows = vec![vec![]];
    if let Some(model) = &breakdown.model {
        rows.push(total(&model.total, Style::Accent));
        rows.extend(model.rows.iter().map(|row| part(row, "~")));
        rows.extend((!breakdown.models.is_empty()).then(|| vec![Cell::new(Style::Strong, "By model")]));
        rows.extend(breakdown.models.iter().map(|row| part(row, "")));
    }
    rows.push(total(&breakdown.tools.total, Style::Accent));
    rows.extend(breakdown.tools.rows.iter().map(|row| part(row, "")));
    rows.extend(breakdown.rest.iter().map(|row| total(row, Style::Accent)));
    document.table(&[Left, Right, Right, Left, Right, Right], rows);
}

/// The two cells after a row's bar.
fn details(row: &Share) -> [String; 2] {
    match (row.calls, row.turn_count) {
        (Some(calls), _) => {
            let failed = (calls.failure_count > 0).then(|| format!("{} failed", count(calls.failure_count)));
            [counted(calls.call_count, "call"), failed.unwrap_or_default()]
        }
        (_, Some(turns)) => {
            let pace = row.median_turn_ms.map(|ms| format!("median {}", duration(ms)));
            [pace.unwrap_or_else(|| counted(turns, "turn")), row.cost.map(money).unwrap_or_default()]
        }
        _ => Default::default(),
    }
}

fn add_modes(document: &mut Document, analysis: &Analysis) {
    if analysis.modes.len() > 1 {
        document.heading("By mode");
        let rows = analysis.modes.iter().map(|(mode, totals)| {
            let time = Cell::plain(duration(totals.wall().active_ms()));
            vec![Cell::plain(format!("  {mode}")), time, Cell::dim(counted(totals.task_count, "task"))]
        });
        document.table(&[Left, Right, Right], rows);
    }
}

/// A line about the findings or the overheads of one code.
struct Cost<'a> {
    code: &'a str,
    ms: Ms,
    usd: Option<Usd>,
    occurrence_count: u64,
    is_unsure: bool,
}

/// One line stands for the rest, unless they are one line themselves.
fn shown_of<T>(costs: &[T], limit: usize) -> (&[T], &[T]) {
    costs.split_at(if costs.len() > limit + 1 { limit } else { costs.len() })
}

fn add_costs(document: &mut Document, costs: &[Cost<'_>], limit: usize, context: &Context) {
    let (shown, rest) = shown_of(costs, limit);
    let has_money = shown.iter().any(|cost| cost.usd.is_some());
    let rows = shown.iter().map(|cost| {
        let amount = match (cost.ms, cost.usd) {
            (0, None) if cost.occurrence_count == 1 => "once".to_owned(),
            (0, None) => counted(cost.occurrence_count, "time"),
            (0, Some(_)) => String::new(),
            (ms, _) => duration(ms),
        };
        let time = Cell::new(Style::Warning, format!("  {amount}"));
        let price = has_money.then(|| Cell::new(Style::Warning, cost.usd.map(money).unwrap_or_default()));
        let title = format!("{}{}", context.title(cost.code), if cost.is_unsure { "?" } else { "" });
        [Some(time), price, Some(Cell::plain(title)), Some(Cell::dim(cost.code))]
            .into_iter()
            .flatten()
            .collect()
    });
    document.table(&[Right, Right, Left, Whole][usize::from(!has_money)..], rows);
    if !rest.is_empty() {
        let ms = rest.iter().fold(0, |sum: Ms, cost| sum.saturating_add(cost.ms));
        document.indented(
            2,
            Style::Dim,
            format!("and {} ({})", counted(rest.len() as u64, "more kind"), duration(ms)),
        );
    }
}

fn add_findings(document: &mut Document, analysis: &Analysis, context: &Context, limit: usize) {
    let costs = analysis.findings().into_iter().map(|group| Cost {
        code: &group.code,
        ms: group.avoidable_ms(),
        usd: group.waste_usd,
        occurrence_count: group.occurrence_count,
        is_unsure: group.confidence == Confidence::Medium,
    });
    let costs: Vec<_> = costs.collect();
    if costs.is_empty() {
        return document.heading("Nothing looks avoidable");
    }
    let (avoidable_ms, active_ms) = (analysis.totals.avoidable_ms(), analysis.totals.wall().active_ms());
    let key = if shown_of(&costs, limit).0.iter().any(|cost| cost.is_unsure) {
        " (? is medium confidence)"
    } else {
        ""
    };
    document.heading(format!(
        "Looks avoidable: {}, {} of the work{key}",
        duration(avoidable_ms),
        percent(avoidable_ms, active_ms)
    ));
    add_costs(document, &costs, limit, context);
}

fn add_overheads(document: &mut Document, analysis: &Analysis, context: &Context, limit: usize) {
    let overheads = analysis.overheads().into_iter();
    let mut costs: Vec<_> = overheads
        .map(|group| Cost {
            code: &group.code,
            ms: group.ms,
            usd: group.usd,
            occurrence_count: group.occurrence_count,
            is_unsure: false,
        })
        .collect();
    // A miss of the cache takes no time, and can still be the largest overhead.
    costs.sort_by(|a, b| {
        overview::weight(b.ms, b.usd, analysis).total_cmp(&overview::weight(a.ms, a.usd, analysis))
    });
    if !costs.is_empty() {
        document.heading("What the provider and your set-up cost");
        add_costs(document, &costs, limit, context);
    }
}

fn add_advice(document: &mut Document, analysis: &Analysis, context: &Context) {
    let mut lines = Vec::new();
    for line in analysis.findings().iter().map(|group| context.advice(&group.code)) {
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    if !lines.is_empty() {
        document.heading("What would help");
        document
            .table(&[Right, Wrap], lines.into_iter().map(|line| vec![Cell::plain("  -"), Cell::plain(line)]));
    }
}

fn add_notes(document: &mut Document, analysis: &Analysis, audience: Audience, context: &Context) {
    let mut notes = caveats(analysis);
    notes.extend(overview::missing_sets(analysis, &context.catalog).filter(|_| audience == Audience::Human));
    if analysis.totals.model_wall_ms > 0 {
        notes.insert(0, "~ marks an estimate.".to_owned());
    }
    if !notes.is_empty() {
        document.gap();
        document.text(Style::Dim, notes.join(" "));
    }
}

fn add_steps(document: &mut Document, analysis: &Analysis, context: &Context) {
    let steps = overview::advice(analysis, context);
    if steps.is_empty() {
        return;
    }
    document.heading("Next steps");
    for (number, step) in (1..).zip(steps) {
        let action = format!("Up to {}. {}", step.saving, step.action);
        document.table(&[Right, Wrap], [vec![Cell::plain(format!("  {number}.")), Cell::plain(action)]]);
        let lines =
            step.lines.into_iter().map(|line| vec![Cell::plain("      -"), Cell::new(Style::Accent, line)]);
        document.table(&[Right, Wrap], lines);
    }
}
