//! Every figure that a view shows. Each accumulator takes tasks one by one, and its result doesn't depend on their
//! order. The text, the page, JSON and CSV only render what is worked out here.

pub mod advice;
pub mod bill;
pub mod breakdown;
pub mod budget;
pub mod commands;
pub mod context_curve;
pub mod diff;
pub mod failures;
pub(crate) mod families;
pub mod files;
mod findings;
pub mod groups;
mod list;
mod losses;
mod models;
pub mod money;
pub mod score;
pub mod shortlist;
pub mod slowest;
pub mod spans;
pub mod steps;
pub mod top_findings;
pub mod top_tasks;
mod totals;
mod trend;
mod turns;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use findings::FindingGroups;
use foldhash::HashMap;
use totals::grow;

use crate::classify::agents::CORE_V1;
use crate::detect::Selection;
use crate::json::MAX_SAFE_INTEGER;
use crate::model::Program;
use crate::model::names::{SetId, ToolName};
use crate::model::task::Task;
use crate::model::text::RateLimit;
use crate::model::time::Moment;
use crate::model::trace::Trace;
use crate::model::vocabulary::{Family, Mode, Source};

pub use families::{Families, START_UP_MS, subagent_session_id};
pub use findings::{CauseRow, FindingGroup, OverheadGroup};
pub use groups::UNKNOWN;
pub use list::{ListAnalysis, MAX_ITEMS, TooManyItems};
pub use losses::Loss;
pub use models::ModelTotals;
pub use totals::{CallTotals, TaskFigures, Totals};
pub use trend::{Period, Trend};
pub use turns::{ModelParts, TurnTotals};

/// A sum has passed what JavaScript can hold exactly.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("A total is too large to be a safe integer")]
pub struct UnsafeSum;

/// Any number of traces, added up. It only grows with the turns that had a large context.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analysis {
    pub totals: Totals,
    pub turns: TurnTotals,
    pub money: money::Money,
    /// Every call but those in `unlisted_call_count`.
    pub calls: CallTotals,
    /// The stored calls whose timing is a guess.
    pub estimated: CallTotals,
    pub dropped_call_count: u64,
    /// The dropped calls of which a trace has only the number, so that no row shows them.
    pub unlisted_call_count: u64,
    pub rejected_trace_count: u64,
    /// The subagents' tasks whose parents were read too.
    pub subagent_count: u64,
    /// The time of their calls that is also within their parents' calls.
    pub subagent_call_ms: u64,
    /// The most that one task waited for the user.
    pub longest_user_wait_ms: u64,
    /// What the tasks have set aside, and the part of it in which their subagents' own logs show work.
    set_aside_ms: u64,
    recovered_ms: u64,
    /// The first start and the last end.
    pub period: Option<(Moment, Moment)>,
    /// The latest that a log gives.
    pub rate_limit: Option<RateLimit>,
    pub modes: BTreeMap<Mode, Totals>,
    /// Every set that judged one of the traces.
    pub detector_sets: BTreeSet<SetId>,
    /// The kinds of log that the tasks came from. A task that was recorded live counts as Pi's.
    pub sources: BTreeSet<Source>,
    /// The family tells under which label a model is shown a custom tool.
    tools: HashMap<(ToolName, Family, Option<Program>), CallTotals>,
    findings: FindingGroups,
    replay: advice::ReplayData,
}

impl<'a> FromIterator<&'a Task> for Analysis {
    fn from_iter<I: IntoIterator<Item = &'a Task>>(tasks: I) -> Self {
        let mut analysis = Self::default();
        tasks.into_iter().for_each(|task| analysis.add(task));
        analysis
    }
}

impl Analysis {
    /// Of one task alone, with the time and the money that a total would leave to its parent.
    pub fn of_task(task: &Task) -> Self {
        Self::from_iter([&Task { list_priced: task.list_priced, ..Task::from(task.trace.clone()) }])
    }

    pub fn add(&mut self, task: &Task) {
        self.totals.add(task);
        self.modes.entry(task.mode).or_default().add(task);
        self.turns.add(task);
        self.findings.add(task);
        self.money.add(task);
        self.replay.add(task);
        if task.text.rate_limit > self.rate_limit {
            self.rate_limit = task.text.rate_limit;
        }
        if task.between_tasks {
            return;
        }
        self.sources.insert(task.source.unwrap_or(Source::PiSession));
        if task.is_beside_parent() {
            grow(&mut self.subagent_call_ms, task.tool_call_ms.saturating_sub(task.counted_wall().tool_ms));
            grow(&mut self.recovered_ms, task.recovered_ms);
        } else {
            grow(&mut self.set_aside_ms, task.set_aside_ms());
        }
        self.subagent_count += u64::from(task.is_beside_parent());
        self.longest_user_wait_ms = self.longest_user_wait_ms.max(task.counted_wall().user_wait_ms);
        let (first, last) = self.period.unwrap_or((task.started_at, task.completed_at));
        self.period = Some((first.min(task.started_at), last.max(task.completed_at)));
        self.detector_sets.extend(task.detector_sets.iter().flatten().cloned());

        for call in &task.calls {
            let totals = CallTotals::of(call);
            self.add_calls(&call.tool_name, call.family, call.program, totals);
            if call.estimated {
                self.estimated.add(totals);
            }
        }
        let mut unlisted = task.dropped_call_count;
        for row in &task.dropped_calls {
            let totals = CallTotals {
                call_count: row.call_count,
                failure_count: row.failure_count,
                call_ms: row.call_ms,
            };
            self.add_calls(&row.tool_name, row.family, row.program, totals);
            unlisted = unlisted.saturating_sub(row.call_count);
        }
        grow(&mut self.dropped_call_count, task.dropped_call_count);
        grow(&mut self.unlisted_call_count, unlisted);
    }

