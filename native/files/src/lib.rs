//! Everything in Pi Tooltime that touches disk.
//!
//! - [`config`] reads the settings, layer by layer.
//! - [`scan`] streams tasks out of any mix of files, each read by one of the [`formats`].
//! - [`store`] keeps the traces that the Pi extension records.

pub mod config;
pub mod formats;
mod lines;
pub mod scan;
pub mod store;
