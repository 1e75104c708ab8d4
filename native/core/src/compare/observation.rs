//! The little that a comparison keeps of each task, and how what was done on a task's behalf is added to it.

use std::collections::HashMap;
use std::sync::Arc;

use super::Metric;
use crate::analyze::families::session_of;
use crate::model::fingerprint::Digest;
use crate::model::names::{CaseId, Id, PolicyVersion, SetId};
use crate::model::task::Task;
use crate::model::time::Moment;
use crate::model::usage::Usd;
use crate::model::vocabulary::Arm;

pub(super) const METRICS: usize = Metric::ALL.len();

/// The sets that judged a trace, in order. Core v1 records none.
pub(super) type JudgedBy = Arc<Option<Vec<SetId>>>;

/// What a trace is to a comparison.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Task,
    /// It is added to its parent, with only the time in which it worked alone.
    Subagent,
    /// What a session spent between tasks, which is added to the task before.
    Spending,
}

/// What is kept of one trace.
#[derive(Clone)]
pub(super) struct Observation {
    pub role: Role,
    pub task_id: Id,
    pub case_id: Option<CaseId>,
    pub session_id: Id,
    pub policy_version: Option<PolicyVersion>,
    pub arm: Option<Arm>,
    pub judged_by: JudgedBy,
    pub completed_at: Moment,
    pub values: [Option<i64>; METRICS],
    /// The part of its cost that comes from the price list.
    pub list_priced: Usd,
    started_at: Moment,
    is_from_log: bool,
    session: Digest,
    root_session: Option<Digest>,
}

impl Observation {
    pub fn new(task: &Task, judged_by: JudgedBy) -> Self {
        let role = match task {
            _ if task.between_tasks => Role::Spending,
            _ if task.is_beside_parent() || (task.subagent && task.case_id.is_some()) => Role::Subagent,
            _ => Role::Task,
        };
        let mut values = std::array::from_fn(|index| Metric::ALL[index].of(task));
        let has_used_nothing = task.usage.is_none() && task.turns.iter().all(|turn| turn.has_failed());
        if role != Role::Task && has_used_nothing {
            values[Metric::Cost as usize] = Some(0);
        }
        Self {
            role,
            task_id: task.task_id.clone(),
            case_id: task.case_id.clone(),
            session_id: task.session_id.clone(),
            policy_version: task.policy_version.clone(),
            arm: task.arm,
            judged_by,
            completed_at: task.completed_at,
            values,
            list_priced: task.list_priced,
            started_at: task.started_at,
            is_from_log: task.source.is_some(),
            session: session_of(task),
            root_session: task.root_session,
        }
    }

    /// A cost that lacks a part is unknown.
    fn absorb(&mut self, part: &Self) {
        self.list_priced += part.list_priced;
        for (&metric, (own, more)) in Metric::ALL.iter().zip(self.values.iter_mut().zip(part.values)) {
            *own = match (metric, part.role) {
                (Metric::Cost, _) => own.zip(more).map(|(own, more)| own.saturating_add(more)),
                (Metric::Completion | Metric::Score, Role::Task) => more.or(*own),
                (Metric::Completion | Metric::Score, _) | (_, Role::Spending) => *own,
                _ => own.map(|own| own.saturating_add(more.unwrap_or(0))),
            };
        }
    }
}

/// The tasks, each with its subagents and with what its session spent after it. The tasks of one log that
/// have the same case are one run of that case, which an extension has kept going.
pub(super) fn whole_tasks(mut observations: Vec<Observation>) -> Vec<Observation> {
    observations.sort_by(|one, other| {
        let place = |it: &Observation| (it.started_at, it.role);
        let rest = || {
            (&one.session_id, &one.case_id, one.values).cmp(&(
                &other.session_id,
                &other.case_id,
                other.values,
            ))
        };
        place(one).cmp(&place(other)).then_with(rest)
    });
    let mut tasks: Vec<Observation> = Vec::new();
    // The latest task of each session and of each case. A subagent's session leads to its parent.
    let (mut by_session, mut by_case) = (HashMap::<Digest, usize>::new(), HashMap::<CaseId, usize>::new());
    for next in observations {
        let of_session = by_session.get(&next.session).copied();
        let of_case = next.case_id.as_ref().and_then(|case| by_case.get(case).copied());
        let owner = match next.role {
            Role::Task => of_case.filter(|_| next.is_from_log && of_case == of_session),
            Role::Spending => of_case.or(of_session),
            Role::Subagent => of_case.or_else(|| by_session.get(&next.root_session?).copied()),
        };
        let place = owner.unwrap_or(tasks.len());
        if owner.is_none() && next.role == Role::Spending {
            continue;
        }
        by_session.insert(next.session, place);
        by_case.extend(next.case_id.clone().map(|case| (case, place)));
        match tasks.get_mut(place) {
            Some(task) => task.absorb(&next),
            None => tasks.push(next),
        }
    }
    tasks
}
