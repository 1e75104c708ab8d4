//! Runs detectors over a timeline, and prices what they flag.
//!
//! A detector is a [`plugin`](Detector). The [`Catalog`] holds every set of them that is known, and a
//! [`Selection`] the sets that are to run.

mod catalog;
mod clash;
mod entry;
mod facts;
mod plugin;
mod run;
mod selection;

pub use catalog::Catalog;
pub use clash::Clash;
pub use entry::{Check, DetectorEntry, RuleEntry, SetEntry};
pub use facts::{CallFacts, TaskFacts};
pub use plugin::{Detector, DetectorSet, Flag, Registration, Rule, Status};
pub use run::{Detection, Fault, detect};
pub use selection::{Selection, SelectionError};
