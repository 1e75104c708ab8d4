//! A report or a comparison as one web page, which makes no request and reads without its script.
//!
//! [`PageData`] takes the tasks one by one, and keeps the totals, a trend and a shortlist of tasks, each
//! cut down to a `task` of limited size. `budget` then decides which of those fit on the page. The users' own
//! words get no further than `ListedTask::new` unless they were asked for, and `maud` escapes every text.

mod advice;
mod budget;
mod comparison;
mod context_chart;
mod data;
mod findings;
mod frame;
mod lines;
mod listing;
mod marks;
mod money;
mod parts;
mod step_list;
mod summary;
mod task;
mod task_body;
mod tasks;
mod time;
mod time_scale;
mod timeline;
mod trend;

pub use data::PageData;
use frame::Section;
use maud::{Markup, html};
use tooltime_core::analyze::bill::Bill;
use tooltime_core::compare::{Comparison, Sides};

use crate::comparison_words as words;

/// A page stays under 2 MB. This much of it is for the tasks, and the rest for all that has a fixed limit.
const TASK_BYTES: usize = 1_750_000;

/// The id and the heading of each section that a cohort has, in the order of [`bodies`].
fn headings(cohorts: &[&PageData]) -> [(&'static str, &'static str); 6] {
    let has_prices = |data: &&PageData| Bill::of(&data.analysis.money).is_some_and(|bill| bill.has_prices);
    [
        ("advice", "What would have saved most"),
        ("money", money::heading(cohorts.iter().any(has_prices))),
        ("time", "Where the time went"),
        ("findings", "Findings and overheads"),
        ("tasks", "Tasks"),
        ("trend", "Trend"),
    ]
}

/// A section with nothing to say is empty. `cohorts` are all that share the page, this one included.
fn bodies(data: &PageData, prefix: &str, cohorts: &[&PageData]) -> [Markup; 6] {
    if !data.has_tasks() {
        return Default::default();
    }
    let listings = budget::fit(data, prefix, TASK_BYTES / cohorts.len());
    [
        advice::list(data, prefix, &listings),
        money::section(data, &listings),
        time::section(data, &listings),
        findings::section(data, prefix, &listings),
        tasks::list(data, &listings),
        trend::charts(data, cohorts),
    ]
}

pub fn report(title: &str, data: &PageData) -> String {
    let opening = html! { @if data.has_tasks() { (summary::headline(data)) } (summary::warnings(data)) };
    let sections = headings(&[data]).into_iter().zip(bodies(data, "", &[data]));
    let sections = sections.map(|((id, heading), body)| Section { id, heading, body });
    frame::page(title, &summary::extent(data), opening, sections.collect(), data.with_commands)
}

/// The intervals, then each section of a report for the two cohorts side by side. `inputs` says where each
/// came from, such as "first path", and holds a path only if the user has asked for commands. `shared`
/// tells of input that could not be read, and so belongs to neither side.
pub fn comparison(
    comparison: &Comparison,
    title: &str,
    names: Sides<&str>,
    sides: Sides<&PageData>,
    inputs: Sides<&str>,
    shared: Option<&PageData>,
) -> String {
    let cohorts = [sides.baseline, sides.candidate];
    let labels = [(names.baseline, inputs.baseline), (names.candidate, inputs.candidate)];
    let side_by_side = |bodies: [Markup; 2]| {
        html! {
            @if bodies.iter().any(|body| !body.0.is_empty()) {
                .columns.cohorts {
                    @for ((name, input), body) in labels.iter().zip(bodies) {
                        .cohort {
                            h3.side { (name) " " small { (parts::excerpt(input)) } }
                            @if body.0.is_empty() { p.note { "Nothing to show." } } @else { (body) }
                        }
                    }
                }
            }
        }
    };
    let extents = cohorts
        .map(|data| html! { p.note { (parts::phrases(&summary::extent(data))) } (summary::warnings(data)) });
    let extents = html! { (side_by_side(extents)) @if let Some(data) = shared { (summary::warnings(data)) } };
    let opening = comparison::difference(comparison, names, extents);

    let totals = cohorts.map(|data| html! { @if data.has_tasks() { (summary::headline(data)) } });
    let mut sections = vec![
        Section { id: "policies", heading: "Each policy", body: comparison::policies(comparison, names) },
        Section { id: "totals", heading: "Totals of all tasks", body: side_by_side(totals) },
    ];
    let pairs = bodies(sides.baseline, "a", &cohorts).into_iter().zip(bodies(sides.candidate, "b", &cohorts));
    let pairs = headings(&cohorts).into_iter().zip(pairs);
    sections.extend(pairs.map(|((id, heading), pair)| Section {
        id,
        heading,
        body: side_by_side(pair.into()),
    }));
    let with_commands = cohorts.iter().any(|data| data.with_commands);
    frame::page(title, &words::extent(&comparison.overall), opening, sections, with_commands)
}
