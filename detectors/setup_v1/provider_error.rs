use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "provider.error",
    title: "Provider errors and retries",
    confidences: &[High],
    rule: &Rule {
        id: "steadier-provider",
        text: "Check the provider's status and your rate limit, or keep a second provider ready.",
        baseline: None,
    },
    finds: "A turn that ended in an error, with the back-off until the next turn. One overhead a turn.",
    why: "The response is thrown away, and the agent waits before it asks again.",
    example: "The provider answers 529 after 20 s, and the agent waits 4 s to retry.",
    quiet_on: "A turn that the user interrupted. A compaction, or a gap of over five minutes, is no back-off.",
    check,
};
register_overhead!(DETECTOR);

/// No agent waits longer than this to retry, so a longer gap is something else, such as a sleeping laptop.
const MAX_BACK_OFF_MS: Ms = 300_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let starts = task.compactions.iter().map(|interval| interval.start);
    let mut other_starts: Vec<_> = starts.chain(task.calls.iter().map(|call| call.start_offset_ms)).collect();
    other_starts.sort_unstable();
    let failed = task.turns.iter().filter(|turn| turn.stop_reason == StopReason::Error);
    let flags = failed.map(|turn| {
        let end = turn.interval().end;
        let other_start = other_starts.get(other_starts.partition_point(|&start| start < end));
        let gap = task.turn(turn.sequence + 1).map(|next| {
            next.start_offset_ms.min(other_start.copied().unwrap_or(Ms::MAX)).saturating_sub(end)
        });
        let back_off_ms = gap.filter(|&ms| ms <= MAX_BACK_OFF_MS).unwrap_or(0);
        let usd = turn.usage.and_then(|usage| usage.cost);
        Flag::new(High).turns([turn.sequence]).costing(turn.model_ms + back_off_ms, usd)
    });
    flags.collect()
}

#[test]
fn cases() {
    Tester::of_overheads(&DETECTOR)
        .finds(
            "two retries",
            &[failed_turn(), pause().secs(2), failed_turn(), pause().secs(4), turn()],
            &[9.0, 7.0],
        )
        .finds("the last turn", &[failed_turn().context(1_000, 0), pause()], &[5.0])
        .paying(0.01)
        .finds("an overflow", &[failed_turn(), compaction(), turn()], &[5.0])
        .finds("a long gap", &[failed_turn(), pause().secs(301), turn()], &[5.0])
        .quiet("interrupted", &[turn(), turn().interrupted()]);
}
