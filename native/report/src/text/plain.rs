//! The report as one text, for `formatAnalysis` and for a model. It has no screen to fit.

use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::bill::{Bill, Item};
use tooltime_core::analyze::breakdown::Breakdown;
use tooltime_core::detect::Catalog;
use tooltime_core::json::utf16::split_at_utf16;

use super::shares::Shares;
use super::summary::{DEFAULT_TITLE, add_opening};
use super::{advice, losses};
use crate::Align::{Left, Right, Wrap};
use crate::format::{counted, duration, is_control, percent};
use crate::{Cell, Context, Document, Style, overview, plain_text};

const MAX_TITLE_UNITS: usize = 120;
const WIDTH: usize = 100;
const ROWS: usize = 20;

/// Who is to read a report.
#[derive(Clone, Copy, PartialEq, serde::Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    Human,
    /// Sees only fixed words and numbers.
    Model,
}

/// A model is given no title but ours, no model's name, and no overheads.
pub fn format(analysis: &Analysis, audience: Audience, title: Option<&str>, catalog: &Catalog) -> String {
    let (context, is_human) = (&Context::plain(catalog), audience == Audience::Human);
    let title = title.filter(|_| is_human).map(clean_title).filter(|title| !title.is_empty());
    let (mut body, bill) = (Document::default(), Bill::of(&analysis.money));
    if add_opening(&mut body, analysis, bill.as_ref(), context) {
        if is_human {
            advice::add_briefly(&mut body, &overview::advice(analysis, context), ROWS, usize::MAX);
        }
        let mut shares = Shares::default();
        if let Some(bill) = &bill {
            shares.money(bill, ROWS, "", is_human);
            if is_human {
                shares.models(Item::at_most(ROWS, bill.by_model(analysis)), bill, "");
            }
        }
        shares.time(&Breakdown::new(analysis, 1, ROWS, !is_human), "", true);
        shares.add_to(&mut body);
        add_modes(&mut body, analysis);
        add_losses(&mut body, analysis, is_human, context);
    }
    let mut notes =
        Vec::from_iter((analysis.totals.model_wall_ms > 0).then(|| "~ marks an estimate.".to_owned()));
    notes.extend(overview::caveats(analysis));
    notes.extend(overview::missing_sets(analysis, catalog).filter(|_| is_human));
    if !notes.is_empty() {
        body.gap();
        body.text(Style::Dim, notes.join(" "));
    }
    format!("{}\n{}", title.as_deref().unwrap_or(DEFAULT_TITLE), plain_text(&body.lay_out(WIDTH)))
}

fn clean_title(title: &str) -> String {
    split_at_utf16(title.replace(is_control, " ").trim(), MAX_TITLE_UNITS).0.trim_end().to_owned()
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

fn add_losses(document: &mut Document, analysis: &Analysis, has_overheads: bool, context: &Context) {
    let (findings, overheads): (Vec<_>, Vec<_>) =
        analysis.losses().into_iter().partition(|loss| loss.confidence.is_some());
    if findings.is_empty() {
        document.heading("Nothing looks avoidable");
    } else {
        let (ms, active_ms) = (analysis.totals.avoidable_ms(), analysis.totals.wall().active_ms());
        let key = if findings.iter().any(|loss| losses::title(loss, context).ends_with('?')) {
            " (? is medium confidence)"
        } else {
            ""
        };
        document.heading(format!(
            "Looks avoidable: {}, {} of the work{key}",
            duration(ms),
            percent(ms, active_ms)
        ));
        losses::add(document, &findings, ROWS, "", context);
        let mut rules = Vec::new();
        for rule in findings.iter().map(|loss| context.advice(loss.code)) {
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        document.heading("What would help");
        document
            .table(&[Right, Wrap], rules.into_iter().map(|rule| vec![Cell::plain("  -"), Cell::plain(rule)]));
    }
    if has_overheads && !overheads.is_empty() {
        document.heading("What the provider and your set-up cost");
        losses::add(document, &overheads, ROWS, "", context);
    }
}
