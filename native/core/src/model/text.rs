//! What a log says of a task in its own words. It is shown locally, and never stored or given to a detector.

use std::sync::Arc;

use super::fingerprint::Digest;

/// The words of one task. It is empty unless a view has asked for it, and always for a stored trace alone.
#[derive(Clone, Debug, Default)]
pub struct TaskText {
    /// The folder that the session ran in.
    pub project: Option<Arc<str>>,
    /// How the prompt begins, on one line.
    pub prompt: Option<Box<str>>,
    /// In order of sequence, from 1.
    pub calls: Vec<CallText>,
}

/// The words of one call.
#[derive(Clone, Debug, Default)]
pub struct CallText {
    /// Its id in the log.
    pub call_id: Option<Box<str>>,
    /// A command as typed, a file tool's path, or a short description of any other call. It leaves out the
    /// tool's name, unless there is nothing else to say.
    pub label: Box<str>,
    /// Only a shell call has one. It is equal for runs that differ only in their output filters.
    pub group: Option<Digest>,
}

impl TaskText {
    pub fn call(&self, sequence: u64) -> Option<&CallText> {
        self.calls.get(sequence.checked_sub(1)? as usize)
    }

    /// The label of a call, as its log has it.
    pub fn label(&self, sequence: u64) -> Option<&str> {
        self.call(sequence).map(|call| &*call.label)
    }

    /// The same without the project's folder at its start, where the call began anyway.
    pub fn short_label(&self, sequence: u64) -> Option<&str> {
        Some(within_project(self.label(sequence)?, self.project.as_deref()))
    }
}

/// A command or a path without the project's folder at its start, where the call began anyway.
pub fn within_project<'a>(label: &'a str, project: Option<&str>) -> &'a str {
    let rest = project.and_then(|project| match label.strip_prefix("cd ") {
        Some(command) => ["", "\"", "'"].into_iter().find_map(|quote| {
            command.strip_prefix(quote)?.strip_prefix(project)?.strip_prefix(quote)?.strip_prefix(" && ")
        }),
        None => label.strip_prefix(project)?.strip_prefix(['/', '\\']),
    });
    rest.filter(|rest| !rest.is_empty()).unwrap_or(label)
}
