//! A task's context turn by turn, stacked by source, over what each turn cost. The drawing's size has a limit.

use std::collections::BTreeSet;

use maud::{Markup, html};
use tooltime_core::analyze::context_curve::{Column, Outline, columns};
use tooltime_core::model::ledger::ContextSize;
use tooltime_core::model::task::Task;
use tooltime_core::model::usage::Usd;

use super::parts::{NO_PRICE, round_up, share};
use crate::format::{count, money, tokens};
use crate::overview;

const COLUMNS: usize = 150;
/// So few columns are wide enough to have lines between them.
const RULED_COLUMNS: u64 = 30;
/// A chart's height in its own units. Its width is in turns.
const HEIGHT: u64 = 200;
/// A scale ends at one of these times a power of ten, and half of each is round too.
const SCALE_ENDS: [f64; 9] = [1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0];

/// One band of the picture: its class, its name and its size.
type Layer = (&'static str, &'static str, fn(&ContextSize) -> u64);

/// From the bottom up.
const LAYERS: [Layer; 7] = [
    ("start", "System prompt and tools", |it| it.start),
    ("summaries", "Summaries", |it| it.summary),
    ("prompts", "Prompts", |it| it.prompts),
    ("responses", "Earlier responses", |it| it.own_output),
    ("results", "File results", |it| it.file_results),
    ("shell-results", "Shell results", |it| it.shell_results),
    ("other-results", "Other results", |it| it.other_results),
];

pub fn draw(task: &Task, outline: &Outline) -> Markup {
    let (size, growth) = overview::money::context_outline(outline);
    html! {
        h4 { "Context: " (size) }
        @if let Some(growth) = growth { p.detail { (growth) } }
        @if let Some(chart) = Chart::new(columns(task, COLUMNS)) { (chart.draw(outline.largest_tokens)) }
    }
}

/// Columns along the numbers of their turns, so a turn whose size isn't known leaves a gap.
struct Chart {
    columns: Vec<Column>,
    first: u64,
    last: u64,
}

impl Chart {
    fn new(columns: Vec<Column>) -> Option<Self> {
        Some(Self { first: columns.first()?.turns.0, last: columns.last()?.turns.1, columns })
    }

    fn width(&self) -> u64 {
        self.last - self.first + 1
    }

    fn ends(&self, column: &Column) -> (u64, u64) {
        (column.turns.0 - self.first, column.turns.1 - self.first + 1)
    }

    fn draw(&self, largest_tokens: u64) -> Markup {
        let top = round_up(largest_tokens as f64, &SCALE_ENDS);
        let layers = self.layers(top);
        let steps: BTreeSet<_> = self.columns.iter().filter_map(|column| column.above_tokens).collect();
        let place = |x: f64| format!("left:{}", share(x, self.width() as f64));
        let those = |holds: fn(&Column) -> bool| {
            self.columns.iter().filter(move |it| holds(it)).map(|it| self.ends(it))
        };
        let compactions: Vec<_> =
            those(|it| it.follows_compaction).map(|(left, _)| place(left as f64)).collect();
        let misses: Vec<_> = those(|it| it.has_miss)
            .map(|(left, right)| place((left as f64).midpoint(right as f64)))
            .collect();
        let has_costs = self.columns.iter().any(|column| column.cost.is_some());
        let lacks_costs = has_costs && self.columns.iter().any(|column| column.cost.is_none());
        html! {
            .context.ruled[self.width() <= RULED_COLUMNS] style={ "--turns:" (self.width()) } data-first=(self.first) aria-hidden="true" {
                p.scale { span { (tokens(top as u64)) } span { (tokens(top as u64 / 2)) } span { "0" } }
                .sizes {
                    (self.svg(layers.iter().rev().map(|(class, _, path)| (*class, path.clone()))))
                    @for &step in &steps { i.price-step style={ "bottom:" (share(step as f64, top)) } {} }
                    @for place in &compactions { i.compaction style=(place) {} }
                    @for place in &misses { i.miss style=(place) {} }
                }
                (self.costs())
                p.axis {
                    span { "Turn " (count(self.first)) }
                    @if self.last > self.first { span { (count(self.last)) } }
                }
            }
            p.legend {
                @for (class, name, _) in layers.iter().rev() { span { i.key.(class) {} (name) } " " }
                @if !compactions.is_empty() { span { i.key.compaction {} "Compacted" } " " }
                @if !misses.is_empty() { span { i.key.miss {} "Cache missed" } " " }
                @for &step in &steps { span { i.key.price-step {} "Higher price above " (tokens(step)) } " " }
                @if lacks_costs { span { i.key.unknown {} (NO_PRICE) } }
            }
        }
    }

