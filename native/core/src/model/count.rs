//! Whole numbers: how messages write them, and how one is shared out.

/// `1,640`.
pub fn count(number: u64) -> String {
    if number < 1_000 {
        number.to_string()
    } else {
        format!("{},{:03}", count(number / 1_000), number % 1_000)
    }
}

/// `1 task`, `1,640 tasks`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Shares out `total` in proportion to the weights, by largest remainders, so that the shares add up exactly.
/// If no weight is above zero, neither is any share.
pub fn apportion(total: u64, weights: &[u64]) -> Vec<u64> {
    let whole: u128 = weights.iter().map(|&weight| u128::from(weight)).sum();
    if whole == 0 || whole == u128::from(total) {
        return weights.to_vec();
    }
    let scaled = |at: usize| u128::from(weights[at]) * u128::from(total);
    let mut shares: Vec<_> = (0..weights.len()).map(|at| (scaled(at) / whole) as u64).collect();
    let mut places: Vec<_> = (0..weights.len()).collect();
    places.sort_by_cached_key(|&at| std::cmp::Reverse(scaled(at) % whole));
    let left_over = total - shares.iter().sum::<u64>();
    places.into_iter().take(left_over as usize).for_each(|at| shares[at] += 1);
    shares
}
