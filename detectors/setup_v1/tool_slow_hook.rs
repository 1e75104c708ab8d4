use std::ops::RangeInclusive;

use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "tool.slow-hook",
    title: "Slow hooks on tool calls",
    confidences: &[High],
    rule: &Rule {
        id: "lighter-hooks",
        text: "Find the extension or hook that runs on each of these calls; make it quicker, or run it once a task.",
        baseline: None,
    },
    finds: "A second or more in which a call was held before or after it ran, or that a read, edit or write took, \
            when the session's latest calls show that again. One overhead a call or batch.",
    why: "File tools take milliseconds, so the rest is a formatter, a linter or a check that hangs on the call.",
    example: "An extension type-checks the project after every edit, for 4 s each time.",
    quiet_on: "One slow call alone, a read of a URL, and a call that was aborted or timed out. Where a log hides permission prompts, \
               it takes three delays of much the same length.",
    check,
};
register_overhead!(DETECTOR);

/// One slow call may be a large file or a busy disk.
const MIN_DELAYS: usize = 2;
/// A hook takes about as long each time, and a person who answers a prompt does not.
const MIN_STEADY_DELAYS: usize = 3;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let mut slow = groups::as_measured(task);
    slow.retain(|calls| calls.all(|call| hook_ms(call) >= groups::HOOK_MS));
    if slow.is_empty() {
        return Vec::new();
    }
    let earlier = task.earlier_calls.iter().map(|call| &**call);
    let delayed: Vec<_> = earlier
        .chain(task.calls.iter().map(|call| &**call))
        .filter(|call| hook_ms(call) >= groups::HOOK_MS)
        .collect();
    let (doubtful, certain): (Vec<_>, Vec<_>) = delayed.into_iter().partition(|call| may_be_a_prompt(call));
    let usual = steady_range(doubtful.into_iter().map(hook_ms).collect());
    let is_a_hook = |call: &CallFacts| match may_be_a_prompt(call) {
        true => usual.as_ref().is_some_and(|usual| usual.contains(&hook_ms(call))),
        false => certain.len() >= MIN_DELAYS,
    };
    let flags = slow.iter().filter(|calls| calls.all(is_a_hook)).map(|calls| {
        let working = calls.calls.iter().filter(|call| !is_slow_file_call(call)).map(|call| call.sequence);
        calls.flag(High).sparing(working).costing(calls.calls.iter().map(|call| hook_ms(call)).sum(), None)
    });
    flags.collect()
}

fn hook_ms(call: &TimedCall) -> Ms {
    let own_ms = if is_slow_file_call(call) { call.duration_ms } else { 0 };
    if call.aborted { 0 } else { call.held_ms + own_ms }
}

fn is_slow_file_call(call: &TimedCall) -> bool {
    matches!(call.kind, Some(ToolKind::Read | ToolKind::Edit | ToolKind::Write))
        && call.duration_ms >= groups::HOOK_MS
        && !patterns::may_have_waited(call)
        && !matches!(call.failure, Some(Failure::Refused | Failure::Timeout))
}

fn may_be_a_prompt(call: &TimedCall) -> bool {
    call.may_hold_prompt && call.held_ms >= groups::HOOK_MS
}

/// The lengths within a fifth of the median, if most of them are there.
fn steady_range(mut lengths: Vec<Ms>) -> Option<RangeInclusive<Ms>> {
    lengths.sort_unstable();
    let median = *lengths.get(lengths.len() / 2)?;
    let range = median - median / 5..=median + median / 5;
    let count = lengths.iter().filter(|ms| range.contains(ms)).count();
    (count >= MIN_STEADY_DELAYS && 2 * count > lengths.len()).then_some(range)
}

#[test]
fn cases() {
    let (slow, held) = (|path| edit(path).secs(4).after(3), |seconds: f64| bash("ls").held(seconds).after(3));
    Tester::of_overheads(&DETECTOR)
        .finds("each tool", &[edit("a").secs(4), write("b").secs(2), read("a").secs(1)], &[4.0, 2.0, 1.0])
        .finds("a batch", &[edit("a").secs(3).batched(), edit("b").secs(3).batched()], &[6.0])
        .finds("again in the next task", &[slow("a"), next_task(), slow("b")], &[4.0])
        .finds("held steadily", &[held(4.0), held(4.2), held(30.0), held(3.9)], &[4.2, 4.0, 3.9])
        .quiet("a person at a prompt", &[held(2.0), held(9.0), held(4.0), held(30.0)])
        .quiet("one alone", &[write("a").secs(4), edit("b")])
        .quiet("URLs", &[read("https://example.com/a").secs(3), read("https://example.com/b").secs(3)])
        .quiet("quick", &[edit("a").secs(0.999), edit("b").secs(0.999)])
        .quiet(
            "beside a command",
            &[slow("b").batched(), edit("a").secs(9).batched(), bash("npm test").secs(9).batched()],
        )
        .quiet("a permission prompt", &[slow("a").estimated(), slow("b").estimated()])
        .quiet("timed out", &[slow("a"), slow("b").fails("Command timed out after 4 seconds")])
        .quiet("aborted", &[slow("a"), slow("b").fails("Operation aborted")]);
}
