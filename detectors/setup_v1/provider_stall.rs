use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "provider.stall",
    title: "Responses that stalled",
    confidences: &[High],
    rule: &Rule {
        id: "faster-provider",
        text: "If this keeps happening, try the same model through another provider or at another hour.",
        baseline: None,
    },
    finds: "A successful turn that took over three times as long as its output explains, and 20 s beyond that. \
            It costs the excess, less a second for each 1,000 tokens that missed the cache.",
    why: "The request sat in a queue, or the stream stopped for a while.",
    example: "A turn of 100 tokens takes 70 s in a task whose others of that size take 4 s.",
    quiet_on: "A long turn that wrote a lot, a turn without a believable token count, and a task with under eight \
               turns, whose pace isn't known.",
    check,
};
register_overhead!(DETECTOR);

const MIN_EXCESS_MS: Ms = 20_000;
/// A slow provider takes this long to read what it did not find in its cache.
const MS_PER_MISSED_TOKEN: Ms = 1;
/// Some logs give a token count from the start of the stream. One that is this far below the text is such.
const MAX_CHARS_PER_TOKEN: u64 = 10;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let flags = task.turns.iter().filter(|turn| !turn.has_failed()).filter_map(|turn| {
        let (tokens, chars) = (turn.output_tokens()?, turn.output_chars());
        let ms_per_token =
            task.ms_per_token.filter(|&ms| ms > 0.0 && chars / MAX_CHARS_PER_TOKEN <= tokens)?;
        let expected_ms = task.round_trip_ms + (ms_per_token * tokens as f64).round() as Ms;
        let rereading_ms =
            super::cache_miss::missed_tokens(turn).unwrap_or(0).saturating_mul(MS_PER_MISSED_TOKEN);
        let excess_ms = turn.model_ms.checked_sub(expected_ms.saturating_add(rereading_ms))?;
        (excess_ms > 2 * expected_ms && excess_ms >= MIN_EXCESS_MS)
            .then(|| Flag::new(High).turns([turn.sequence]).costing(excess_ms, None))
    });
    flags.collect()
}

#[test]
fn cases() {
    // These take 2 s, and a second for every hundred tokens.
    let usual = || (1..=9u32).map(|size| turn().tokens(100 * u64::from(size)).secs(2 + size));
    let among_usual = |odd| usual().chain([odd]).collect::<Vec<_>>();
    let miss = || turn().tokens(100).context(80_000, 0);
    Tester::of_overheads(&DETECTOR)
        .finds("a stall", &among_usual(turn().tokens(100).secs(70)), &[67.0])
        .quiet("a miss", &[among_usual(turn().context(1_000, 79_000)), vec![miss().secs(70)]].concat())
        .finds(
            "beyond a miss",
            &[among_usual(turn().context(1_000, 79_000)), vec![miss().secs(600)]].concat(),
            &[517.0],
        )
        .quiet("under 20 s too long", &among_usual(turn().tokens(100).secs(22)))
        .quiet("under three times", &among_usual(turn().tokens(5_000).secs(150)))
        .quiet("no token count", &among_usual(turn().secs(70)))
        .quiet(
            "a false token count",
            &[among_usual(turn().tokens(1).secs(70)), vec![bash(&"ls; ".repeat(99))]].concat(),
        )
        .quiet("an error", &among_usual(failed_turn().tokens(100).secs(70)))
        .quiet("a short task", &[turn().tokens(100), turn().tokens(100).secs(70)]);
}
