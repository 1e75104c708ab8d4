//! The interval union against brute force.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tooltime_core::model::interval::{Interval, Union};

fn intervals() -> impl Strategy<Value = Vec<Interval>> {
    prop::collection::vec(
        (0..100u64, 0..30u64).prop_map(|(start, length)| Interval::new(start, start + length)),
        0..12,
    )
}

fn covers(intervals: &[Interval], ms: u64) -> bool {
    intervals.iter().any(|interval| (interval.start..interval.end).contains(&ms))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2_000, ..ProptestConfig::default() })]

    #[test]
    fn a_union_counts_each_covered_millisecond_once(ours in intervals(), others in intervals()) {
        let union: Union = ours.iter().copied().collect();
        let covered = || (0..130).filter(|&ms| covers(&ours, ms));
        prop_assert_eq!(union.length(), covered().count() as u64);
        let outside = covered().filter(|&ms| !covers(&others, ms)).count() as u64;
        prop_assert_eq!(union.length_outside(&others.into_iter().collect()), outside);
    }
}
