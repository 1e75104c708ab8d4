//! The views for a terminal, one to a file.

pub mod comparison;
pub mod detectors;
pub mod diff;
pub mod findings;
pub mod promotion;
mod slowest;
pub mod summary;
pub mod timeline;
