//! Pi Tooltime's application: what the command line, `/tooltime` and lab ask of the engine.
//!
//! - A [`query::Query`] names a source of tasks, a filter and a view. The [`reader`] streams the tasks, and
//!   one of the [`views`] makes the output. The command line and `/tooltime` differ only in their source.
//! - An [`extension::LiveSession`] is all that the Pi extension keeps for one of Pi's sessions.
//! - [`experiment`] plans and judges what `pi-tooltime experiment` runs.
//! - [`lab`] has the requests of `pi-tooltime/lab`.
//!
//! Every type that crosses to JavaScript is declared in `lib/generated.d.ts`, by `tests/typescript.rs`.

mod agents;
pub mod command;
pub mod experiment;
pub mod extension;
mod filter;
mod gaps;
pub mod lab;
mod output_file;
pub mod query;
mod reader;
pub mod stream;
mod views;
mod when;

pub use agents::agent_words;
