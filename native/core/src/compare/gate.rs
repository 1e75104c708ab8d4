//! The metrics in which a candidate may not be worse, for a gate in CI. It passes only on evidence.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::{Comparison, Estimate, Metric, Verdict};

/// A change of up to this many percent is tolerated, unless the user says otherwise.
const DEFAULT_TOLERANCE: f64 = 2.0;
/// A mean that is worse by more percent than this is too bad to pass for want of a verdict.
const DOUBTFUL_CHANGE: f64 = 25.0;
/// A change that equals its limit must not pass it by rounding.
const ROUNDING: f64 = 1e-9;

/// For each metric, the percentage of the baseline's mean by which the candidate's may be worse.
#[derive(Clone, Debug, PartialEq)]
pub struct Tolerances(BTreeMap<Metric, f64>);

/// How one metric stands. A `percent` says how much worse the mean is, and is infinite from a mean of zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// Where it is not `tested`, there were too few units for a verdict.
    Passed {
        is_tested: bool,
    },
    Worse {
        estimate: Estimate,
        percent: f64,
        tolerance: f64,
    },
    /// It is far worse, but has no verdict.
    Doubtful {
        estimate: Estimate,
        percent: f64,
    },
    /// Some tasks lack the figure, or the two sides measured it differently.
    Unknown,
}

/// Why some text names no tolerances.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToleranceError {
    #[error("There is no metric named {0:?}. Use one of {names}.", names = Metric::WORDS.join(", "))]
    UnknownMetric(String),
    #[error("The change that is tolerated in {0} must be a percentage, 0 or more, as in {0}=10.")]
    BadPercentage(Metric),
    #[error("{0} is given two tolerances.")]
    Repeated(Metric),
}

/// From text such as `score,costUsd=10`.
impl FromStr for Tolerances {
    type Err = ToleranceError;

    fn from_str(text: &str) -> Result<Self, ToleranceError> {
        let mut tolerances = BTreeMap::new();
        for item in text.split(',') {
            let (name, percent) =
                item.split_once('=').map_or((item, None), |(name, it)| (name, Some(it.trim())));
            let metric =
                Metric::parse(name.trim()).ok_or_else(|| ToleranceError::UnknownMetric(name.into()))?;
            let percent =
                percent.map_or(Some(DEFAULT_TOLERANCE), |it| it.strip_suffix('%').unwrap_or(it).parse().ok());
            let percent = percent.filter(|it| it.is_finite() && *it >= 0.0);
            let percent = percent.ok_or(ToleranceError::BadPercentage(metric))?;
            if tolerances.insert(metric, percent).is_some_and(|earlier| earlier != percent) {
                return Err(ToleranceError::Repeated(metric));
            }
        }
        Ok(Self(tolerances))
    }
}

impl Tolerances {
    /// A metric that is unknown in part can still be worse, where enough is known for a verdict.
    pub fn judge(&self, comparison: &Comparison) -> impl Iterator<Item = (Metric, Standing)> {
        self.0.iter().map(|(&metric, &tolerance)| {
            let Some(&estimate) = comparison.overall.metrics.get(&metric) else {
                return (metric, Standing::Unknown);
            };
            let worse_by =
                if metric.worse() == Verdict::Higher { estimate.difference } else { -estimate.difference };
            let percent = if worse_by > 0.0 { 100.0 * worse_by / estimate.baseline.abs() } else { 0.0 };
            let exceeds = |limit: f64| percent > limit + ROUNDING;
            let standing = if estimate.verdict == metric.worse() && exceeds(tolerance) {
                Standing::Worse { estimate, percent, tolerance }
            } else if !estimate.is_complete {
                Standing::Unknown
            } else if exceeds(tolerance.max(DOUBTFUL_CHANGE)) {
                Standing::Doubtful { estimate, percent }
            } else {
                Standing::Passed { is_tested: estimate.is_tested }
            };
            (metric, standing)
        })
    }
}
