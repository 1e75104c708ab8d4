use tooltime_core::detect::Reason;

use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "context.price-step",
    title: "Surcharge for a large context",
    confidences: &[High],
    rule: &Rule {
        id: "stay-below-the-step",
        text: "Compact, or start a new session, before the context reaches the size at which the price rises.",
        baseline: None,
    },
    finds: "The turns whose context was past a step in their model's price, which is known from the price list or \
            from a jump in the log's own price for a token. They cost what they paid beyond the price below the \
            step, and no time. One overhead for each step.",
    why: "Past the step, every token of the request is dearer, often twice.",
    example: "A session goes on from 272,000 to 400,000 tokens, and each of those turns pays double.",
    quiet_on: "A model with one price, a log that has charged no more, and a jump below 100,000 tokens.",
    check,
};
register_overhead!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let mut steps = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (turn, step) in task.turns.iter().filter_map(|turn| Some((turn.sequence, turn.price_step?))) {
        steps.entry(step.above_tokens).or_default().push((turn, step.surcharge));
    }
    let flags = steps.into_iter().filter_map(|(above_tokens, turns)| {
        let usd = Some(turns.iter().map(|&(_, usd)| usd).sum()).filter(|&usd| usd != Default::default())?;
        let flag = Flag::new(High).turns(turns.iter().map(|&(turn, _)| turn));
        Some(flag.costing(0, Some(usd)).because(Reason::Above(above_tokens)))
    });
    flags.collect()
}

#[test]
fn cases() {
    let usual = |tokens| turn().context(1_000, tokens);
    Tester::of_overheads(&DETECTOR)
        .finds("a jump", &[usual(199_000), usual(209_000).dearer(2.0), usual(219_000).dearer(2.0)], &[0.0])
        .paying(0.448)
        .quiet("one price", &[usual(199_000), usual(409_000)])
        .quiet("a small context", &[usual(19_000), usual(29_000).dearer(2.0)])
        .quiet("a smaller context", &[usual(299_000), usual(209_000).dearer(2.0)]);
}
