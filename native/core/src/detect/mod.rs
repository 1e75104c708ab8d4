//! Runs detectors over a timeline, and prices what they flag.
//!
//! A detector is a [`plugin`](Detector). The [`Catalog`] holds every set of them that is known, and a
//! [`Selection`] the sets that are to run.

mod account;
mod catalog;
mod clash;
mod entry;
mod facts;
mod flag;
mod host;
mod plugin;
mod price;
mod results;
mod run;
mod selection;
mod trace;

pub use crate::record::EarlierCall;
pub use crate::record::TimedTurn as TurnFacts;
pub use catalog::Catalog;
pub use clash::Clash;
pub use entry::{Check, DetectorEntry, DetectorKind, RuleEntry, SetEntry};
pub use facts::{CallFacts, TaskFacts};
pub use flag::{Flag, Reason};
pub use host::Host;
pub use plugin::{Detector, DetectorSet, Registration, Rule, Status};
pub use price::AvoidableTime;
pub use results::NeedlessResults;
pub use run::{Detection, Fault, detect, detect_after};
pub use selection::{Replacement, Selection, SelectionError};
