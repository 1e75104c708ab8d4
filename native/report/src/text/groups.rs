//! Tasks added up by day, week, project, session, model or agent.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::tz::TimeZone;
use serde::Serialize;
use tooltime_core::analyze::{Totals, main_model};
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::{Source, vocabulary};

use crate::Align::{Left, Right};
use crate::figures::Figures;
use crate::format::{count, counted, day, duration, money, percent};
use crate::{Cell, Document, Style, csv};

/// The key of the tasks whose project or model was not recorded.
const UNKNOWN: &str = "unknown";

vocabulary! {
    /// What a report is divided by. `command` divides calls, and the others tasks.
    Grouping {
        Day = "day",
        Week = "week",
        Project = "project",
        Session = "session",
        Model = "model",
        Agent = "agent",
        Command = "command",
    }
}

impl Grouping {
    fn is_calendar(self) -> bool {
        matches!(self, Self::Day | Self::Week)
    }
}

/// Any number of tasks, each in one group.
pub struct TaskGroups {
    by: Grouping,
    zone: TimeZone,
    groups: BTreeMap<String, Totals>,
    all: Totals,
    subagent_count: u64,
    unpriced_count: u64,
    /// Each agent's time in calls whose length is a guess.
    estimated_ms: BTreeMap<String, Ms>,
}

/// One group, for programs.
#[derive(Serialize)]
pub struct GroupRow<'a> {
    key: &'a str,
    #[serde(flatten)]
    figures: Figures,
}

impl TaskGroups {
    /// There are none for a grouping that divides calls.
    pub fn new(by: Grouping, zone: TimeZone) -> Option<Self> {
        let (groups, all, subagent_count, unpriced_count, estimated_ms) = Default::default();
        let groups = Self { by, zone, groups, all, subagent_count, unpriced_count, estimated_ms };
        (by != Grouping::Command).then_some(groups)
    }

    pub fn add(&mut self, trace: &Trace, project: Option<&str>) {
        let key = self.key_of(trace, project);
        if self.by == Grouping::Agent {
            let sum = self.estimated_ms.entry(key.clone()).or_default();
            let estimated = trace.calls.iter().filter(|call| call.estimated);
            *sum = estimated.map(|call| call.duration_ms).fold(*sum, Ms::saturating_add);
        }
        self.groups.entry(key).or_default().add(trace);
        self.unpriced_count += u64::from(trace.usage.is_some_and(|usage| usage.cost.is_none()));
        self.all.add(trace);
        self.subagent_count += u64::from(trace.is_beside_parent);
    }

    fn key_of(&self, trace: &Trace, project: Option<&str>) -> String {
        match self.by {
            Grouping::Day => day(trace.completed_at, &self.zone),
            Grouping::Week => {
                let date = self.zone.to_datetime(trace.completed_at.timestamp()).date();
                date.saturating_sub(i64::from(date.weekday().to_monday_zero_offset()).days()).to_string()
            }
            Grouping::Project => project.unwrap_or(UNKNOWN).to_owned(),
            Grouping::Session => trace.session_id.to_string(),
            Grouping::Model => main_model(trace).map_or(UNKNOWN, |model| model).to_owned(),
            Grouping::Agent => match trace.source {
                None | Some(Source::PiSession) => "pi",
                Some(Source::ClaudeCodeSession) => "claude-code",
                Some(Source::CodexSession) => "codex",
            }
            .to_owned(),
            Grouping::Command => unreachable!("`new` makes no groups of tasks by command"),
        }
    }

    /// Days and weeks come oldest first, and other groups with the most active time first.
    fn in_order(&self) -> Vec<(&str, &Totals)> {
        let mut groups: Vec<_> = self.groups.iter().map(|(key, totals)| (key.as_str(), totals)).collect();
        if !self.by.is_calendar() {
            groups.sort_by_key(|(_, totals)| Reverse((totals.wall().active_ms(), totals.cost())));
        }
        groups
    }

