//! Bare traces to compare.

use tooltime_core::detect::{Selection, detect};
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::{Mode, Outcome};
use tooltime_core::record::{Ending, TaskHeader, TimelineBuilder};

/// A completed task that spent all its time in tools.
pub fn trace(task: &str, session: &str, ms: u64) -> Trace {
    let moment = Moment::default();
    let header =
        TaskHeader::new(Id::parse(task).unwrap(), Id::parse(session).unwrap(), moment, Mode::Analytics);
    let ending = Ending { outcome: Outcome::Completed, completed_at: moment, wall_ms: ms };
    let timeline = TimelineBuilder::new(header).finish(ending);
    Trace {
        tool_wall_ms: ms,
        tool_call_ms: ms,
        ..detect(&timeline, &Selection::default()).into_task(timeline).trace
    }
}
