//! The interval that a sign-flip test gives for the mean of paired differences.
//!
//! With no effect, each difference is as likely to have the other sign, whatever its size. The means that
//! such a test accepts lie between two quantiles of the means of all subsets. Unlike Student's t, this still
//! sees a steady saving when one task dwarfs the rest.
//!
//! Equal differences are counted, not listed, so the test is exact for passes and failures. Pairs that don't
//! differ are added last. They narrow the interval, and have no say in which side of zero it is on.

use rand_core::{Rng, SeedableRng};
use rand_xorshift::XorShiftRng;
use statrs::distribution::{Binomial, Discrete};

use super::estimate::Unit;

/// Every kind of subset is taken if there are no more kinds than this.
const MAX_KINDS: usize = 1 << 14;
/// Otherwise so many subsets are drawn at random.
const DRAWS: usize = 1 << 10;
/// 2% at each end, not 2.5%, which leaves room for the error of the draw.
const TAIL: f64 = 0.02;
/// A number of equal differences that fewer subsets than this hold can't move an end.
const NEGLIGIBLE_SHARE: f64 = 1e-9;
/// A table of each group's subsets lets one step add several pairs.
const GROUP: usize = 8;
/// Averaged repeats that cancel out can leave a trace of rounding, which must not decide a verdict.
const ROUNDING: f64 = 1e-9;

/// A kind of subset, and the share of all subsets that are of that kind.
type Subset = (Unit, f64);

/// Takes six or more differences, whose sizes seed the draw.
pub fn interval(mut differences: Vec<f64>) -> [f64; 2] {
    // So that the draw depends neither on the tasks' names nor on which cohort comes first.
    differences.sort_unstable_by(|one, other| one.abs().total_cmp(&other.abs()).then(one.total_cmp(other)));
    let (same, changed) = differences.split_at(differences.partition_point(|it| it.abs() < ROUNDING));
    // A constant seed would give every comparison the same draw, and so the same bias.
    let seed = changed.iter().map(|difference| difference.abs().to_bits()).fold(0, u64::wrapping_add);
    let mut random = XorShiftRng::seed_from_u64(seed);

    let mut subsets = with_all(&[(Unit::default(), 1.0)], changed).unwrap_or_else(|| {
        let mut drawn = vec![(Unit::default(), 1.0 / DRAWS as f64); DRAWS];
        // The first stays empty: it stands for the signs as they were observed.
        add_at_random(&mut drawn[1..], changed, &mut random);
        drawn
    });
    match (subsets.len() < DRAWS).then(|| with_all(&subsets, same)).flatten() {
        Some(all) => subsets = all,
        None => add_at_random(&mut subsets, same, &mut random),
    }
    ends(&subsets)
}

/// Each of these subsets with each subset of the sorted values, unless that makes too many kinds.
fn with_all(subsets: &[Subset], values: &[f64]) -> Option<Vec<Subset>> {
    let (mut choices, mut kinds) = (Vec::new(), subsets.len());
    for equals in values.chunk_by(|one, other| (one - other).abs() < ROUNDING) {
        let taken = Binomial::new(0.5, equals.len() as u64).expect("a half is a probability");
        let choice: Vec<Subset> = (0..=equals.len() as u64)
            .map(|count| (Unit { total: equals[0] * count as f64, count: count as f64 }, taken.pmf(count)))
            .filter(|&(_, share)| share > NEGLIGIBLE_SHARE)
            .collect();
        kinds = Some(kinds * choice.len()).filter(|&kinds| kinds <= MAX_KINDS)?;
        choices.push(choice);
    }
    let joined = |one: Subset, other: Subset| (one.0.plus(other.0), one.1 * other.1);
    Some(choices.iter().fold(subsets.to_vec(), |subsets, choice| {
        subsets.iter().flat_map(|&subset| choice.iter().map(move |&more| joined(subset, more))).collect()
    }))
}

/// Puts each value into each subset, or not, by the toss of a coin.
fn add_at_random(subsets: &mut [Subset], values: &[f64], random: &mut XorShiftRng) {
    for group in values.chunks(GROUP) {
        let mut table = vec![Unit::default()];
        for &value in group {
            for index in 0..table.len() {
                table.push(table[index].plus(Unit::single(value)));
            }
        }
        for (subset, _) in subsets.iter_mut() {
            *subset = subset.plus(table[random.next_u32() as usize % table.len()]);
        }
    }
}

/// The empty subset has no mean, and counts towards both tails.
fn ends(subsets: &[Subset]) -> [f64; 2] {
    let empty: f64 = subsets.iter().filter(|(unit, _)| unit.count == 0.0).map(|(_, share)| share).sum();
    let filled = subsets.iter().filter(|(unit, _)| unit.count > 0.0);
    let mut means: Vec<_> = filled.map(|&(unit, share)| (unit.mean(), share)).collect();
    means.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    [past_the_tail(empty, means.iter()), past_the_tail(empty, means.iter().rev())]
}

/// The first mean that brings the tail's share of the subsets above its limit.
fn past_the_tail<'a>(mut tail: f64, mut means: impl Iterator<Item = &'a (f64, f64)>) -> f64 {
    let end = means.find(|(_, share)| {
        tail += share;
        tail > TAIL
    });
    end.map_or(0.0, |&(mean, _)| if mean.abs() < ROUNDING { 0.0 } else { mean })
}
