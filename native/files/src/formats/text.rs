//! What a log says of a task in its own words. It travels beside the trace to be shown locally, and is
//! never stored.

use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;
use tooltime_core::classify::agents::{Agent, ToolKind};
use tooltime_core::classify::input::{Slot, split_at_utf16};
use tooltime_core::classify::{ClassifiedCall, ToolInput};
use tooltime_core::model::fingerprint::Digest;

const MAX_PROMPT_CHARS: usize = 200;
/// Enough to know a command by.
const MAX_COMMAND_CHARS: usize = 400;
const MAX_DESCRIPTION_CHARS: usize = 120;

/// The input keys that name who or what a call is handed to, such as a subagent or a proxied tool.
const ADDRESSEE_KEYS: &[&str] = &["agent", "subagent_type", "tool", "action"];
/// The input keys that best say what a call is for, the most telling first.
const PURPOSE_KEYS: &[&str] = &[
    "description",
    "task",
    "prompt",
    "command",
    "query",
    "sql",
    "pattern",
    "url",
    "question",
    "title",
    "path",
    "code",
];

/// The words of one task. It is empty unless [`super::ReplayOptions::keeps_text`] is set.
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
    /// The text of a task that has made no call yet.
    pub fn new(project: Option<Arc<str>>, prompt: Option<&str>) -> Self {
        let prompt = prompt.map(|prompt| on_one_line(prompt, MAX_PROMPT_CHARS));
        Self { project, prompt: prompt.filter(|prompt| !prompt.is_empty()), calls: Vec::new() }
    }

    pub fn call(&self, sequence: u64) -> Option<&CallText> {
        self.calls.get(sequence.checked_sub(1)? as usize)
    }

    /// The label of a call.
    pub fn command(&self, sequence: u64) -> Option<&str> {
        self.call(sequence).map(|call| &*call.label)
    }
}

impl CallText {
    /// `describe` gives the label of a call that has no command or path.
    pub fn new(
        agent: &Agent,
        call: &ClassifiedCall,
        call_id: Option<&str>,
        input: &ToolInput<'_>,
        describe: impl FnOnce() -> Option<Box<str>>,
    ) -> Self {
        let is_shell = matches!(call.kind, Some(ToolKind::Shell | ToolKind::PowerShell));
        let typed = match call.kind {
            _ if is_shell => input.first_of(agent.command_keys),
            Some(kind) if kind.is_instant() => input.first_of(agent.path_keys),
            _ => Slot::Absent,
        };
        let label = match typed {
            Slot::Text(text) => shorten(text, MAX_COMMAND_CHARS),
            _ => describe().unwrap_or_else(|| call.tool_name.as_str().into()),
        };
        Self { call_id: call_id.map(Box::from), label, group: call.work.filter(|_| is_shell) }
    }
}

/// Says in a few words what an input asks for, such as "scout: Find the tests of the parser".
pub(super) fn describe(arguments: &RawValue) -> Option<Box<str>> {
    let input: Value = serde_json::from_str(arguments.get()).ok()?;
    let first_of = |keys: &[&str]| keys.iter().find_map(|key| find_text(&input, Some(key), None));
    let addressee = first_of(ADDRESSEE_KEYS);
    let purpose = first_of(PURPOSE_KEYS).or_else(|| find_text(&input, None, None));
    Some(match (addressee, purpose?) {
        (Some(addressee), purpose) if addressee != purpose => {
            let purpose = on_one_line(purpose, MAX_DESCRIPTION_CHARS);
            on_one_line(&format!("{addressee}: {purpose}"), MAX_DESCRIPTION_CHARS)
        }
        (_, purpose) => on_one_line(purpose, MAX_DESCRIPTION_CHARS),
    })
}

/// As [`describe`], for an input that is one text.
pub(super) fn describe_text(text: &str) -> Option<Box<str>> {
    is_readable(text).then(|| on_one_line(text, MAX_DESCRIPTION_CHARS))
}

/// Some tools take JSON inside a string, which nobody wants to read.
fn is_readable(text: &str) -> bool {
    text.trim_start().starts_with(|first| first != '{' && first != '[')
}

/// The first text under the `wanted` key, or under any, at whatever depth. `key` is the one above `value`.
fn find_text<'a>(value: &'a Value, wanted: Option<&str>, key: Option<&str>) -> Option<&'a str> {
    match value {
        Value::String(text) if wanted.is_none() || wanted == key => {
            Some(text.trim()).filter(|text| is_readable(text))
        }
        Value::Array(items) => items.iter().find_map(|item| find_text(item, wanted, key)),
        Value::Object(fields) => {
            let own = wanted.and_then(|key| find_text(fields.get(key)?, wanted, wanted));
            own.or_else(|| {
                let mut others = fields.iter().filter(|(key, _)| Some(key.as_str()) != wanted);
                others.find_map(|(key, field)| find_text(field, wanted, Some(key)))
            })
        }
        _ => None,
    }
}

fn on_one_line(text: &str, max_chars: usize) -> Box<str> {
    let words = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
    shorten(&words.skip(1).take(max_chars + 1).collect::<String>(), max_chars)
}

fn shorten(text: &str, max_chars: usize) -> Box<str> {
    let (kept, rest) = split_at_utf16(text, max_chars);
    [kept, if rest.is_empty() { "" } else { "…" }].concat().into()
}
