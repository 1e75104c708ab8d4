use tooltime_core::detect::Reason;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::MissCause;

use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "cache.miss",
    title: "Prompt cache misses",
    confidences: &[High],
    rule: &Rule {
        id: "keep-the-cache",
        text: "Keep the model, the tools and the system prompt fixed within a session; after a long break, start a new one.",
        baseline: None,
    },
    finds: "A turn that read under half of the previous context, of 10,000 tokens or more, from the cache. It \
            costs what the missed tokens cost beyond the price of cached ones, and no time. One overhead a turn, \
            with its likely cause.",
    why: "The whole conversation is paid for again, often at ten times the cached price.",
    example: "After a break of ten minutes, 80,000 tokens are written to the cache anew.",
    quiet_on: "A model that has never reported a cache, a small context, a context that has shrunk, and \
               the turn after a compaction.",
    check,
};
register_overhead!(DETECTOR);

const MIN_CONTEXT_TOKENS: u64 = 10_000;

fn check(task: &TaskFacts) -> Vec<Flag> {
    let flags = task.turns.iter().filter_map(|turn| {
        let tokens = missed_tokens(turn)?;
        let extra = turn.cache.uncached_token_usd.map(|usd| usd - turn.cache.cached_token_usd.unwrap_or(0.0));
        let usd = extra.and_then(|extra| Usd::from_dollars(extra * tokens as f64));
        // The dearer price past a step is an overhead of its own.
        let usd = usd.min(turn.cost()).map(|usd| turn.below_the_step(usd));
        let reason = Reason::Miss(turn.cache.miss_cause.unwrap_or(MissCause::Unknown), turn.cache.idle_ms);
        Some(Flag::new(High).turns([turn.sequence]).costing(0, usd).because(reason))
    });
    flags.collect()
}

/// If the turn missed the cache, how many tokens it should have found there and did not.
pub fn missed_tokens(turn: &TurnFacts) -> Option<u64> {
    let usage = turn.usage.filter(|_| turn.cache.session_uses_cache)?;
    // Only what was sent both times could have been cached.
    let repeated = turn.cache.previous_context_tokens?.min(usage.context_tokens());
    let cached = usage.cached_tokens();
    (repeated >= MIN_CONTEXT_TOKENS && cached < repeated.div_ceil(2)).then(|| repeated - cached)
}

#[test]
fn cases() {
    let warm = || turn().context(1_000, 19_000);
    Tester::of_overheads(&DETECTOR)
        .finds("a miss", &[warm(), turn().context(21_000, 0)], &[0.0])
        .paying(0.18)
        .finds("under half", &[warm(), turn().context(12_000, 9_000)], &[0.0])
        .paying(0.099)
        .quiet("half", &[warm(), turn().context(11_000, 10_000)])
        .quiet("much new input", &[warm(), turn().context(90_000, 20_000)])
        .quiet("no cache", &[turn().context(20_000, 0), turn().context(21_000, 0)])
        .quiet("a small context", &[turn().context(999, 9_000), turn().context(12_000, 0)])
        .quiet("a shrunken context", &[turn().context(1_000, 90_000), warm()])
        .quiet("after a compaction", &[warm(), compaction(), turn().context(15_000, 0)]);
}
