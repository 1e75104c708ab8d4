//! The report: how long the agent worked and what it cost, what to change, and where the money and the time went.

use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::bill::{Bill, Item};
use tooltime_core::analyze::breakdown::Breakdown;
use tooltime_core::analyze::slowest::SlowestCommands;

use super::shares::Shares;
use super::shorten::beginning;
use super::{advice, losses};
use crate::Align::{Left, Right};
use crate::format::duration;
use crate::overview::{self, WordedAdvice};
use crate::{Cell, Context, Document, Style};

pub use crate::overview::{caveats, extent};

pub const DEFAULT_TITLE: &str = "Tooltime report";
const MAX_LINES: usize = 45;
const TITLE_COLUMNS: usize = 140;

/// All that a report is made from.
pub struct Report<'a> {
    pub title: &'a str,
    pub analysis: &'a Analysis,
    pub advice: &'a [WordedAdvice],
    pub slowest: &'a SlowestCommands,
    /// What a reader must know of the input, in sentences.
    pub notes: &'a [String],
}

/// How much each part may have.
#[derive(Clone, Copy)]
struct Room {
    advice: usize,
    sources: usize,
    models: usize,
    programs: usize,
    slowest: usize,
    losses: usize,
    notes: usize,
    /// The most columns of a piece of advice, and of all the notes. A team's own set may make either long.
    prose: usize,
}

const FULL: Room = Room {
    advice: 3,
    sources: 7,
    models: 4,
    programs: 5,
    slowest: 3,
    losses: 6,
    notes: usize::MAX,
    prose: usize::MAX,
};

/// What gives way first when the screen is full.
const CUTS: [fn(&mut Room); 13] = [
    |room| (room.slowest, room.losses) = (1, 5),
    |room| (room.programs, room.sources) = (4, 6),
    |room| room.models = 3,
    |room| room.programs = 3,
    |room| room.sources = 5,
    |room| room.losses = 4,
    |room| room.notes = 2,
    |room| room.advice = 2,
    |room| (room.slowest, room.losses) = (0, 3),
    |room| (room.programs, room.sources, room.models) = (2, 4, 2),
    |room| room.advice = 1,
    |room| (room.programs, room.sources, room.losses, room.notes) = (0, 3, 2, 1),
    |room| (room.notes, room.prose) = (0, 150),
];

impl Report<'_> {
    /// It fits one screen.
    pub fn document(&self, context: &Context) -> Document {
        let rooms = CUTS.iter().scan(FULL, |room, cut| {
            cut(room);
            Some(*room)
        });
        Document::first_to_fit(
            MAX_LINES,
            [FULL].into_iter().chain(rooms).map(|room| self.within(room, context)),
        )
    }

    fn within(&self, room: Room, context: &Context) -> Document {
        let analysis = self.analysis;
        let mut document = Document::titled(beginning(self.title, TITLE_COLUMNS));
        let bill = Bill::of(&analysis.money);
        if add_opening(&mut document, analysis, bill.as_ref(), context) {
            advice::add_briefly(&mut document, self.advice, room.advice, room.prose);
            let mut shares = Shares::default();
            if let Some(bill) = &bill {
                shares.money(bill, room.sources, "--by source", true);
                shares.models(Item::at_most(room.models, bill.by_model(analysis)), bill, "--by model");
            }
            let mut breakdown = Breakdown::new(analysis, 1, room.programs.max(1), false);
            // Tools that took next to none of the time are not worth rows of the screen.
            if breakdown.tools.total.percent == 0 || room.programs == 0 {
                breakdown.tools.rows.clear();
            }
            shares.time(&breakdown, "--by command", false);
            shares.add_to(&mut document);
            self.add_slowest(&mut document, room.slowest);
            document.heading(losses::heading(analysis));
            losses::add(&mut document, &analysis.losses(), room.losses, "findings", context);
        }
        let mut notes: Vec<_> = self
            .notes
            .iter()
            .cloned()
            .chain(overview::missing_sets(analysis, &context.catalog))
            .chain(caveats(analysis))
            .collect();
        if notes.len() > room.notes.saturating_add(1) {
            let more = notes.split_off(room.notes).len();
            let further = if notes.is_empty() { "" } else { "more " };
            notes.push(format!("--html has {more} {further}notes."));
        }
        if !notes.is_empty() {
            document.gap();
            document.text(Style::Dim, beginning(&notes.join(" "), room.prose));
        }
        document
    }

    /// These are in the words of their logs, which are shown locally and never stored.
    fn add_slowest(&self, document: &mut Document, limit: usize) {
        let rows = self.slowest.0.iter().take(limit).enumerate().map(|(at, call)| {
            let about = if call.is_estimated { "~" } else { "" };
            vec![
                Cell::plain(if at == 0 { "  Slowest" } else { "" }),
                Cell::plain(format!("{about}{}", duration(call.ms))),
                Cell::dim(&call.text),
            ]
        });
        document.table(&[Right, Right, Left], rows);
    }
}

/// Says whether there is any task to go on with.
pub(super) fn add_opening(
    document: &mut Document,
    analysis: &Analysis,
    bill: Option<&Bill>,
    context: &Context,
) -> bool {
    let Some(extent) = extent(analysis, &context.zone) else {
        let spent = overview::money::cost(analysis).map(|cost| format!(" Between tasks it spent {cost}."));
        document.text(Style::Plain, format!("No tasks.{}", spent.unwrap_or_default()));
        return false;
    };
    document.text(Style::Dim, extent);
    document.heading(overview::headline(analysis));
    let money = bill.and_then(overview::money::context_share).or_else(|| overview::token_use(analysis));
    let limit = overview::money::rate_limit(analysis, &context.zone);
    let no_prices = overview::money::no_prices(analysis);
    for sentence in no_prices.into_iter().chain(money).chain(limit).chain(overview::waiting(analysis)) {
        document.text(Style::Dim, sentence);
    }
    true
}
