//! A difference in means with its 95% interval. The same units always give the same one.
//! `tests/compare_simulation.rs` measures its error rates.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Design, Metric, Sides, sign_flip};
use crate::model::vocabulary::vocabulary;

/// Five pairs all fall on the same side one time in sixteen, by chance alone.
pub const MIN_UNITS: u64 = 6;
/// The Cornish-Fisher term at 95%, (2z² + 1) / 6: the standard errors by which a skewness of 1 moves an end.
const SKEW_SHIFT: f64 = 1.447;
/// Beyond this the quantile hardly changes.
const MAX_FREEDOM: f64 = 1_000.0;

vocabulary! {
    /// Where the candidate stands. It is `inconclusive` exactly when the interval includes zero.
    Verdict { Lower = "lower", Higher = "higher", Inconclusive = "inconclusive" }
}

/// One task's repeats, or one session's tasks.
#[derive(Clone, Copy, Default)]
pub(super) struct Unit {
    pub total: f64,
    pub count: f64,
}

impl Unit {
    pub fn single(value: f64) -> Self {
        Self { total: value, count: 1.0 }
    }

    pub fn mean(self) -> f64 {
        self.total / self.count.max(1.0)
    }

    pub fn plus(self, other: Self) -> Self {
        Self { total: self.total + other.total, count: self.count + other.count }
    }

    fn merged(units: impl Iterator<Item = Self>) -> Self {
        units.fold(Self::default(), Self::plus)
    }
}

/// One metric's means per task, and the 95% interval of the candidate less the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Estimate {
    pub baseline: f64,
    pub candidate: f64,
    pub difference: f64,
    /// Where no verdict is possible, this is the widest range that the units allow.
    pub interval: [f64; 2],
    pub verdict: Verdict,
    /// If not, `interval` only spans what the units allow, and a reader isn't shown it.
    #[serde(skip)]
    pub is_tested: bool,
    /// Every task on both sides has the figure, measured in the same way.
    #[serde(skip)]
    pub is_complete: bool,
}

/// How much of a figure two cohorts have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    TooLittle,
    /// Enough for a verdict.
    Most,
    All,
}

impl Estimate {
    /// In a paired design, the two sides' units are in the same order.
    pub(super) fn new(metric: Metric, design: Design, units: &Sides<Vec<Unit>>, coverage: Coverage) -> Self {
        let Sides { baseline, candidate } = units.map(|units| match design {
            Design::Paired => Unit::merged(units.iter().map(|unit| Unit::single(unit.mean()))).mean(),
            Design::Unpaired => Unit::merged(units.iter().copied()).mean(),
        });
        let difference = candidate - baseline;
        let span = span_of(metric, units);
        let is_tested = coverage != Coverage::TooLittle
            && units.baseline.len().min(units.candidate.len()) as u64 >= MIN_UNITS;
        let [low, high] = match design {
            _ if !is_tested => widest_interval(units),
            Design::Paired => paired_interval(units, span.is_some()),
            Design::Unpaired => unpaired_interval(units, difference),
        }
        .map(|end| span.map_or(end, |span| end.clamp(-span, span)));
        // Rounding can leave the difference just outside.
        let [low, high] = [low.min(difference), high.max(difference)];
        let verdict = match (high < 0.0, low > 0.0) {
            (true, _) => Verdict::Lower,
            (_, true) => Verdict::Higher,
            _ => Verdict::Inconclusive,
        };
        let is_complete = coverage == Coverage::All;
        Self { baseline, candidate, difference, interval: [low, high], verdict, is_tested, is_complete }
    }
}

/// The most by which two means can differ, for a figure that has a scale: 0 to 1, or as far as the scores go.
fn span_of(metric: Metric, units: &Sides<Vec<Unit>>) -> Option<f64> {
    let means = || units.baseline.iter().chain(&units.candidate).map(|unit| unit.mean());
    matches!(metric, Metric::Completion | Metric::Score)
        .then(|| means().fold(1.0, f64::max) - means().fold(0.0, f64::min))
}

fn widest_interval(units: &Sides<Vec<Unit>>) -> [f64; 2] {
    let largest = units.map(|units| units.iter().map(|unit| unit.mean()).fold(0.0, f64::max));
    [0.0 - largest.baseline, largest.candidate]
}

fn paired_interval(units: &Sides<Vec<Unit>>, has_scale: bool) -> [f64; 2] {
    let pairs = units.baseline.iter().zip(&units.candidate);
    let differences: Vec<_> = pairs.map(|(before, after)| after.mean() - before.mean()).collect();
    let spread = Spread::of_mean(&differences.iter().copied().map(Unit::single).collect::<Vec<_>>());
    let tested = sign_flip::interval(differences);
    let [low, high] = spread.lengthen(tested);
    // A figure with a scale has no unseen tail that could overturn the test's verdict.
    match tested {
        [_, high] if has_scale && high < 0.0 => [low, high],
        [low, _] if has_scale && low > 0.0 => [low, high],
        _ => [low, high],
    }
}

fn unpaired_interval(units: &Sides<Vec<Unit>>, difference: f64) -> [f64; 2] {
    let spread = Spread::between(units);
    let student = StudentsT::new(0.0, 1.0, spread.freedom.min(MAX_FREEDOM)).expect("freedom is at least 1");
    let margin = student.inverse_cdf(0.975) * spread.variance.sqrt();
    spread.lengthen([difference - margin, difference + margin])
}

/// How an estimate would vary from sample to sample.
struct Spread {
    variance: f64,
    third_moment: f64,
    freedom: f64,
}

impl Spread {
    /// By how far the mean moves when each unit in turn is left out.
    fn of_mean(units: &[Unit]) -> Self {
        let all = Unit::merged(units.iter().copied());
        let pulls =
            units.iter().map(|unit| (unit.mean() - all.mean()) * unit.count / (all.count - unit.count));
        // A few long sessions among short ones are worth fewer than their number.
        let effective_count = all.count.powi(2) / units.iter().map(|unit| unit.count.powi(2)).sum::<f64>();
        Self {
            variance: pulls.clone().map(|pull| pull.powi(2)).sum(),
            third_moment: pulls.map(|pull| pull.powi(3)).sum(),
            freedom: (effective_count - 1.0).max(1.0),
        }
    }

    fn between(units: &Sides<Vec<Unit>>) -> Self {
        let Sides { baseline, candidate } = units.map(|units| Self::of_mean(units));
        let total = |term: fn(&Self) -> f64| term(&baseline) + term(&candidate);
        let separate = total(|side| side.variance);
        let unit_variance = total(|side| side.variance * side.freedom.powi(2)) / total(|side| side.freedom);
        Self {
            // A small side often misses the tail and then seems precise, so it borrows the other's spread.
            variance: separate.max(unit_variance * total(|side| side.freedom.recip())),
            third_moment: candidate.third_moment - baseline.third_moment,
            // Welch's. With no variance it is 0 / 0, which `max` turns into 1.
            freedom: (separate.powi(2) / total(|side| side.variance.powi(2) / side.freedom)).max(1.0),
        }
    }

    /// Moves the end on the side of the long tail. A measured skewness is too unsure to shorten the other.
    fn lengthen(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        let shift = if self.variance > 0.0 { SKEW_SHIFT * self.third_moment / self.variance } else { 0.0 };
        [low + shift.min(0.0), high + shift.max(0.0)]
    }
}
