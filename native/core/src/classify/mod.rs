//! Turns raw prompts, inputs and results into fixed words. Raw text ends here.

mod program;
mod project;
pub mod shell;
mod sql;

pub use program::Program;
pub use project::Project;
pub use sql::is_writing_sql;
