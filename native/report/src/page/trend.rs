//! Tool time by local day.

use jiff::SignedDuration;
use jiff::civil::Date;
use maud::{Markup, html};

use super::{PageData, legend, segment, share};
use crate::format::{count, counted, duration};
use tooltime_core::analyze::Totals;

/// So few days read better as rows than as columns.
const FEW_DAYS: usize = 10;
const LONG_BREAK: SignedDuration = SignedDuration::from_hours(7 * 24);

pub fn days(PageData { days, analysis, .. }: &PageData) -> Markup {
    let longest = days.values().map(|day| day.tool_wall_ms).max().unwrap_or(0);
    let rest = |day: &Totals| day.tool_wall_ms.saturating_sub(day.suspected_waste_ms);
    let left_out = analysis.totals.task_count - days.values().map(|day| day.task_count).sum::<u64>();
    let follows_break = |date: &Date| {
        days.range(..date).next_back().is_some_and(|(before, _)| date.duration_since(*before) > LONG_BREAK)
    };
    let table = html! {
        table {
            thead { tr { th { "Day" } td {} th { "Tools" } th { "Avoidable" } th { "Tasks" } } }
            tbody {
                @for (date, day) in days {
                    tr {
                        th.date scope="row" { (date) }
                        td.wide {
                            .bar {
                                (segment("tools", rest(day), longest))
                                (segment("flagged", day.suspected_waste_ms, longest))
                            }
                        }
                        td { (duration(day.tool_wall_ms)) }
                        td { (duration(day.suspected_waste_ms)) }
                        td.dim { (count(day.task_count)) }
                    }
                }
            }
        }
    };
    html! {
        @if days.len() <= FEW_DAYS {
            (table)
        } @else {
            (legend(&[("tools", "Tools"), ("flagged", "Looks avoidable")]))
            p.axis { span { (duration(longest)) } }
            .trend {
                @for (date, day) in days {
                    div.after-break[follows_break(date)] title={
                        (date) ": " (duration(day.tool_wall_ms)) " in " (counted(day.task_count, "task"))
                    } {
                        span.flagged style={ "height:" (share(day.suspected_waste_ms, longest)) } {}
                        span.tools style={ "height:" (share(rest(day), longest)) } {}
                    }
                }
            }
            p.axis {
                @for date in [days.keys().next(), days.keys().next_back()].into_iter().flatten() {
                    span { (date) }
                }
            }
            details { summary { "Each day's figures" } (table) }
        }
        p.note {
            "Local days on which a task began."
            @if days.len() > FEW_DAYS && days.keys().any(follows_break) { " A dashed line marks a break of a week or more." }
            @if left_out > 0 {
                " These are the latest " (days.len()) "; left out: " (counted(left_out, "earlier task")) "."
            }
        }
    }
}
