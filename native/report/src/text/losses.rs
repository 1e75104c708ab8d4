//! Findings and overheads, as one list with one total.

use tooltime_core::analyze::{Analysis, Loss};
use tooltime_core::model::time::Ms;
use tooltime_core::model::usage::{Usd, add_cost};
use tooltime_core::model::vocabulary::{Confidence, MissCause};

use super::shorten::beginning;
use crate::Align::{Right, Whole, Wrap};
use crate::format::{counted, duration, money};
use crate::overview::money::miss_cause;
use crate::{Cell, Context, Document, Style};

/// A title in JavaScript may be of any length, and a list has to fit a screen.
const TITLE_COLUMNS: usize = 60;

/// `3m 05s and $0.42`, or whichever of the two there is.
pub(super) fn amounts(ms: Ms, usd: Option<Usd>) -> String {
    let time = (ms > 0 || usd.is_none()).then(|| duration(ms));
    time.into_iter().chain(usd.map(money)).collect::<Vec<_>>().join(" and ")
}

/// What a row is about. A question mark stands for medium confidence.
pub(super) fn title(loss: &Loss<'_>, context: &Context) -> String {
    let title = beginning(context.title(loss.code), TITLE_COLUMNS);
    match loss.main_cause.filter(|&cause| cause != MissCause::Unknown) {
        Some(cause) => format!("{title}, most {}", miss_cause(cause)),
        None if loss.confidence == Some(Confidence::Medium) => format!("{title}?"),
        None => title,
    }
}

/// The heading over a list, which says that there is nothing if it is empty.
pub(super) fn heading(analysis: &Analysis) -> String {
    let (ms, usd) = analysis.lost();
    if analysis.losses().is_empty() {
        "No findings or overheads".to_owned()
    } else if ms == 0 && usd.is_none() {
        "Findings and overheads".to_owned()
    } else {
        format!("Findings and overheads: {}", amounts(ms, usd))
    }
}

/// At most `limit` rows, of which the last may stand for the rest. `command` is what opens them.
pub(super) fn add(
    document: &mut Document,
    losses: &[Loss<'_>],
    limit: usize,
    command: &str,
    context: &Context,
) {
    let (shown, rest) = losses.split_at(if losses.len() > limit { limit - 1 } else { losses.len() });
    let has_money = losses.iter().any(|loss| loss.usd.is_some());
    let row = |ms: Ms, usd: Option<Usd>, count: u64, words: [Cell; 2]| {
        let time = match (ms, usd) {
            (0, None) => format!("{count}×"),
            (0, Some(_)) => String::new(),
            _ => duration(ms),
        };
        let price = has_money.then(|| Cell::new(Style::Warning, usd.map(money).unwrap_or_default()));
        [Cell::new(Style::Warning, format!("  {time}"))].into_iter().chain(price).chain(words).collect()
    };
    let mut rows: Vec<_> = (shown.iter())
        .map(|loss| {
            row(
                loss.ms,
                loss.usd,
                loss.occurrence_count,
                [Cell::plain(title(loss, context)), Cell::dim(loss.code.as_str())],
            )
        })
        .collect();
    if !rest.is_empty() {
        let (mut ms, mut usd, mut count) = (0, None, 0);
        for loss in rest {
            (ms, count) = (loss.ms.saturating_add(ms), count + loss.occurrence_count);
            add_cost(&mut usd, loss.usd);
        }
        rows.push(row(
            ms,
            usd,
            count,
            [Cell::dim(counted(rest.len() as u64, "more kind")), Cell::new(Style::Accent, command)],
        ));
    }
    document.table(&[Right, Right, Wrap, Whole][usize::from(!has_money)..], rows);
}
