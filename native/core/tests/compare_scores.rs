//! Passes and failures, against the exact sign test.

mod traces;

use statrs::distribution::{Binomial, DiscreteCDF};
use tooltime_core::compare::{Cohort, Comparison, Estimate, Metric, Verdict};
use tooltime_core::model::trace::Trace;

fn cohort(prefix: &str, scores: impl Iterator<Item = f64>) -> Cohort {
    let mut cohort = Cohort::default();
    for (number, score) in scores.enumerate() {
        let id = format!("{prefix}{number}");
        cohort.add(&Trace { score: Some(score), ..traces::trace(&id, &id, 1_000) }.into());
    }
    cohort
}

/// The cases that broke come first, then those that were fixed, then those that pass on both sides.
fn paired(broken: u64, fixed: u64, same: u64, pass: f64) -> Estimate {
    let side = |fails: std::ops::Range<u64>| {
        cohort("", (0..broken + fixed + same).map(|case| if fails.contains(&case) { 0.0 } else { pass }))
    };
    Comparison::new(&side(broken..broken + fixed), &side(0..broken)).overall.metrics[&Metric::Score]
}

#[test]
fn six_broken_and_none_fixed_is_lower_among_any_number_of_cases() {
    for same in (0..100).chain([500, 5_000]) {
        assert_eq!(paired(6, 0, same, 1.0).verdict, Verdict::Lower, "{same}");
        assert_eq!(paired(0, 6, same, 1.0).verdict, Verdict::Higher, "{same}");
        assert_eq!(paired(5, 0, same + 1, 1.0).verdict, Verdict::Inconclusive, "{same}");
    }
}

#[test]
fn the_verdict_is_the_sign_tests_and_the_interval_stays_on_the_scale() {
    let few = (6..26).flat_map(|broken| (0..broken.min(13)).map(move |fixed| (broken, fixed)));
    for (broken, fixed) in few.chain((225..250).map(|broken| (broken, 200))) {
        let chance = Binomial::new(0.5, broken + fixed).unwrap().cdf(fixed);
        let expected = if chance <= 0.02 { Verdict::Lower } else { Verdict::Inconclusive };
        for (same, pass) in [(0, 1.0), (1, 100.0), (2, 1.0), (37, 1.0)] {
            let Estimate { verdict, interval: [low, high], .. } = paired(broken, fixed, same, pass);
            assert_eq!(verdict, expected, "{broken} broken, {fixed} fixed, {same} the same");
            assert!(-pass <= low && high <= pass, "{broken}, {fixed}, {same}: {low} to {high}");
        }
    }
}

#[test]
fn an_unpaired_interval_stays_on_the_scale() {
    let side = |prefix, passes| cohort(prefix, (0..6).map(|case| f64::from(u8::from(case < passes))));
    let estimate = Comparison::new(&side("a", 6), &side("b", 1)).overall.metrics[&Metric::Score];
    assert_eq!((estimate.interval[0], estimate.verdict), (-1.0, Verdict::Lower));
}