    fn add_calls(
        &mut self,
        tool_name: &ToolName,
        family: Family,
        program: Option<Program>,
        totals: CallTotals,
    ) {
        self.calls.add(totals);
        self.tools.entry((tool_name.clone(), family, program)).or_default().add(totals);
    }

    /// The findings alone: all that guidance needs, at a fraction of the cost.
    pub fn of_findings<'a>(traces: impl IntoIterator<Item = &'a Trace>) -> Self {
        let mut analysis = Self::default();
        traces.into_iter().for_each(|trace| analysis.findings.add(trace));
        analysis
    }

    /// Dropped calls are included.
    pub fn call_count(&self) -> u64 {
        self.calls.call_count.saturating_add(self.unlisted_call_count)
    }

    /// The time that cannot have been work, and is in no other total.
    pub fn set_aside_ms(&self) -> u64 {
        self.set_aside_ms.saturating_sub(self.recovered_ms).min(MAX_SAFE_INTEGER)
    }

    /// The time that was neither a tool's nor the user's.
    pub fn model_and_other_ms(&self) -> u64 {
        let wall = self.totals.wall();
        wall.model_ms + wall.other_ms()
    }

    pub fn tools(&self) -> Vec<(&str, CallTotals)> {
        self.tools_labelled(|name, _| name.as_str())
    }

    /// As a model may see them: custom tools are merged under fixed labels.
    pub fn coarse_tools(&self) -> Vec<(&str, CallTotals)> {
        self.tools_labelled(coarse_label)
    }

    fn tools_labelled(&self, label: fn(&ToolName, Family) -> &str) -> Vec<(&str, CallTotals)> {
        costliest_first(self.tools.iter().map(|((name, family, _), totals)| (label(name, *family), *totals)))
    }

    pub fn programs(&self) -> Vec<(&'static str, CallTotals)> {
        costliest_first(
            self.tools
                .iter()
                .filter_map(|((.., program), totals)| Some((program.as_ref()?.as_str(), *totals))),
        )
    }

    /// Every call under its program if it has one, else under its tool. `is_coarse` is for a model's eyes.
    pub fn programs_and_tools(&self, is_coarse: bool) -> Vec<(&str, CallTotals)> {
        costliest_first(self.tools.iter().map(|((name, family, program), totals)| {
            let label = match program {
                Some(Program::Other) => "other commands",
                Some(program) => program.as_str(),
                None if is_coarse => coarse_label(name, *family),
                None => name.as_str(),
            };
            (label, *totals)
        }))
    }

    /// The costliest come first, here and in the next two.
    pub fn findings(&self) -> Vec<&FindingGroup> {
        self.findings.all()
    }

    /// The findings that may promote a rule: those that were recorded under a selected set's own version.
    pub fn evidence(&self, selection: &Selection) -> Vec<FindingGroup> {
        self.findings.recorded_under(selection)
    }

    pub fn overheads(&self) -> Vec<&OverheadGroup> {
        self.findings.overheads()
    }

    pub fn check_sums(&self) -> Result<(), UnsafeSum> {
        let largest = [self.totals.task_wall_ms, self.totals.tool_call_ms, self.call_count()];
        let mut sums =
            largest.into_iter().chain(self.findings().into_iter().map(|group| group.total_waste_ms));
        if sums.all(|sum| sum <= MAX_SAFE_INTEGER) { Ok(()) } else { Err(UnsafeSum) }
    }
}

fn coarse_label(name: &ToolName, family: Family) -> &str {
    if CORE_V1.kind_of(name).is_some() { name } else { family.coarse_tool_name() }
}

/// Adds up the rows that have one label.
fn costliest_first<'a>(rows: impl Iterator<Item = (&'a str, CallTotals)>) -> Vec<(&'a str, CallTotals)> {
    let mut merged = BTreeMap::<_, CallTotals>::new();
    rows.for_each(|(label, totals)| merged.entry(label).or_default().add(totals));
    let mut rows: Vec<_> = merged.into_iter().collect();
    rows.sort_by_key(|&(label, totals)| (Reverse((totals.call_ms, totals.call_count)), label));
    rows
}
