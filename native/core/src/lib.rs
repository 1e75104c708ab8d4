//! Pi Tooltime's engine. It turns what an agent did into a trace that holds no raw text, and adds traces up.
//! It does no I/O, and knows no detector by name.
//!
//! A task passes through the modules in this order:
//!
//! 1. [`classify`] turns each prompt, input and result into facts.
//! 2. [`record`] places the calls in time, and gives a [`record::Timeline`].
//! 3. The [`session`] adds what the tasks before it have left: the context and the state of the cache.
//! 4. [`detect`] runs the selected detectors over the timeline, and prices what they flag. The timeline and its
//!    findings become a [`model::task::Task`], whose trace is what is stored, and what [`wire`] reads.
//! 5. [`analyze`], [`coach`] and [`compare`] work out figures from many traces.
//!
//! ```
//! use tooltime_core::analyze::Analysis;
//! use tooltime_core::classify::{ToolInput, ToolResult};
//! use tooltime_core::detect::Catalog;
//! use tooltime_core::record::{Recorder, RecorderOptions};
//! use tooltime_core::session::Session;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let options = RecorderOptions { session_id: "nightly".into(), cwd: "/project".into(), ..Default::default() };
//! let input = ToolInput::from_json(tooltime_core::json::Unparsed::of(r#"{"command": "npm test | tail"}"#));
//!
//! // The numbers are clock readings in milliseconds.
//! let mut recorder = Recorder::new(options, 0.0, 0.0)?;
//! recorder.start(&[1], "bash".into(), input, 500.0)?;
//! recorder.finish_call(&[1], ToolResult::text("12 passed"), false, 2_500.0)?;
//! let ending = recorder.ending(None, 3_000.0, 3_000.0)?;
//! let timeline = recorder.finish(ending);
//!
//! // The bundled detectors are in the crate `tooltime-detectors`, so this catalog is empty.
//! let selection = Catalog::default().default_selection();
//! let task = Session::default().judge(timeline, &selection, &Default::default());
//!
//! let analysis = Analysis::from_iter([&task]);
//! assert_eq!(analysis.totals.tool_wall_ms, 2_000);
//! assert_eq!(analysis.programs()[0].0, "npm test");
//! # Ok(())
//! # }
//! ```

pub mod analyze;
pub mod classify;
pub mod coach;
pub mod compare;
pub mod detect;
pub mod json;
pub mod model;
pub mod prices;
pub mod record;
pub mod session;
pub mod wire;

#[doc(hidden)]
pub use inventory;
