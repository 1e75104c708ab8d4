//! A task along its own length, in named lanes. The drawing's size doesn't grow with the number of steps.
//!
//! No bar is ever widened. Steps that are too short to draw share a column, whose height is the part of it that
//! they filled. So a crowd of calls is a full block only if the tools really ran all that time.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use tooltime_core::analyze::spans::{Gap, Spans};
use tooltime_core::analyze::steps::Step;
use tooltime_core::model::interval::{Interval, Union};
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::Trace;

use super::time_scale::{COLUMN, Scale, WIDTH};
use crate::format::{counted, duration};

/// A lane's height in the drawing's own units.
const HEIGHT: u64 = 10;
/// The lowest column, so that a lone quick call can be seen.
const STUB: u64 = 2;
/// Further parallel calls share the last lane.
const TOOL_LANES: usize = 4;
const SHORTEST_GAP_MS: Ms = 500;

pub fn draw(trace: &Trace, spans: &Spans, scale: &Scale) -> Markup {
    let turns: Vec<_> = trace.turns.iter().map(|turn| turn.interval()).collect();
    let call_span = |&sequence: &u64| spans.of_call(trace, sequence);
    let marks = |calls: &[u64], turns: &[u64]| -> Vec<_> {
        let turns = turns.iter().filter_map(|&sequence| Some(trace.turn(sequence)?.interval()));
        calls.iter().filter_map(call_span).chain(turns).collect()
    };
    let avoidable = trace.findings.iter().flat_map(|it| marks(&it.call_sequences, &it.turn_sequences));
    let overheads = trace.overheads.iter().flat_map(|it| marks(&it.call_sequences, &it.turn_sequences));
    let failed_calls = trace.calls.iter().zip(&spans.calls).filter(|(call, _)| call.is_error);
    let failed_turns =
        trace.turns.iter().filter(|turn| Step::Turn(turn).trouble().is_some()).map(|turn| turn.interval());
    let failed = failed_calls.map(|(_, &span)| span).chain(failed_turns);
    // The instant between a turn and its calls is nobody's wait, and would leave a stub at every step.
    let gaps = spans
        .gaps
        .iter()
        .copied()
        .filter(|gap| gap.length() >= SHORTEST_GAP_MS || spans.gap == Gap::Unexplained);

    let mut lanes = vec![("Model", "model", scale.bars(&turns))];
    lanes.extend(scale.parallel(&spans.calls).iter().enumerate().map(|(index, calls)| {
        (if index == 0 { "Tools" } else { "In parallel" }, "tools", scale.bars(calls))
    }));
    lanes.extend([
        (spans.gap.label(), "other", scale.bars(&gaps.collect::<Vec<_>>())),
        ("Not stored", "other", scale.bars(spans.unstored.as_slice())),
        ("Avoidable", "avoidable marks", scale.marks(avoidable)),
        ("Set-up", "overhead marks", scale.marks(overheads)),
        ("Failed", "failed marks", scale.marks(failed)),
    ]);
    let waits = scale.shortened_waits();
    let (wait_count, waited_ms) = (waits.len() as u64, waits.map(Interval::length).sum());
    html! {
        .timeline aria-hidden="true" {
            @for (name, class, Paths { solid, pale }) in lanes.iter().filter(|(.., paths)| *paths != Paths::default()) {
                span { (name) }
                svg.(class) viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } preserveAspectRatio="none" {
                    @if !solid.is_empty() { path d=(solid) {} }
                    @if !pale.is_empty() { path.pale d=(pale) {} }
                    @if wait_count > 0 && !class.ends_with("marks") { path.cut d=(scale.breaks()) {} }
                }
            }
            p.axis {
                span { "0s" }
                span {
                    @if wait_count == 0 { (duration(trace.task_wall_ms / 2)) }
                    @else { "// shortens " (counted(wait_count, "wait")) " (" (duration(waited_ms)) ")" }
                }
                span { (duration(trace.task_wall_ms)) }
            }
        }
    }
}

/// A lane's SVG paths. Columns are pale, so that a crowd of short steps doesn't pass for one long one.
#[derive(Default, PartialEq)]
struct Paths {
    solid: String,
    pale: String,
}

