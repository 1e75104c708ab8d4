//! One engine, [`Task`], turns classified calls with finished spans into a trace. [`Recorder`] (Core v1)
//! and [`LiveTask`] (inside Pi) are small front ends to it; so is the session reader, in `tooltime-files`.

mod billing;
mod dialogs;
mod live;
mod recorder;
mod task;

pub use billing::Span;
pub use live::{LiveTask, LiveTool};
pub use recorder::{RecordError, Recorder, RecorderOptions};
pub use task::{
    DEFAULT_MAX_CALLS, DEFAULT_SLOW_CALL_MS, Ending, Judging, MAX_SLOW_CALL_MS, Task, TaskHeader,
};
