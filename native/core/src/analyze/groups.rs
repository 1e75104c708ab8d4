//! Tasks added up by day, week, project, session or agent, and turns by model or thinking level.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde::Serialize;

use super::money::{Money, MoneySplits};
use super::totals::grow;
use super::{ModelTotals, Period, TaskFigures, Totals};
use crate::classify::agents::Agent;
use crate::model::ledger::LedgerRow;
use crate::model::task::Task;
use crate::model::time::Ms;
use crate::model::usage::Usd;
use crate::model::vocabulary::{ThinkingLevel, vocabulary};

/// The key of the tasks whose project or model was not recorded.
pub const UNKNOWN: &str = "unknown";

vocabulary! {
    /// What a report is divided by.
    Grouping {
        Day = "day",
        Week = "week",
        Project = "project",
        Session = "session",
        Model = "model",
        Thinking = "thinking",
        Agent = "agent",
        Source = "source",
File = "file",
Command = "command",
        Failure = "failure",
    }
}

impl Grouping {
    pub fn is_calendar(self) -> bool {
        matches!(self, Self::Day | Self::Week)
    }

    /// Whether each turn goes by its own, so that one task can be in several groups.
    pub fn divides_tasks(self) -> bool {
        matches!(self, Self::Model | Self::Thinking)
    }
}

/// Any number of tasks, in groups that add up to all of them.
pub struct TaskGroups {
    pub by: Grouping,
    zone: TimeZone,
    groups: BTreeMap<String, Group>,
    pub all: Group,
    pub subagent_count: u64,
}

/// The figures of one group.
#[derive(Clone, Default)]
pub struct Group {
    pub totals: Totals,
    /// It is only kept where the grouping divides tasks.
    pub turns: ModelTotals,
    /// The time in calls whose length is a guess.
    pub estimated_ms: Ms,
    pub money: Money,
}

/// One group, for programs.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GroupRow<'a> {
    key: &'a str,
    #[serde(flatten)]
    figures: TaskFigures,
    #[serde(flatten)]
    turns: Option<TurnFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    money: Option<MoneySplits>,
}

/// What a group of turns adds to the figures of a group of tasks.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnFigures {
    pub turn_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_per_turn_usd: Option<Usd>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub median_context_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_tokens_per_second: Option<u64>,
}

impl TurnFigures {
    pub const HEADINGS: &[&str] =
        &["turnCount", "costPerTurnUsd", "medianContextTokens", "outputTokensPerSecond"];

    pub fn of(turns: &ModelTotals) -> Self {
        Self {
            turn_count: turns.turn_count,
            cost_per_turn_usd: turns.cost_per_turn(),
            median_context_tokens: turns.median_context_tokens(),
            output_tokens_per_second: turns.output_tokens_per_second(),
        }
    }
}

impl TaskGroups {
    pub fn new(by: Grouping, zone: TimeZone) -> Self {
        Self { by, zone, groups: BTreeMap::new(), all: Group::default(), subagent_count: 0 }
    }

    pub fn add(&mut self, task: &Task) {
        self.all.totals.add(task);
        self.subagent_count += u64::from(task.is_beside_parent());
        if self.by.divides_tasks() && !task.ledger.is_empty() {
            return self.add_by_row(task);
        }
        let group = self.groups.entry(self.key_of(task)).or_default();
        group.totals.add(task);
        group.money.add(task);
        task.calls
            .iter()
            .filter(|call| call.estimated)
            .for_each(|call| grow(&mut group.estimated_ms, call.duration_ms));
    }

    fn key_of(&self, task: &Task) -> String {
        let start_of = |period: Period| {
            period.start(self.zone.to_datetime(task.completed_at.timestamp())).date().to_string()
        };
        match self.by {
            Grouping::Day => start_of(Period::Day),
            Grouping::Week => start_of(Period::Week),
            Grouping::Project => task.text.project.as_deref().unwrap_or(UNKNOWN).to_owned(),
            Grouping::Session => task.session_id.to_string(),
            Grouping::Agent => Agent::of(task.source).id.to_owned(),
            _ => UNKNOWN.to_owned(),
        }
    }

    /// Each row has its own model time and cost. The rest of the task's time is shared by their numbers of turns,
    /// and the task itself counts for the group that took longest.
    fn add_by_row(&mut self, task: &Task) {
        let key_of = |row: &LedgerRow| match self.by {
            Grouping::Model => row.model.as_deref().unwrap_or(UNKNOWN).to_owned(),
            _ => row.thinking_level.map_or(UNKNOWN, ThinkingLevel::as_str).to_owned(),
        };
        let mut own = BTreeMap::<_, Group>::new();
        for (row, turns) in ModelTotals::of_rows(task) {
            self.groups.entry(key_of(row)).or_default().money.add_row(row);
            let group = own.entry(key_of(row)).or_default();
            group.turns.merge(&turns);
            let (usage, unpriced_tokens) =
                (turns.usage, row.unpriced_tokens() * u64::from(turns.usage.is_some()));
            group.totals.merge(&Totals { usage, unpriced_tokens, ..Totals::default() });
        }
        let weights = |weigh: fn(&ModelTotals) -> u64| {
            let weights: Vec<_> = own.values().map(|group| weigh(&group.turns)).collect();
            if weights.iter().all(|&weight| weight == 0) { vec![1; weights.len()] } else { weights }
        };
        let shares =
            Totals::of(task).divide(&weights(|turns| turns.model_ms), &weights(|turns| turns.turn_count));
        for ((key, part), share) in own.into_iter().zip(shares) {
            let group = self.groups.entry(key).or_default();
            group.totals.merge(&part.totals);
            group.totals.merge(&share);
            group.turns.merge(&part.turns);
            self.all.turns.merge(&part.turns);
        }
    }

    /// Days and weeks come oldest first, and other groups with the most active time first.
    pub fn in_order(&self) -> Vec<(&str, &Group)> {
        let mut groups: Vec<_> = self.groups.iter().map(|(key, group)| (key.as_str(), group)).collect();
        if !self.by.is_calendar() {
            groups
                .sort_by_key(|(_, Group { totals, .. })| Reverse((totals.wall().active_ms(), totals.cost())));
        }
        groups
    }

    pub fn rows(&self) -> Vec<GroupRow<'_>> {
        let rows = self.in_order().into_iter().map(|(key, group)| GroupRow {
            key,
            figures: TaskFigures::of(&group.totals),
            turns: self.by.divides_tasks().then(|| TurnFigures::of(&group.turns)),
            money: group.money.splits(),
        });
        rows.collect()
    }

    /// The names of the fields of a row.
    pub fn headings(&self) -> Vec<&'static str> {
        [
            &["key", "taskCount"][..],
            TaskFigures::HEADINGS,
            if self.by.divides_tasks() { TurnFigures::HEADINGS } else { &[] },
        ]
        .concat()
    }
}
