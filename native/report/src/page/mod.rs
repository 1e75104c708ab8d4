//! A report or a comparison as one web page to share. It needs no script and makes no request, and it is made
//! from traces alone, so no command or path can enter it. `maud` escapes every text.

mod comparison;
mod data;
mod overview;
mod timeline;
mod trend;

pub use data::{PageData, Words};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use tooltime_core::compare::{Comparison, Sides};
use tooltime_core::model::time::Ms;

use crate::comparison_words::{self as words, NAMES, TITLE};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

type Section = (&'static str, fn(&PageData) -> Markup);

const SECTIONS: [Section; 6] = [
    ("Where the time went", overview::split),
    ("What looks avoidable", overview::findings),
    ("Time by program", overview::programs),
    ("Time by tool", overview::tools),
    ("Tool time by day", trend::days),
    ("The costliest tasks", timeline::tasks),
];

pub fn report(title: &str, data: &PageData) -> String {
    let [split, findings, programs, tools, days, tasks] =
        SECTIONS.map(|(heading, body)| html! { section { h2 { (heading) } (body(data)) } });
    let body = html! {
        @if data.has_tasks() {
            (split) (findings) .columns { (programs) (tools) } (days) (tasks)
        }
    };
    frame(title, &overview::extent(data), body)
}

/// The intervals, then each section of a report for the two cohorts side by side. `inputs` says where each
/// came from, such as "first path", and holds a path only if the user has asked for commands.
pub fn comparison(comparison: &Comparison, sides: Sides<&PageData>, inputs: Sides<&str>) -> String {
    let cohorts = [(NAMES.baseline, sides.baseline), (NAMES.candidate, sides.candidate)];
    let body = html! {
        p.note { (NAMES.baseline) ": " (inputs.baseline) ". " (NAMES.candidate) ": " (inputs.candidate) "." }
        (comparison::sections(comparison))
        @if cohorts.iter().any(|(_, data)| data.has_tasks()) {
            p.note.aside { "Below are the totals of all tasks. Each side's bars have their own scale." }
            @for (heading, body) in SECTIONS {
                section {
                    h2 { (heading) }
                    .columns {
                        @for (name, data) in cohorts {
                            .cohort {
                                h3.side { (name) }
                                @if data.has_tasks() { (body(data)) } @else { p.note { "No tasks." } }
                            }
                        }
                    }
                }
            }
        }
    };
    frame(TITLE, &words::extent(&comparison.overall), body)
}

fn frame(title: &str, subtitle: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header { h1 { (title) } p { (subtitle) } }
                main { (body) }
                footer {
                    "Made by Pi Tooltime. This page holds tool names and times, with programs, "
                    "findings, policy versions, dates and counts. It holds no "
                    "prompt, command, result or path, and no task or session id."
                }
            }
        }
    };
    page.into_string()
}

/// A CSS length.
fn share(part: Ms, whole: Ms) -> String {
    format!("{:.2}%", (100.0 * part as f64 / whole.max(1) as f64).min(100.0))
}

/// One segment of a bar. `kind` is the class that colours it.
fn segment(kind: &str, part: Ms, whole: Ms) -> Markup {
    html! { @if part > 0 { span.(kind) style={ "width:" (share(part, whole)) } {} } }
}

fn legend(keys: &[(&str, &str)]) -> Markup {
    html! { p.legend { @for (kind, meaning) in keys { span { i.key.(kind) {} (meaning) } " " } } }
}
