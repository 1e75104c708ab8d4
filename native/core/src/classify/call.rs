//! What a call does, in fixed words.

use super::EditSketch;
use super::agents::ToolKind;
use crate::model::Program;
use crate::model::fingerprint::{Digest, Fingerprint};
use crate::model::names::ToolName;
use crate::model::time::Ms;
use crate::model::vocabulary::{Family, FileKind, Operation, Scope};

/// The facts about a call that its tool and input tell.
#[derive(Clone, Debug)]
pub struct ClassifiedCall {
    pub tool_name: ToolName,
    /// The tool that a proxy was asked to call. The model may have made it up, unless the call succeeds.
    pub proxied_tool: Option<ToolName>,
    /// Absent for a tool that is not in the agent's table.
    pub kind: Option<ToolKind>,
    pub fingerprint: Fingerprint,
    pub family: Family,
    pub operation: Operation,
    pub scope: Option<Scope>,
    pub mutates: bool,
    pub program: Option<Program>,
    /// Whether the fingerprint covers the whole input.
    pub is_whole: bool,
    /// The size of the input, as far as it was inspected.
    pub input_chars: u64,
    pub work: Option<Digest>,
    pub bare_work: Option<Digest>,
    pub filters: Option<Digest>,
    pub target: Option<Digest>,
    pub file_kind: Option<FileKind>,
    pub sketch: Option<Box<EditSketch>>,
    pub read_offset: Option<u64>,
    pub read_limit: Option<u64>,
    pub slept_ms: Ms,
    /// The limit of the `timeout` program in its command, and the one that the tool itself was given.
    pub time_limit_ms: Option<Ms>,
    pub timeout_ms: Option<Ms>,
    pub only_sleeps: bool,
    pub whole_suite: bool,
    pub changes_sources: bool,
    pub watches: bool,
    pub serves: bool,
    pub is_probe: bool,
    pub is_gate: bool,
    /// If it fails without a status, it never ran.
    pub always_gives_status: bool,
}

impl ClassifiedCall {
    /// For a tool that the host does not have, whose name is whatever the model wrote.
    pub fn into_unknown_tool(self) -> Self {
        Self {
            tool_name: ToolName::coarse(Family::Other),
            kind: None,
            family: Family::Other,
            operation: Operation::Unknown,
            scope: None,
            mutates: true,
            changes_sources: true,
            program: None,
            ..self
        }
    }

    /// One poll looks like the next, but neither repeats any work, so a poll has nothing to be compared by.
    pub(super) fn into_poll(self) -> Self {
        Self { is_whole: false, work: None, bare_work: None, ..self }
    }

    /// Makes this a call that waited for `command`, so that its time is reported as that command's.
    pub fn bill_to(&mut self, command: &Self) {
        *self = Self {
            kind: Some(ToolKind::Poll),
            family: command.family,
            operation: command.operation,
            scope: command.scope,
            program: command.program,
            mutates: command.mutates,
            changes_sources: command.changes_sources,
            watches: command.watches,
            serves: command.serves,
            ..self.clone().into_poll()
        };
    }

    /// For a call that did nothing itself: it only reported a refusal, or its children's results.
    pub(crate) fn mark_harmless(&mut self) {
        (self.mutates, self.changes_sources) = (false, false);
        if self.operation.always_mutates() {
            self.operation = Operation::Report;
        }
    }
}
