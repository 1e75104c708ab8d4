//! Turns raw prompts, inputs and results into fixed words. Raw text ends here.

pub mod agents;
mod call;
mod classifier;
mod custom_tool;
mod edit_error;
mod edit_sketch;
pub mod excerpt;
mod failure;
mod file_kind;
pub mod input;
mod intent;
mod json_input;
mod project;
mod result;
pub mod shell;
mod sql;

pub use call::ClassifiedCall;
pub use classifier::{Classifier, ClassifierSettings, Tool};
pub use custom_tool::is_subagent_tool;
pub use edit_sketch::EditSketch;
pub use excerpt::{Excerpt, ToolResult};
pub use input::ToolInput;
pub use intent::{MAX_PROMPT_CHARS, infer_intent, infer_worded_intent};
pub use project::Project;
pub use result::ClassifiedResult;
pub use sql::is_writing_sql;
