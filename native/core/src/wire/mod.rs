//! Every shape in which data enters or leaves the engine.
//!
//! [`core_v1`] and [`export`] name each field that they hold, and are fixed for good. The stored form is the
//! trace itself. Whatever comes in is read into a [`raw`] trace, and checked by the one [`Decoder`].

pub mod analysis;
mod consistency;
pub mod core_v1;
mod decode;
pub mod detectors;
pub mod earlier_calls;
pub mod eval_summary;
pub mod export;
pub mod facts;
pub mod hosted;
pub mod line;
mod normalize;
pub mod packed_input;
pub mod raw;

pub use decode::{Decoded, Decoder, Issue};
