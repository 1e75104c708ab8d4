//! Pi Tooltime's engine. It does no I/O and knows no detector by name.
//!
//! Data flows one way: an event is [`classify`]-ed into fixed words, a task's calls are [`record`]-ed
//! into a [`model`] that the [`registry`]'s detectors judge, traces are [`decode`]-d and [`analyze`]-d,
//! and an analysis becomes a [`report`] or the [`coach`]'s guidance.

pub mod analyze;
pub mod classify;
pub mod coach;
pub mod compare;
pub mod decode;
pub mod model;
pub mod page;
pub mod record;
pub mod registry;
pub mod report;

#[doc(hidden)]
pub use inventory;
