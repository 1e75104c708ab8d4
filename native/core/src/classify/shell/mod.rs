//! Classifies a shell command.

use super::{Program, Project};
use crate::vocabulary::{Family, Operation, Scope};

/// What a shell command does, in fixed words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellCall {
    pub family: Family,
    pub operation: Operation,
    pub scope: Option<Scope>,
    pub mutates: bool,
    pub program: Program,
    /// The command without its output filters, `2>&1`, `timeout` or a `cd` to where it already is.
    /// Raw text: the caller hashes it and lets it go.
    pub work: Option<String>,
    /// A hash-ready form of the output filters that `work` leaves out; empty when there are none.
    pub filters: String,
    /// Time spent in `sleep` outside a polling loop.
    pub slept_ms: u64,
    /// Nothing but `sleep` and neutral parts.
    pub only_sleeps: bool,
    /// A test run with no file or name filter, even if a `cd` or a package selector narrows it.
    pub whole_suite: bool,
}

impl ShellCall {
    /// A command that could not be read or understood, and so may do anything.
    pub fn opaque() -> Self {
        Self {
            family: Family::Shell,
            operation: Operation::Command,
            scope: None,
            mutates: true,
            program: Program::Other,
            work: None,
            filters: String::new(),
            slept_ms: 0,
            only_sleeps: false,
            whole_suite: false,
        }
    }
}

pub fn classify(_command: &str, _project: &Project) -> ShellCall {
    ShellCall::opaque()
}
