//! The views for a terminal, one to a file.

pub mod commands;
pub mod comparison;
pub mod detectors;
pub mod diff;
pub mod findings;
pub mod groups;
pub mod promotion;
pub mod score;
mod shorten;
mod slowest;
pub(crate) mod step_table;
pub mod summary;
pub mod tasks;
pub mod timeline;
