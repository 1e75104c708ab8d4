//! The judging in `pi-tooltime experiment`. JavaScript starts Pi and copies folders.
//!
//! A run leaves only Pi's logs and a score. Its cost and its traces are read from those logs whenever they are
//! wanted, so a run that was killed is still paid for, and other detectors can judge the runs later.

mod plan;
mod runs;

pub use plan::{Plan, PlanRequest};
pub use runs::{ArmRequest, ArmTraces, Spending, SpendingRequest};