    /// Each reaches down to zero, and is painted over by those beneath it. One that wouldn't show is left out.
    fn layers(&self, top: f64) -> Vec<(&'static str, &'static str, String)> {
        let stacked = LAYERS.iter().enumerate().map(|(index, &(class, name, _))| {
            let up_to_it =
                |sources: ContextSize| LAYERS[..=index].iter().map(|(.., size)| size(&sources) as f64).sum();
            (class, name, self.area(top, |column| column.sources.map(up_to_it)))
        });
        let whole = self.area(top, |column| column.sources.is_none().then_some(column.tokens as f64));
        let mut layers: Vec<_> = stacked.chain([("other", "Source not recorded", whole)]).collect();
        layers.dedup_by(|upper, lower| upper.2 == lower.2);
        layers.retain(|(.., path)| !path.is_empty());
        layers
    }

    fn costs(&self) -> Markup {
        let highest = self.columns.iter().filter_map(|column| column.cost).max();
        let Some(highest) = highest.filter(|&cost| cost > Usd::default()) else { return html! {} };
        let top = round_up(highest.dollars(), &SCALE_ENDS);
        let dollars = |column: &Column| column.cost.map(Usd::dollars);
        let paths = [
            ("cost", self.area(top, |column| dollars(column).filter(|_| !column.has_miss))),
            ("overhead", self.area(top, |column| dollars(column).filter(|_| column.has_miss))),
            ("unknown", self.area(top, |column| column.cost.is_none().then_some(top))),
        ];
        html! {
            p.caption {
                @if self.columns.iter().all(|it| it.turns.0 == it.turns.1) { "Cost of each turn" }
                @else { "Cost of each column’s costliest turn" }
            }
            p.scale { span { (money(Usd::from_dollars(top).unwrap_or_default())) } span { "0" } }
            .costs { (self.svg(paths.into_iter())) }
        }
    }

    fn svg(&self, paths: impl Iterator<Item = (&'static str, String)>) -> Markup {
        html! {
            svg viewBox={ "0 0 " (self.width()) " " (HEIGHT) } preserveAspectRatio="none" {
                @for (class, path) in paths.filter(|(_, path)| !path.is_empty()) { path.(class) d=(path) {} }
            }
        }
    }

    /// The outline of the columns that have a value, on a scale that ends at `top`.
    fn area(&self, top: f64, value: impl Fn(&Column) -> Option<f64>) -> String {
        let bars = self.columns.iter().filter_map(|column| {
            let height = (HEIGHT as f64 * value(column)? / top).round() as u64;
            (height > 0).then(|| (self.ends(column), HEIGHT.saturating_sub(height)))
        });
        let bars: Vec<_> = bars.collect();
        let mut path = String::new();
        for run in bars.chunk_by(|((_, right), _), ((left, _), _)| right == left) {
            path += &format!("M{} {HEIGHT}", run[0].0.0);
            for level in run.chunk_by(|(_, one), (_, next)| one == next) {
                let ((_, right), y) = level[level.len() - 1];
                path += &format!("V{y}H{right}");
            }
            path += &format!("V{HEIGHT}");
        }
        path
    }
}
