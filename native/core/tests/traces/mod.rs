//! Bare traces to compare.

use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::{Id, SCHEMA_VERSION, Trace};
use tooltime_core::model::vocabulary::{Mode, Outcome};

/// A completed task that spent all its time in tools.
pub fn trace(task: &str, session: &str, ms: u64) -> Trace {
    Trace {
        schema_version: SCHEMA_VERSION,
        task_id: Id::parse(task).unwrap(),
        session_id: Id::parse(session).unwrap(),
        started_at: Moment::default(),
        completed_at: Moment::default(),
        outcome: Outcome::Completed,
        mode: Mode::Analytics,
        intent: None,
        policy_version: None,
        injected_rule_ids: Vec::new(),
        task_wall_ms: ms,
        tool_wall_ms: ms,
        tool_call_ms: ms,
        suspected_waste_ms: 0,
        calls: Vec::new(),
        findings: Vec::new(),
        dropped_call_count: 0,
        detector_sets: None,
        user_wait_ms: None,
        source: None,
        arm: None,
    }
}
