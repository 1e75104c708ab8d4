//! Finds a subagent's parent.
//!
//! A trace doesn't name its parent. But a subagent's task starts during the call that asked for it, or
//! belongs to a session in which one did. Where subagents have no sessions of their own, the reader gives
//! each an id that holds its parent's. A harness gives a subagent the case of its run.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::time::{by_wall_clock, clock_ms};
use crate::model::Program;
use crate::model::fingerprint::Digest;
use crate::model::names::{CaseId, Id};
use crate::model::time::{Moment, Ms};
use crate::model::trace::Trace;

/// A call that starts a subagent in the background can return before the child's first message is stamped.
pub const START_UP_MS: Ms = 10_000;
/// A child's parent is looked for among this many of the latest tasks that could be it.
const PARALLEL_PARENTS: usize = 64;
/// A Pi takes longer than this to start and answer.
const SHORTEST_CHILD_MS: u64 = 300;
/// Two sessions can each seem to have started the other, so a line of ancestors is followed only this far.
const MAX_DEPTH: usize = 16;
const AFTER_PARENT_ID: &str = "-agent-";

/// The session id of a subagent that its log files under its parent's session.
pub fn subagent_session_id(parent: &str, agent_id: &str) -> Id {
    Id::normalize(&[parent, AFTER_PARENT_ID, agent_id].concat(), Id::LEGACY_SESSION)
}

pub(crate) fn session_of(trace: &Trace) -> Digest {
    Digest::of(trace.session_id.as_str())
}

/// The session that a subagent's own id names.
pub(super) fn named_parent(session_id: &Id) -> Option<Id> {
    session_id.split_once(AFTER_PARENT_ID).and_then(|(parent, _)| Id::parse(parent))
}

/// What the tasks so far tell of who started whom.
#[derive(Default)]
pub(super) struct Parents {
    sessions: HashSet<Digest>,
    /// The subagent calls: by their start, with their end and their session.
    calls: BTreeMap<Ms, Vec<(Ms, Digest)>>,
    longest_call_ms: Ms,
    /// Any command can start a Pi. These are the live tasks that ran one long enough: by their start, with
    /// their end and their session.
    live_tasks: BTreeMap<Moment, (Moment, Digest)>,
    /// The same for the runs of each case.
    runs: HashMap<CaseId, BTreeMap<Moment, (Moment, Digest)>>,
    by_child: HashMap<Digest, Digest>,
}

impl Parents {
    pub fn add(&mut self, trace: &Trace) {
        let session = session_of(trace);
        self.sessions.insert(session);
        for call in trace.calls.iter().filter(|call| call.program == Some(Program::Subagent)) {
            let during = by_wall_clock(trace, call.interval());
            self.calls
                .entry(during.start)
                .or_default()
                .push((during.end.saturating_add(START_UP_MS), session));
            self.longest_call_ms = self.longest_call_ms.max(during.length().saturating_add(START_UP_MS));
        }
        if trace.source.is_none() && trace.tool_wall_ms >= SHORTEST_CHILD_MS {
            self.live_tasks.insert(trace.started_at, (trace.completed_at, session));
        }
        if let Some(case) = trace.case_id.clone().filter(|_| !trace.subagent) {
            self.runs.entry(case).or_default().insert(trace.started_at, (trace.completed_at, session));
        }
    }

    /// Looks for the parent of a subagent's task, and says whether its session now has one.
    pub fn find(&mut self, child: &Trace) -> bool {
        let session = session_of(child);
        let parent = self.by_child.get(&session).copied().or_else(|| match named_parent(&child.session_id) {
            Some(named) => self.sessions.get(&Digest::of(named.as_str())).copied(),
            None => {
                self.run_of(child).or_else(|| self.caller_of(child)).or_else(|| self.live_task_around(child))
            }
        });
        self.by_child.extend(parent.map(|parent| (session, parent)));
        parent.is_some()
    }

    /// The session at the top of a task's family, unless that is its own.
    pub fn root_of(&self, trace: &Trace) -> Option<Digest> {
        let line = std::iter::successors(Some(session_of(trace)), |child| self.by_child.get(child).copied());
        line.take(MAX_DEPTH).skip(1).last().filter(|&root| root != session_of(trace))
    }

    /// The latest run of its case that was under way when it began, or else the latest before that.
    fn run_of(&self, child: &Trace) -> Option<Digest> {
        let runs = self.runs.get(child.case_id.as_ref()?)?;
        let earlier = || runs.range(..=child.started_at).rev().take(PARALLEL_PARENTS).map(|(_, run)| run);
        earlier().find(|&&(end, _)| child.started_at <= end).or_else(|| earlier().next()).map(|run| run.1)
    }

    fn caller_of(&self, child: &Trace) -> Option<Digest> {
        let start = clock_ms(child.started_at);
        let calls = self.calls.range(start.saturating_sub(self.longest_call_ms)..=start).rev();
        let mut calls = calls.flat_map(|(_, calls)| calls);
        calls.find(|&&(end, session)| start <= end && session != session_of(child)).map(|call| call.1)
    }

    fn live_task_around(&self, child: &Trace) -> Option<Digest> {
        let earlier = self.live_tasks.range(..child.started_at).rev().take(PARALLEL_PARENTS);
        let mut earlier = earlier.map(|(_, task)| task).filter(|_| child.source.is_none());
        earlier
            .find(|&&(end, session)| child.completed_at <= end && session != session_of(child))
            .map(|it| it.1)
    }
}
