//! Whatever the tasks, the parts of a figure add up to its whole.

mod traces;

use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::breakdown::Breakdown;
use tooltime_core::analyze::groups::{Grouping, TaskGroups};
use tooltime_core::model::task::Task;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::Trace;

/// A task of one of three sessions, with time in tools, in waiting for the user and in neither.
fn task() -> impl Strategy<Value = Task> {
    (0..3u8, 1..100_000u64, 0..100_000u64, 0..100_000u64).prop_map(|(session, tool_ms, wait_ms, other_ms)| {
        Task::from(Trace {
            task_wall_ms: tool_ms + wait_ms + other_ms,
            user_wait_ms: Some(wait_ms),
            ..traces::trace("task", &format!("session-{session}"), tool_ms)
        })
    })
}

fn analysis_of(tasks: &[Task]) -> Analysis {
    let mut analysis = Analysis::default();
    tasks.iter().for_each(|task| analysis.add(task));
    analysis
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_session_s_group_has_the_totals_of_a_report_on_that_session(tasks in prop::collection::vec(task(), 1..20)) {
        let mut groups = TaskGroups::new(Grouping::Session, TimeZone::UTC);
        tasks.iter().for_each(|task| groups.add(task));
        let mut task_count = 0;
        for (session, group) in groups.in_order() {
            let own: Vec<_> = tasks.iter().filter(|task| task.session_id.as_str() == session).cloned().collect();
            prop_assert_eq!(group.totals, analysis_of(&own).totals);
            task_count += group.totals.task_count;
        }
        prop_assert_eq!(task_count, tasks.len() as u64);
    }

    #[test]
    fn the_shares_of_time_come_to_all_of_it_but_the_waiting(tasks in prop::collection::vec(task(), 1..20)) {
        let breakdown = Breakdown::new(&analysis_of(&tasks), 1, 5, false);
        let sections = breakdown.model.iter().chain([&breakdown.tools]).map(|section| &section.total);
        let shares: Vec<_> = sections.chain(&breakdown.rest).collect();
        let active_ms: Ms = tasks.iter().map(|task| task.task_wall_ms - task.user_wait_ms.unwrap()).sum();
        prop_assert_eq!(shares.iter().map(|share| share.active_ms).sum::<Ms>(), active_ms);
        prop_assert_eq!(shares.iter().map(|share| share.percent).sum::<u64>(), 100);
    }
}
