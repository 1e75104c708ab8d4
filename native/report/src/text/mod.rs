//! The views for a terminal, one to a file.

pub mod advice;
pub mod commands;
pub mod comparison;
mod context_chart;
pub mod detectors;
pub mod diff;
pub mod failures;
pub mod files;
pub mod findings;
pub mod groups;
mod losses;
pub mod plain;
pub mod promotion;
pub mod score;
mod shares;
mod shorten;
pub mod sources;
pub(crate) mod step_table;
pub mod summary;
pub mod tasks;
pub mod timeline;
