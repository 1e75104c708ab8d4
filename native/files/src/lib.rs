//! Everything that touches disk: Pi's sessions, trace files, the trace store and config.

pub mod command;
pub mod config;
pub mod envelope;
pub mod history;
mod json;
mod lines;
pub mod pi_dirs;
pub mod scan;
pub mod session;
pub mod store;
mod trace_line;