    pub fn rows(&self) -> Vec<GroupRow<'_>> {
        self.in_order()
            .into_iter()
            .map(|(key, totals)| GroupRow { key, figures: Figures::of(totals) })
            .collect()
    }

    pub fn csv(&self) -> String {
        csv::table(&[&["key", "taskCount"], Figures::HEADINGS].concat(), self.rows())
    }

    /// Shows the first `limit` groups, or the latest days or weeks. The last row covers all of them.
    pub fn add_to(&self, document: &mut Document, limit: usize) {
        let groups = self.in_order();
        let active_ms = |totals: &Totals| totals.wall().active_ms();
        let Some(&(longest_key, longest)) = groups.iter().rev().max_by_key(|(_, totals)| active_ms(totals))
        else {
            return document.text(Style::Plain, "No tasks.");
        };
        let (is_calendar, hidden) = (self.by.is_calendar(), groups.len().saturating_sub(limit));
        let shown = if is_calendar { &groups[hidden..] } else { &groups[..groups.len() - hidden] };

        let is_shown = [
            true,
            true,
            true,
            is_calendar,
            self.all.model_wall_ms > 0,
            true,
            true,
            self.all.cost().is_some(),
        ];
        let line = |style, texts: [String; 8]| -> Vec<_> {
            texts
                .into_iter()
                .zip(is_shown)
                .filter(|(_, is_shown)| *is_shown)
                .map(|(text, _)| Cell::new(style, text))
                .collect()
        };
        let name = ["Day", "Week of", "Project", "Session", "Model", "Agent"][self.by as usize];
        let model_heading = if self.by == Grouping::Model { "In model" } else { "Model" };
        let headings = [name, "Tasks", "Active", "Per task", model_heading, "Tools", "Avoidable", "Cost"];
        let mut rows = vec![line(Style::Strong, headings.map(str::to_owned))];
        let columns =
            [&[Left], &[Right; 7][..rows[0].len() - 1], &[Left][..usize::from(is_calendar)]].concat();
        rows.extend(shown.iter().map(|&(key, totals)| {
            let mut row = line(Style::Plain, texts_of(key, totals));
            row.extend(
                is_calendar.then(|| Cell::bar(Style::Accent, 0, active_ms(totals), active_ms(longest))),
            );
            row
        }));
        if groups.len() > 1 {
            rows.push(line(
                Style::Strong,
                texts_of(&format!("All {}", count(groups.len() as u64)), &self.all),
            ));
        }
        document.gap();
        document.table(&columns, rows);

        let mut notes = Vec::new();
        if is_calendar && groups.len() > 1 {
            let which = if self.by == Grouping::Day { "day," } else { "week, from" };
            notes.push(format!("The longest {which} {longest_key}, took {}.", duration(active_ms(longest))));
        }
        if hidden > 0 {
            let groups = counted(
                hidden as u64,
                &format!("{} {}", if is_calendar { "earlier" } else { "more" }, self.by),
            );
            notes.push(format!("The last row includes {groups}, which --limit can show."));
        }
        notes.extend(self.caveats());
        if !notes.is_empty() {
            document.gap();
            document.text(Style::Dim, notes.join(" "));
        }
    }

    fn caveats(&self) -> impl Iterator<Item = String> {
        let has_unknown = self.groups.contains_key(UNKNOWN);
        let by_grouping = match self.by {
            Grouping::Model => Some("A task counts whole for the model that took longest in it."),
            Grouping::Project if has_unknown => {
                Some("Only a session's log names its project; a trace doesn't.")
            }
            _ => None,
        };
        let waits = (self.all.user_wait_ms > 0).then(|| {
            format!("Active time leaves out {} of waiting for you.", duration(self.all.user_wait_ms))
        });
        let subagents = (self.subagent_count > 0).then(|| {
            format!(
                "The time of {} counts only in the parent's group.",
                counted(self.subagent_count, "subagent task")
            )
        });
        let unpriced = (self.all.cost().is_some() && self.unpriced_count > 0)
            .then(|| format!("The cost leaves out {} with no prices.", counted(self.unpriced_count, "task")));
        [by_grouping.map(str::to_owned), waits, subagents, unpriced, self.estimates()].into_iter().flatten()
    }

    /// Agents differ in what they log, which can outweigh any difference in their speed.
    fn estimates(&self) -> Option<String> {
        let shares = self.estimated_ms.iter().filter(|&(_, &ms)| ms > 0);
        let shares: Vec<_> = shares
            .map(|(key, &ms)| format!("{} for {key}", percent(ms, self.groups[key].tool_call_ms)))
            .collect();
        (!shares.is_empty()).then(|| {
            format!(
                "Some of the calls' time is estimated, and may hide a wait for you: {}.",
                shares.join(", ")
            )
        })
    }
}

fn texts_of(key: &str, totals: &Totals) -> [String; 8] {
    let wall = totals.wall();
    [
        key.to_owned(),
        count(totals.task_count),
        duration(wall.active_ms()),
        duration(wall.active_ms() / totals.task_count),
        if wall.model_ms > 0 { duration(wall.model_ms) } else { "-".to_owned() },
        duration(wall.tool_ms),
        duration(totals.avoidable_ms()),
        totals.cost().map_or("-".to_owned(), money),
    ]
}
