//! Some parents report their subagents' usage as part of their own. A subagent's own trace tells more of it, so
//! where that is read too, the parent keeps only the rest.

use std::collections::BTreeMap;

use super::parents::{named_parent, session_of};
use crate::model::Program;
use crate::model::fingerprint::Digest;
use crate::model::ledger::LedgerRow;
use crate::model::time::Moment;
use crate::model::trace::Trace;
use crate::model::usage::{Usage, add_usage};
use crate::model::vocabulary::{Purpose, Source};

/// What the subagents so far have used and no parent has given up yet, by the start of each task.
#[derive(Default)]
pub(super) struct ChildUsage(BTreeMap<Moment, Vec<Child>>);

struct Child {
    session: Digest,
    named_parent: Option<Digest>,
    is_of_pi: bool,
    completed_at: Moment,
    in_turns: Usage,
    rows: Vec<LedgerRow>,
}

impl ChildUsage {
    pub fn add(&mut self, child: &Trace) {
        let rows = child.ledger.iter().map(|row| LedgerRow { sources: Vec::new(), ..row.clone() });
        self.0.entry(child.started_at).or_default().push(Child {
            session: session_of(child),
            named_parent: named_parent(&child.session_id).map(|parent| Digest::of(parent.as_str())),
            is_of_pi: is_of_pi(child),
            completed_at: child.completed_at,
            in_turns: sum(child.ledger.iter().filter(|row| row.turn_count > 0)).unwrap_or_default(),
            rows: rows.collect(),
        });
    }

    pub fn take_out_of(&mut self, parent: &mut Trace) {
        if !may_hold_childrens(parent) {
            return;
        }
        let (session, end, is_between_tasks) =
            (session_of(parent), parent.completed_at, parent.between_tasks);
        let mut reports: Vec<_> =
            parent.ledger.iter_mut().filter(|row| is_report(row, is_between_tasks)).collect();
        for (_, children) in self.0.range_mut(parent.started_at..=end) {
            children.retain(|child| {
                let reported = sum(reports.iter().map(|row| &**row)).unwrap_or_default();
                // A Pi's child names no parent, so it has to fit into the task and into what that reports.
                let is_reported = match is_between_tasks {
                    true => child.named_parent == Some(session),
                    false => {
                        (child.is_of_pi && child.session != session && child.completed_at <= end)
                            && reported.output_tokens >= child.in_turns.output_tokens
                            && reported.context_tokens() >= child.in_turns.context_tokens()
                    }
                };
                child.rows.iter().filter(|_| is_reported).for_each(|row| subtract(&mut reports, row));
                !is_reported
            });
        }
        parent.ledger.retain(|row| row.usage.is_some() || row.turn_count > 0 || row.model_ms > 0);
        parent.usage = sum(parent.ledger.iter());
    }
}

/// Pi's packages report a child on the result of its call. Claude Code has only its session's total, whose excess
/// over the session's own turns is kept between its tasks.
pub(super) fn may_hold_childrens(trace: &Trace) -> bool {
    let has_call = || trace.calls.iter().any(|call| call.program == Some(Program::Subagent));
    let mut reports = trace.ledger.iter().filter(|row| is_report(row, trace.between_tasks));
    match trace.between_tasks {
        true => trace.source == Some(Source::ClaudeCodeSession),
        false => is_of_pi(trace) && reports.any(|row| row.purpose.is_some() || has_call()),
    }
}

/// A trace from before there was a ledger gives no purpose.
fn is_report(row: &LedgerRow, is_between_tasks: bool) -> bool {
    row.turn_count == 0 && (is_between_tasks || matches!(row.purpose, None | Some(Purpose::Tool)))
}

fn is_of_pi(trace: &Trace) -> bool {
    matches!(trace.source, None | Some(Source::PiSession))
}

fn sum<'a>(rows: impl Iterator<Item = &'a LedgerRow>) -> Option<Usage> {
    let mut usage = None;
    rows.for_each(|row| add_usage(&mut usage, row.usage));
    usage
}

/// A report may give the child's model another name or none, so the rows of other models give up the rest.
fn subtract(reports: &mut [&mut LedgerRow], child: &LedgerRow) {
    reports.sort_by_key(|row| (row.model != child.model, row.model.is_some()));
    reports.iter_mut().fold(child.clone(), |left, row| row.give_up(&left));
}
