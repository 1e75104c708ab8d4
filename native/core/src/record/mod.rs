//! Places a task's calls in time. One engine, the [`TimelineBuilder`], takes classified calls with finished
//! spans and gives a [`Timeline`]. [`Recorder`] (for harnesses) and [`LiveTask`] (inside Pi) are small front
//! ends to it, and so is each log reader in `tooltime-files`.

mod billing;
mod builder;
mod change;
mod dialogs;
mod failure;
mod harness;
mod holds;
mod live;
mod outlook;
mod pi_usage;
mod recorder;
mod set_aside;
mod timeline;

pub use billing::Span;
pub use builder::{TimelineBuilder, draining};
pub use change::{Change, PromptPiece, Size, guess_tokens};
pub use failure::failure_of;
pub use harness::{HarnessOptions, TurnDetails, TurnEvent, UncheckedUsage};
pub use live::{LiveEvent, LiveTask, LiveTool, Progress};
pub use outlook::Outlook;
pub use pi_usage::{PiCost, PiUsage, pi_model, pi_stop_reason};
pub use recorder::{RecordError, Recorder, RecorderOptions};
pub use set_aside::LONGEST_SILENCE_MS;
pub use timeline::{
    CacheFacts, EarlierCall, Ending, Limits, MAX_SLOW_CALL_MS, PriceStep, TaskHeader, TimedCall, TimedTurn,
    Timeline,
};
