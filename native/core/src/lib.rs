//! Pi Tooltime's engine.

pub mod classify;
pub mod vocabulary;
