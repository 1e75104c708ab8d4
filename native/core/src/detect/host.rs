//! A set whose detectors run outside the engine, as those in JavaScript do.

use std::fmt;

use super::{DetectorEntry, Fault, Flag, TaskFacts};

/// Runs the detectors of one set. Reaching it is slow, so it is asked once for each task.
pub trait Host: Send + Sync {
    /// For each of the detectors, in their order: its flags, or what went wrong.
    fn check(&self, detectors: &[DetectorEntry], task: &TaskFacts<'_>) -> Vec<Result<Vec<Flag>, String>>;

    /// Takes each fault of its detectors, so that whoever loaded the set hears of it, whatever ran the set.
    fn report(&self, fault: &Fault);
}

impl fmt::Debug for dyn Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Host")
    }
}
