//! Where the active time went. Every share is of active time, and the rows of a section add up to its share.

use super::{Analysis, CallTotals, ModelTotals};
use crate::model::Program;
use crate::model::count::{apportion, count};
use crate::model::time::Ms;
use crate::model::usage::{Usd, add_cost};

/// One part of the active time.
#[derive(Clone, Debug, Default)]
pub struct Share {
    pub label: String,
    pub ms: Ms,
    /// Its part of the active time. It is less than `ms` where calls overlapped.
    pub active_ms: Ms,
    /// The same, rounded so that the rows add up.
    pub percent: u64,
    /// The part of `ms` that other rows show again, and that gets no share.
    shown_again_ms: Ms,
    pub calls: Option<CallTotals>,
    pub turn_count: Option<u64>,
    pub median_turn_ms: Option<Ms>,
    pub cost: Option<Usd>,
    /// It stands for the rest of a list that was cut.
    pub is_folded: bool,
}

/// A part of the active time, and the rows that divide it.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub total: Share,
    pub rows: Vec<Share>,
}

/// All of the active time.
#[derive(Clone, Debug)]
pub struct Breakdown {
    pub active_ms: Ms,
    /// By what the model was doing. It is absent if no task has turns.
    pub model: Option<Section>,
    /// The same time by model.
    pub models: Vec<Share>,
    /// By program, and by tool for the calls that have none.
    pub tools: Section,
    /// The time that is neither a turn's nor a tool's.
    pub rest: Vec<Share>,
}

impl Share {
    fn new(label: impl Into<String>, ms: Ms) -> Self {
        Self { label: label.into(), ms, ..Self::default() }
    }

    /// Its share as text.
    pub fn percent_text(&self) -> String {
        if self.percent == 0 && self.ms > 0 { "<1%".to_owned() } else { format!("{}%", self.percent) }
    }

    fn of_model((name, totals): (&str, &ModelTotals)) -> Self {
        Self {
            turn_count: Some(totals.turn_count),
            median_turn_ms: Some(totals.median_turn_ms()),
            cost: totals.usage.and_then(|usage| usage.cost),
            ..Self::new(name, totals.model_ms)
        }
    }

    fn of_calls((label, totals): (&str, CallTotals)) -> Self {
        Self { calls: Some(totals), ..Self::new(label, totals.call_ms) }
    }

    fn divide_into(&self, mut rows: Vec<Self>) -> Vec<Self> {
        let weights: Vec<_> = rows.iter().map(|row| row.ms.saturating_sub(row.shown_again_ms)).collect();
        let shares = apportion(self.active_ms, &weights).into_iter().zip(apportion(self.percent, &weights));
        rows.iter_mut().zip(shares).for_each(|(row, share)| (row.active_ms, row.percent) = share);
        rows
    }
}

impl Breakdown {
    /// The last row of a longer list stands for the rest of it. `is_coarse` hides the names of custom tools.
    pub fn new(analysis: &Analysis, model_rows: usize, tool_rows: usize, is_coarse: bool) -> Self {
        let (wall, turns) = (analysis.totals.wall(), &analysis.turns);
        let has_turns = turns.turnless_task_count < analysis.totals.task_count;
        let turnless_ms = turns.turnless_ms.min(wall.other_ms());
        let whole = Share { active_ms: wall.active_ms(), percent: 100, ..Share::default() };
        let mut rest = whole.divide_into(vec![
            Share { turn_count: Some(turns.count), ..Share::new("Model", wall.model_ms) },
            Share {
                calls: Some(CallTotals { call_count: analysis.call_count(), ..analysis.calls }),
                ..Share::new("Tools", wall.tool_ms)
            },
            Share::new(if has_turns { "No turns recorded" } else { "Model and other" }, turnless_ms),
            Share::new("Other", wall.other_ms() - turnless_ms),
        ]);
        let (model, tools) = (rest.remove(0), rest.remove(0));
        rest.retain(|row| row.ms > 0);

        let parts = [
            ("Round trips", turns.parts.round_trip_ms),
            ("Thinking", turns.parts.thinking_ms),
            ("Writing edits", turns.parts.edit_ms),
            ("Writing other calls", turns.parts.other_call_ms),
            ("Writing prose", turns.parts.prose_ms),
            ("Failed or aborted", turns.parts.failed_ms),
        ];
        let parts =
            parts.into_iter().filter(|&(_, ms)| ms > 0).map(|(label, ms)| Share::new(label, ms)).collect();
        let models = turns.models().into_iter().map(Share::of_model).collect();
        let programs = analysis.programs_and_tools(is_coarse).into_iter().map(Share::of_calls).map(|row| {
            let is_subagent = row.label == Program::Subagent.as_str();
            Share { shown_again_ms: if is_subagent { analysis.subagent_call_ms } else { 0 }, ..row }
        });
        // Rows get their shares before a list is cut, so that a row has the same share in a list of any length.
        let programs = at_most(tool_rows, tools.divide_into(programs.collect()));
        Self {
            active_ms: wall.active_ms(),
            models: at_most(model_rows, model.divide_into(models)),
            model: has_turns.then(|| Section { rows: model.divide_into(parts), total: model }),
            tools: Section { rows: programs, total: tools },
            rest,
        }
    }
}

fn at_most(limit: usize, mut rows: Vec<Share>) -> Vec<Share> {
    if rows.len() <= limit {
        return rows;
    }
    let rest = rows.split_off(limit - 1);
    let mut sum = Share { is_folded: true, ..Share::new(format!("{} more", count(rest.len() as u64)), 0) };
    for row in rest {
        sum.ms = sum.ms.saturating_add(row.ms);
        (sum.active_ms, sum.percent) = (sum.active_ms + row.active_ms, sum.percent + row.percent);
        row.calls.into_iter().for_each(|calls| sum.calls.get_or_insert_default().add(calls));
        sum.turn_count = row.turn_count.map(|turns| turns.saturating_add(sum.turn_count.unwrap_or(0)));
        add_cost(&mut sum.cost, row.cost);
    }
    rows.push(sum);
    rows
}
