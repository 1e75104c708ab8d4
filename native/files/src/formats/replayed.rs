//! A task of a log, with what a scan needs to count it once and to find its family.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::sync::Arc;

use tooltime_core::detect::Detection;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::task::Task;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::Moment;
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::record::Timeline;
use tooltime_core::session::Session;

use super::ReplayOptions;

/// The time and id of a task's first entry, which its copies in forks share.
pub type TaskKey = (Moment, Digest);

/// One task of a log.
pub struct Replayed {
    pub key: TaskKey,
    /// Of two copies the greater wins: the longer, then the one from the older session.
    pub rank: (u64, Reverse<Option<Moment>>),
    pub task: Task,
    /// It is only kept if it was asked for.
    pub timeline: Option<Box<Timeline>>,
    /// Its file ends in the middle of it.
    pub is_open: bool,
    /// A scan has handed over every task whose key is earlier.
    pub is_in_order: bool,
    /// The mode that the user had last chosen in the session, on the task's branch, when the task began.
    /// It is `off` too if they switched off during the task.
    pub mode_in_log: Option<Mode>,
    /// The default will do for a log that says by itself whether it is a subagent's.
    pub relatives: Relatives,
}

/// What a scan needs to tell a subagent's task from a fork's, when their logs look alike.
#[derive(Default)]
pub struct Relatives {
    /// Absent if the log has only copied the task from its parent.
    pub parent: Option<ParentLog>,
    /// When each of the task's subagent calls was under way.
    pub subagent_calls: Vec<RangeInclusive<Moment>>,
}

/// The log that another may descend from.
#[derive(Clone, PartialEq)]
pub struct ParentLog {
    /// As the descendant has it, if it names a parent.
    pub path: Option<Arc<str>>,
    /// When the descendant's first task of its own began.
    pub first_task_at: Moment,
}

impl Replayed {
    pub(crate) fn mark_as_subagent(&mut self) {
        self.task.trace.subagent = true;
        self.timeline.iter_mut().for_each(|timeline| timeline.header.subagent = true);
    }

    /// Takes a finished timeline through its session.
    pub(super) fn judge(
        key: TaskKey,
        mut timeline: Timeline,
        mut text: TaskText,
        session: &mut Session,
        options: &ReplayOptions,
    ) -> Self {
        session.add(&mut timeline, &options.prices);
        if options.details.carried {
            text.carried.clone_from(&timeline.carried);
        }
        let (task, timeline) = if options.details.timelines {
            (Detection::default().into_task(timeline.clone()), Some(Box::new(timeline)))
        } else {
            (session.detect(timeline, &options.selection), None)
        };
        let (rank, mode_in_log, relatives) = Default::default();
        Self {
            key,
            rank,
            task: Task { text, ..task },
            timeline,
            is_open: false,
            is_in_order: false,
            mode_in_log,
            relatives,
        }
    }
}
