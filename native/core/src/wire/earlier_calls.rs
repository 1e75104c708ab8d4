//! The calls of earlier tasks as JSON. They outnumber a task's own many times over, so they cross to a detector in
//! JavaScript as a table, which names each field once.

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};
use ts_rs::TS;

use super::facts::{KnownTool, Numbering};
use crate::model::Program;
use crate::model::names::ToolName;
use crate::model::time::Ms;
use crate::model::vocabulary::{Failure, FileKind, Operation};
use crate::record::EarlierCall;

/// Declares the struct, and from the same list of fields the table's columns and its rows.
macro_rules! with_columns {
    ($(#[$meta:meta])* pub struct $name:ident<'a> { $($(#[$field_meta:meta])* $field:ident: $type:ty,)+ }) => {
        $(#[$meta])*
        pub struct $name<'a> { $($(#[$field_meta])* $field: $type,)+ }

        const COLUMNS: &[&str] = &[$(stringify!($field)),+];

        impl Serialize for TableRow<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut row = serializer.serialize_seq(Some(COLUMNS.len()))?;
                $(row.serialize_element(&self.0.$field)?;)+
                row.end()
            }
        }
    };
}

with_columns! {
    /// A call of an earlier task, with the facts by which to compare it. It has no `sequence`, so no flag can name it.
    #[derive(Serialize, TS)]
    #[serde(rename_all = "camelCase")]
    #[ts(optional_fields)]
    pub struct EarlierCallFacts<'a> {
        /// It is 1 for the task just before.
        tasks_ago: u32,
        tool_name: &'a ToolName,
        #[serde(skip_serializing_if = "Option::is_none")]
        kind: Option<KnownTool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        program: Option<Program>,
        #[serde(skip_serializing_if = "Option::is_none")]
        input: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        work: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        target: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        file_kind: Option<FileKind>,
        #[serde(skip_serializing_if = "Option::is_none")]
        read_offset: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        read_limit: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        result: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        tokens: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        failure: Option<Failure>,
        operation: Operation,
        duration_ms: Ms,
        mutates: bool,
        changes_sources: bool,
        is_error: bool,
    }
}

struct TableRow<'a>(&'a EarlierCallFacts<'a>);

/// The fields' names in snake case, and a list of values for each call. An absent value is null.
pub(super) fn table(calls: &[EarlierCallFacts<'_>]) -> impl Serialize {
    (COLUMNS, calls.iter().map(TableRow).collect::<Vec<_>>())
}

impl<'a> EarlierCallFacts<'a> {
    pub(super) fn of(call: &'a EarlierCall, numbering: &mut Numbering) -> Self {
        let [input, work, target, result] =
            [call.input, call.work, call.target, call.result].map(|digest| Some(numbering.of(digest?)));
        Self {
            tasks_ago: call.tasks_ago,
            tool_name: &call.tool_name,
            kind: call.kind.map(KnownTool::of),
            program: call.program,
            input,
            work,
            target,
            file_kind: call.file_kind,
            read_offset: call.read_offset,
            read_limit: call.read_limit,
            result,
            tokens: call.tokens,
            failure: call.failure,
            operation: call.operation,
            duration_ms: call.duration_ms,
            mutates: call.mutates,
            changes_sources: call.changes_sources,
            is_error: call.is_error,
        }
    }
}
