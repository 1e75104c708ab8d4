//! Pi's entries, for the extension. Its events time the turns and the calls, but what happens to the context and
//! what is spent outside the turns it reads from Pi's own entries, with the code that reads a log. So the two agree.

use tooltime_core::model::names::Id;
use tooltime_core::model::task::Task;
use tooltime_core::model::time::Moment;
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::record::Timeline;
use tooltime_core::session::Session;

use super::Replay;
use super::entry::{Entry, LineKind};
use super::spending::Spending;
use crate::formats::{LogReader, ReplayOptions};

/// The session as it stands at the entry `leaf_id` of a log, whose lines `read` hands over.
pub fn rebuild_session(
    read: impl FnOnce(&mut dyn LogReader),
    leaf_id: Option<&str>,
    options: &ReplayOptions,
) -> Session {
    let mut replay = Replay::new(options);
    read(&mut replay);
    replay.branches.return_to(leaf_id);
    let changes = replay.branches.add_turn(replay.turn_count + 1);
    let mut session = replay.finish_into(drop);
    changes.into_iter().for_each(|change| session.apply(change));
    session
}

/// Takes the entries that Pi has added since the last time, with the task that they belong to if one has run.
/// Gives that task, and whatever was spent outside it, in order.
pub fn follow_entries(
    session: &mut Session,
    lines: &[String],
    mut task: Option<Timeline>,
    (session_id, mode): (&Id, Mode),
    options: &ReplayOptions,
) -> Vec<Task> {
    let entries: Vec<_> = lines.iter().filter_map(|line| Entry::parse(line)).collect();
    let response_count = entries.iter().filter(|entry| entry.line_kind() == Some(LineKind::Response)).count();
    let (mut turn_count, mut has_begun) = (0, false);
    let (mut later_changes, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new());
    for entry in &entries {
        let kind = entry.line_kind();
        turn_count += usize::from(kind == Some(LineKind::Response));
        has_begun |= matches!(kind, Some(LineKind::Prompt | LineKind::CustomMessage | LineKind::Response));
        let has_more_turns = turn_count < response_count;
        match (entry.change(), &mut task) {
            (Some(change), Some(task)) if has_more_turns => task.changes.push((turn_count, change)),
            (change, _) => later_changes.extend(change),
        }
        let Some(spending) = Spending::of(entry, Moment::default()) else { continue };
        match &mut task {
            Some(task) if (has_begun && has_more_turns) || kind == Some(LineKind::Result) => {
                spending.rows.into_iter().for_each(|row| task.add_usage(row))
            }
            _ => if has_begun { &mut after } else { &mut before }.push(spending.between_tasks(
                session_id.clone(),
                mode,
                None,
            )),
        }
    }
    let timelines = before.into_iter().chain(task).chain(after);
    let tasks =
        timelines.map(|timeline| session.judge(timeline, &options.selection, &options.prices)).collect();
    later_changes.into_iter().for_each(|change| session.apply(change));
    tasks
}
