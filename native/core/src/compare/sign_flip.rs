//! The interval that a sign-flip test gives for the mean of paired differences.
//!
//! With no effect, each difference is as likely to have the other sign, whatever its size. The means that
//! such a test accepts lie between two quantiles of the means of all subsets. Unlike Student's t, this still
//! sees a steady saving when one task dwarfs the rest.

use rand_core::{Rng, SeedableRng};
use rand_xorshift::XorShiftRng;

use super::estimate::Unit;

/// Up to so many pairs, every subset is taken. More pairs get as many subsets, drawn at random.
const EXHAUSTIVE_PAIRS: usize = 10;
/// 2% at each end, not 2.5%, which leaves room for the error of the draw.
const TAIL_DIVISOR: usize = 50;
/// A table of each group's subsets lets one step add several pairs.
const GROUP: usize = 8;
/// Averaged repeats that cancel out can leave a trace of rounding, which must not decide a verdict.
const ROUNDING: f64 = 1e-9;

/// Takes six or more differences, whose sizes seed the draw.
pub fn interval(mut differences: Vec<f64>) -> [f64; 2] {
    // So that the draw depends neither on the tasks' names nor on which cohort comes first.
    differences.sort_unstable_by(|one, other| one.abs().total_cmp(&other.abs()).then(one.total_cmp(other)));
    let is_exhaustive = differences.len() <= EXHAUSTIVE_PAIRS;
    let mut subsets = vec![Unit::default(); 1 << differences.len().min(EXHAUSTIVE_PAIRS)];
    // A constant seed would give every comparison the same draw, and so the same bias.
    let seed = differences.iter().map(|difference| difference.abs().to_bits()).fold(0, u64::wrapping_add);
    let mut random = XorShiftRng::seed_from_u64(seed);
    for (place, group) in differences.chunks(GROUP).enumerate() {
        let table = subsets_of(group);
        for (index, subset) in subsets.iter_mut().enumerate() {
            let bits = if is_exhaustive { index >> (place * GROUP) } else { random.next_u32() as usize };
            *subset = subset.plus(table[bits % table.len()]);
        }
    }

    let mut means: Vec<_> = subsets.iter().filter(|it| it.count > 0.0).map(|it| it.mean()).collect();
    let tail = subsets.len() / TAIL_DIVISOR;
    [tail - 1, means.len() - tail]
        .map(|rank| *means.select_nth_unstable_by(rank, f64::total_cmp).1)
        .map(|end| if end.abs() < ROUNDING { 0.0 } else { end })
}

/// The bits of a subset's index say which values are in it.
fn subsets_of(values: &[f64]) -> Vec<Unit> {
    let mut subsets = vec![Unit::default()];
    for &value in values {
        for index in 0..subsets.len() {
            subsets.push(subsets[index].plus(Unit::single(value)));
        }
    }
    subsets
}