impl Scale {
    /// Two slanted strokes in the middle of each wait that is drawn shorter than it was.
    fn breaks(&self) -> String {
        let middles =
            self.shortened_waits().map(|wait| self.ends(wait)).map(|(left, right)| left.midpoint(right));
        let middles: BTreeSet<_> = middles.map(|middle| middle / COLUMN * COLUMN).collect();
        middles.into_iter().map(|middle| format!("M{middle} 0l-6 {HEIGHT}m8 0l6-{HEIGHT}")).collect()
    }

    fn is_wide(&self, span: Interval) -> bool {
        self.place(span.end) - self.place(span.start) >= COLUMN as f64
    }

    /// Each wide call takes the first lane that is free. The short ones all go in the first.
    fn parallel(&self, calls: &[Interval]) -> Vec<Vec<Interval>> {
        let (mut wide, short): (Vec<_>, Vec<_>) = calls.iter().partition(|&&call| self.is_wide(call));
        wide.sort_by_key(|call: &Interval| call.start);
        let mut lanes = vec![Vec::<Interval>::new(); TOOL_LANES];
        for call in wide {
            let is_free =
                |lane: &Vec<Interval>| lane.last().is_none_or(|last| self.ends(*last).1 <= self.ends(call).0);
            let lane = lanes.iter().position(is_free).unwrap_or(TOOL_LANES - 1);
            match lanes[lane].last_mut().filter(|last| self.ends(**last).1 > self.ends(call).0) {
                Some(overlapped) => overlapped.end = overlapped.end.max(call.end),
                None => lanes[lane].push(call),
            }
        }
        lanes[0].extend(short);
        lanes
    }

    /// Their area is the time that the spans cover.
    fn bars(&self, spans: &[Interval]) -> Paths {
        let (wide, short): (Vec<_>, Vec<_>) = spans.iter().partition(|&&span| self.is_wide(span));
        let mut path = String::new();
        let mut drawn_until = 0;
        for (left, right) in wide.into_iter().map(|span| self.ends(span)) {
            if right > drawn_until {
                // A cut corner tells a bar from the one that it touches, without a gap that would read as idle.
                let start = left.max(drawn_until);
                path += &if start > 0 && start == drawn_until {
                    format!("M{start} {HEIGHT}V5l2-5H{}V{HEIGHT}", right.max(start + 2))
                } else {
                    bar(start, right, HEIGHT)
                };
                drawn_until = right;
            }
        }
        let columns = self.columns(&short).into_iter().map(|(left, right, height)| bar(left, right, height));
        Paths { solid: path, pale: columns.collect() }
    }

    /// The columns that short spans fall in. Neighbours of one height are joined.
    fn columns(&self, short: &[Interval]) -> Vec<(u64, u64, u64)> {
        let column_of = |place: f64| (place as u64).min(WIDTH - 1) / COLUMN * COLUMN;
        let mut filled: BTreeMap<_, _> =
            short.iter().map(|span| (column_of(self.place(span.start)), 0.0)).collect();
        for part in short.iter().copied().collect::<Union>().parts() {
            let (start, end) = (self.place(part.start), self.place(part.end));
            for left in (column_of(start)..end.ceil() as u64).step_by(COLUMN as usize) {
                *filled.entry(left).or_default() += end.min((left + COLUMN) as f64) - start.max(left as f64);
            }
        }
        let height = |width: f64| ((HEIGHT as f64 * width / COLUMN as f64).round() as u64).max(STUB);
        let mut columns: Vec<_> =
            filled.into_iter().map(|(left, width)| (left, left + COLUMN, height(width))).collect();
        columns.dedup_by(|next, kept| {
            let joins = (next.0, next.2) == (kept.1, kept.2);
            if joins {
                kept.1 = next.1;
            }
            joins
        });
        columns
    }

    /// Marks say where something happened, not how long it took, so each is at least a column wide.
    fn marks(&self, spans: impl Iterator<Item = Interval>) -> Paths {
        let widened = spans.map(|span| {
            let (left, right) = self.ends(span);
            let left = left.min(WIDTH - COLUMN);
            Interval::new(left, right.max(left + COLUMN))
        });
        let solid =
            widened.collect::<Union>().parts().map(|part| bar(part.start, part.end, HEIGHT)).collect();
        Paths { solid, ..Paths::default() }
    }
}

fn bar(left: u64, right: u64, height: u64) -> String {
    format!("M{left} {HEIGHT}V{}H{right}V{HEIGHT}", HEIGHT - height)
}
