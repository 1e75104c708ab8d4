//! The trace, its fixed words and its checked names.

pub mod count;
mod fields;
pub mod fingerprint;
pub mod interval;
pub mod ledger;
pub(crate) mod migrate;
pub mod names;
pub mod program;
pub mod round_trip;
pub mod set_aside;
pub mod task;
pub mod text;
pub mod time;
pub mod trace;
pub mod turn;
pub mod usage;
pub mod vocabulary;

pub use program::Program;
