//! Everything in Pi Tooltime that touches disk.
//!
//! - [`config`] reads the settings, layer by layer.
//! - [`labels`] reads the verdicts that findings are scored against.
//! - [`scan`] streams tasks out of any mix of files, each read by one of the [`formats`].
//! - [`store`] keeps the traces that the Pi extension records.

pub mod config;
pub mod formats;
pub mod labels;
mod lines;
pub mod scan;
pub mod store;

/// A moment as a file's date.
fn system_time(moment: tooltime_core::model::time::Moment) -> std::time::SystemTime {
    std::time::UNIX_EPOCH + std::time::Duration::from_millis(moment.epoch_ms().try_into().unwrap_or(0))
}
