//! A task's place on the page, and the links between its steps and its findings.
//!
//! A finding's link and the link on its first step point at each other, so Enter goes there and Enter comes back.

use maud::{Markup, html};

use super::lines::Line;
use super::marks::{Role, StepId};
use super::parts::{clock, name};
use super::task::ListedTask;

/// A task that is on the page.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub task: &'a ListedTask,
    /// It keeps the ids of two cohorts apart.
    pub prefix: &'a str,
    /// Its place by active time among the tasks on the page, from 1.
    pub number: usize,
    /// Whether only its essential steps are listed.
    pub is_brief: bool,
}

impl<'a> Listing<'a> {
    pub fn id(self) -> String {
        format!("{}t{}", self.prefix, self.number)
    }

    /// The id of a mark's entry among all those of its kind.
    pub fn entry_id(self, mark: usize) -> String {
        format!("{}f{}", self.id(), mark + 1)
    }

    /// The id of the place in the task that a mark's entry leads to.
    pub fn target_id(self, mark: usize) -> String {
        format!("{}s", self.entry_id(mark))
    }

    /// Only an essential call has an id, since no link leads to another.
    pub fn call_id(self, step: &Line) -> Option<String> {
        match step.id {
            Some(StepId::Call(sequence)) if step.is_essential => Some(format!("{}c{sequence}", self.id())),
            _ => None,
        }
    }

    pub fn steps(self) -> impl Iterator<Item = &'a Line> {
        self.task.steps.iter().filter(move |step| step.is_essential || !self.is_brief)
    }

    /// The listed steps that belong to a mark.
    pub fn steps_of(self, mark: usize) -> impl Iterator<Item = (&'a Line, Role)> {
        self.steps().filter_map(move |step| Some((step, step.roles.iter().find(|(of, _)| *of == mark)?.1)))
    }

    /// The words of a link to a step.
    pub fn pointer(self, step: Option<&Line>, about: &str) -> Markup {
        html! {
            span.what {
                span {
                    @if let Some(step) = step {
                        (name(&step.name)) " in task " (self.number) ", at " (clock(step.start_ms, self.task.wall.task_ms))
                        @if let Some(text) = &step.text { " " code { (text) } }
                    } @else {
                        "Task " (self.number)
                    }
                }
                " " small { (about) }
            }
        }
    }
}
