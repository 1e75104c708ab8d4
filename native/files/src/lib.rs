//! Everything that touches disk: Pi's sessions, trace files, the trace store and config.

pub mod command;
pub mod config;
pub mod envelope;
mod json;
mod lines;
mod pi_dirs;
pub mod scan;
pub mod session;
pub mod store;
mod trace_line;
pub mod tracker;
