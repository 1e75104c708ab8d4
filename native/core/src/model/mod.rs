//! The trace, its fixed words and its checked names. This imports nothing else of ours.

pub mod count;
pub mod fingerprint;
pub mod interval;
pub mod names;
pub mod program;
pub mod round_trip;
pub mod time;
pub mod trace;
pub mod turn;
pub mod usage;
pub mod vocabulary;

pub use program::Program;
