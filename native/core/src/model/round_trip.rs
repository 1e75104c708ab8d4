//! The fixed cost of a turn, which is paid again for every turn that could have been part of another.

use super::time::Ms;
use super::turn::Turn;

/// A line through fewer turns than this would mostly show noise.
const MIN_TURNS: usize = 8;
/// Without a line, a round trip is taken to be at most this long.
const CAUTIOUS_MS: Ms = 2_000;
/// The fit looks at every pair of turns, so a long task is sampled.
const MAX_TURNS: usize = 48;

/// How the length of a task's turns depends on their output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pace {
    /// The time of a turn with no output. It is never above the shortest successful turn.
    pub round_trip_ms: Ms,
    /// Absent if the task has too few turns to tell.
    pub ms_per_token: Option<f64>,
}

impl Pace {
    /// Fits a Theil-Sen line, which a few stalled turns don't move.
    /// Each turn comes with its time while no tool ran.
    pub fn of<'a>(turns: impl Iterator<Item = (&'a Turn, Ms)> + Clone) -> Self {
        let successful = turns.filter(|(turn, _)| !turn.has_failed());
        let shortest = successful.clone().map(|(_, ms)| ms).min().unwrap_or(0);
        let points = successful.filter_map(|(turn, ms)| Some((turn.output_tokens()? as f64, ms as f64)));
        let count = points.clone().count();
        let cautious = Self { round_trip_ms: shortest.min(CAUTIOUS_MS), ms_per_token: None };
        if count < MIN_TURNS {
            return cautious;
        }
        let points: Vec<_> = points.step_by(count.div_ceil(MAX_TURNS)).collect();
        let pairs = points.iter().enumerate().flat_map(|(at, a)| points[..at].iter().map(move |b| (a, b)));
        let slopes = pairs.filter(|(a, b)| a.0 != b.0).map(|(a, b)| (a.1 - b.1) / (a.0 - b.0));
        let Some(slope) = median(slopes.collect()).map(|slope| slope.max(0.0)) else { return cautious };
        let intercept =
            median(points.iter().map(|(tokens, ms)| ms - slope * tokens).collect()).unwrap_or(0.0);
        Self { round_trip_ms: (intercept.round() as Ms).min(shortest), ms_per_token: Some(slope) }
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
