//! Finds the subagents whose parents are among the same traces, so that their time is counted once.
//!
//! A trace doesn't name its parent. But a subagent's task starts during the call that asked for it, or
//! belongs to a session in which one did. Where subagents have no sessions of their own, the reader gives
//! each an id that holds its parent's.

use std::collections::{BTreeMap, HashSet};

use crate::model::Program;
use crate::model::names::Id;
use crate::model::task::Task;
use crate::model::time::Moment;
use crate::model::trace::Trace;
use crate::model::usage::{Usage, add_usage};

/// A call that starts a subagent in the background can return before the child's first message is stamped.
const START_UP_MS: i64 = 10_000;
/// A child's parent is looked for among this many of the latest tasks that could be it.
const PARALLEL_PARENTS: usize = 64;
/// A Pi takes longer than this to start and answer.
const SHORTEST_CHILD_MS: u64 = 300;
const AFTER_PARENT_ID: &str = "-agent-";

/// The session id of a subagent that its log files under its parent's session.
pub fn subagent_session_id(parent: &str, agent_id: &str) -> Id {
    Id::normalize(&[parent, AFTER_PARENT_ID, agent_id].concat(), Id::LEGACY_SESSION)
}

/// Passes a stream of tasks through, and holds back each subagent's until its parent has been seen.
#[derive(Default)]
pub struct Families {
    /// The subagent calls so far: by their start, their end and their session. Times are since the epoch.
    calls: BTreeMap<i64, Vec<(i64, Id)>>,
    longest_call_ms: i64,
    /// Any command can start a Pi. These are the live tasks that ran one long enough: by their start, with
    /// their end and their session.
    possible_parents: BTreeMap<Moment, (Moment, Id)>,
    /// The sessions that have made a subagent call.
    parents: HashSet<Id>,
    /// The subagents' sessions whose parents have been seen.
    children: HashSet<Id>,
    /// Some packages report a child's usage on the parent's tool result. This is what each parent task used
    /// outside its turns and no child has claimed yet, by the start of that task and with its end.
    reported: BTreeMap<Moment, (Moment, Usage)>,
    waiting: Vec<Task>,
}

impl Families {
    /// Gives the task back, with `is_beside_parent` set, unless it has to wait for [`Self::finish`].
    pub fn offer(&mut self, mut task: Task) -> Option<Task> {
        let trace = &task.trace;
        for call in trace.calls.iter().filter(|call| call.program == Some(Program::Subagent)) {
            let start = trace.started_at.epoch_ms().saturating_add_unsigned(call.start_offset_ms);
            let length = START_UP_MS.saturating_add_unsigned(call.duration_ms);
            self.calls
                .entry(start)
                .or_default()
                .push((start.saturating_add(length), trace.session_id.clone()));
            self.longest_call_ms = self.longest_call_ms.max(length);
            self.parents.insert(trace.session_id.clone());
        }
        if trace.source.is_none() && trace.tool_wall_ms >= SHORTEST_CHILD_MS {
            self.possible_parents.insert(trace.started_at, (trace.completed_at, trace.session_id.clone()));
        }
        if self.parents.contains(&trace.session_id)
            && let Some(usage) = usage_outside_turns(trace)
        {
            self.reported.insert(trace.started_at, (trace.completed_at, usage));
        }
        task.is_beside_parent = trace.subagent && self.find_parent_of(trace);
        self.claim_usage(&mut task);
        if task.subagent && !task.is_beside_parent {
            self.waiting.push(task);
            return None;
        }
        Some(task)
    }

    /// The tasks that were held back.
    pub fn finish(mut self) -> impl Iterator<Item = Task> {
        let waiting = std::mem::take(&mut self.waiting);
        waiting.iter().for_each(|task| _ = self.find_parent_of(task));
        waiting.into_iter().map(move |mut task| {
            task.is_beside_parent = self.children.contains(&task.session_id);
            self.claim_usage(&mut task);
            task
        })
    }

    fn claim_usage(&mut self, child: &mut Task) {
        let Some(usage) = child.usage.filter(|_| child.is_beside_parent) else { return };
        let earlier = self
            .reported
            .range_mut(..child.started_at)
            .rev()
            .take(PARALLEL_PARENTS)
            .map(|(_, parent)| parent);
        let mut around = earlier.filter(|(end, _)| child.completed_at <= *end).map(|(_, reported)| reported);
        let holds_it = |reported: &&mut Usage| {
            reported.output_tokens >= usage.output_tokens
                && reported.context_tokens() >= usage.context_tokens()
        };
        if let Some(reported) = around.find(holds_it) {
            (*reported, child.is_usage_in_parent) = (reported.without(&usage), true);
        }
    }

    fn find_parent_of(&mut self, child: &Trace) -> bool {
        let named = child.session_id.split_once(AFTER_PARENT_ID).and_then(|(parent, _)| Id::parse(parent));
        let is_found = || self.starts_during_a_call(child) || self.runs_within_a_live_task(child);
        if named.map_or_else(is_found, |parent| self.parents.contains(&parent)) {
            self.children.insert(child.session_id.clone());
        }
        self.children.contains(&child.session_id)
    }

    fn runs_within_a_live_task(&self, child: &Trace) -> bool {
        let mut earlier = self.possible_parents.range(..child.started_at).rev().take(PARALLEL_PARENTS);
        child.source.is_none()
            && earlier.any(|(_, (end, session))| child.completed_at <= *end && *session != child.session_id)
    }

    fn starts_during_a_call(&self, child: &Trace) -> bool {
        let start = child.started_at.epoch_ms();
        let mut calls =
            self.calls.range(start.saturating_sub(self.longest_call_ms)..=start).flat_map(|(_, calls)| calls);
        calls.any(|(end, session)| start <= *end && *session != child.session_id)
    }
}

fn usage_outside_turns(trace: &Trace) -> Option<Usage> {
    let mut usage = None;
    trace.ledger.iter().filter(|row| row.turn_count == 0).for_each(|row| add_usage(&mut usage, row.usage));
    usage.filter(|usage| usage.output_tokens > Some(0))
}
