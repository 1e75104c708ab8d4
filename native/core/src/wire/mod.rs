//! Every shape in which data enters or leaves the engine.
//!
//! Each outgoing shape is a type that names what it holds: [`core_v1`] and [`export`] are fixed for good,
//! while [`stored`] grows with the engine. Whatever comes in is read into a [`raw`] trace, and checked by
//! the one [`Decoder`].

pub mod analysis;
mod consistency;
pub mod core_v1;
mod decode;
pub mod detectors;
pub mod eval_summary;
pub mod export;
pub mod facts;
pub mod hosted;
pub mod json;
pub mod line;
mod normalize;
pub mod raw;
pub mod stored;

pub use decode::{Decoded, Decoder, Issue};
