//! Turns raw prompts, inputs and results into fixed words. Raw text ends here.

mod call;
mod custom_tool;
mod failure;
pub mod input;
mod intent;
mod json_input;
mod project;
pub mod result;
pub mod shell;
mod sql;

pub use call::{ClassifiedCall, Classifier, Tool};
pub use input::ToolInput;
pub use intent::{MAX_PROMPT_CHARS, infer_intent};
pub use json_input::pack_json;
pub use project::Project;
pub use result::{ClassifiedResult, ToolResult};
pub use sql::is_writing_sql;
