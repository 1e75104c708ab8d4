//! A task's turns and calls in order, each with the tags of its findings.

use maud::{Markup, html};
use tooltime_core::model::time::Ms;

use super::lines::Line;
use super::listing::Listing;
use super::marks::{Role, StepId};
use super::parts::{clock, name, share};
use crate::Context;
use crate::format::counted;

pub fn draw(listing: Listing<'_>, context: &Context) -> Markup {
    let task = listing.task;
    let longest = listing.steps().filter(|step| step.id.is_some()).map(|step| step.ms).max().unwrap_or(0);
    let mut has_target = vec![false; task.marks.len()];
    let mut next_place = 0;
    let mut lines = Vec::new();
    for step in listing.steps() {
        lines.push(left_out(step.place.saturating_sub(next_place)));
        next_place = step.place + u64::from(step.id.is_some());
        let tags = html! {
            @for &(index, role) in &step.roles {
                @let mark = &task.marks[index];
                @let id = (!std::mem::replace(&mut has_target[index], true)).then(|| listing.target_id(index));
                " "
                a.tag.setup[mark.confidence.is_none()].related[role != Role::Charged] id=[id]
                    href={ "#" (listing.entry_id(index)) }
                {
                    (index + 1) ". "
                    (match role {
                        Role::Charged => context.title(&mark.code),
                        Role::FirstRun => "First run, not charged",
                        Role::EarlierRun => "Earlier run of the same call",
                        Role::Related => "Related, not charged",
                    })
                }
            }
        };
        lines.push(line(listing, step, longest, tags));
    }
    html! { ol.steps { @for line in lines { (line) } (left_out(task.step_count().saturating_sub(next_place))) } }
}

fn left_out(steps: u64) -> Markup {
    html! { @if steps > 0 { li.skip { (counted(steps, "step")) " left out" } } }
}

fn line(listing: Listing<'_>, step: &Line, longest: Ms, tags: Markup) -> Markup {
    let kind = match step.id {
        Some(StepId::Turn(_)) => "model",
        Some(StepId::Call(_)) => "tools",
        None => "other",
    };
    let width = (step.ms > longest / 500).then(|| format!("--w:{}", share(step.ms as f64, longest as f64)));
    html! {
        li.(kind).nested[step.is_nested] id=[listing.call_id(step)] style=[width] data-x={ (step.ends.0) " " (step.ends.1) } {
            time { (clock(step.start_ms, listing.task.wall.task_ms)) }
            b { (step.length()) }
            p {
                (name(&step.name))
                @if !step.facts.is_empty() { " " small { (step.facts.join(" · ")) } }
                @if let Some(text) = &step.text { " " code { (text) } }
                @if let Some(failure) = step.failure { " " em { (failure) } }
                (tags)
            }
        }
    }
}
