//! Takes a task's words from its log, and cuts them to a length that can be shown.

use std::sync::Arc;

use tooltime_core::classify::agents::{Agent, ToolKind, script_error};
use tooltime_core::classify::input::{Slot, Value};
use tooltime_core::classify::{ClassifiedCall, ToolInput};
use tooltime_core::json::utf16::split_at_utf16;
use tooltime_core::model::text::{CallText, TaskText};

const MAX_PROMPT_CHARS: usize = 200;
/// Enough to know a command by.
const MAX_COMMAND_CHARS: usize = 400;
const MAX_DESCRIPTION_CHARS: usize = 120;
const MAX_ERROR_CHARS: usize = 200;

const WORDS_OF_FAILURE: &[&str] = &["error", "fail", "fatal", "not found", "no such", "denied", "cannot"];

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

/// The text of a task that has made no call yet.
pub fn task_text(project: Option<Arc<str>>, prompt: Option<&str>) -> TaskText {
    let prompt = prompt.map(|prompt| on_one_line(prompt, MAX_PROMPT_CHARS));
    TaskText { project, prompt: prompt.filter(|prompt| !prompt.is_empty()), ..TaskText::default() }
}

pub fn call_text(
    agent: &Agent,
    call: &ClassifiedCall,
    call_id: Option<&str>,
    input: &ToolInput<'_>,
) -> CallText {
    let is_shell = matches!(call.kind, Some(ToolKind::Shell | ToolKind::PowerShell));
    let typed = match call.kind {
        _ if is_shell => input.first_of(agent.command_keys),
        Some(kind) if kind.is_instant() => input.first_of(agent.path_keys),
        _ => Slot::Absent,
    };
    let label = match typed {
        Slot::Text(text) => shorten(text, MAX_COMMAND_CHARS),
        _ => describe(&input.value).unwrap_or_else(|| call.tool_name.as_str().into()),
    };
    let path = input
        .first_of(agent.path_keys)
        .text()
        .map(|path| shorten(path.trim_start_matches('@'), MAX_COMMAND_CHARS));
    CallText {
        call_id: call_id.map(Box::from),
        label,
        group: call.work.filter(|_| is_shell),
        file: call.target.zip(path),
        error: None,
        polled: None,
    }
}

/// The line of a failure's text that says why. A tool says it first, and a command anywhere in its output.
pub fn error_line(text: &str, is_output: bool) -> Option<Box<str>> {
    let text = script_error(text).unwrap_or(text).trim_start_matches("<tool_use_error>");
    let mut lines = text.trim_end_matches("</tool_use_error>").lines().filter(|line| !line.trim().is_empty());
    let tells = |line: &&str| {
        let opening = split_at_utf16(line, MAX_ERROR_CHARS).0.to_ascii_lowercase();
        WORDS_OF_FAILURE.iter().any(|word| opening.contains(word))
    };
    let telling = if is_output { lines.clone().find(tells) } else { None };
    Some(on_one_line(telling.or_else(|| lines.next())?, MAX_ERROR_CHARS))
}

/// Says in a few words what an input asks for, such as "scout: Find the tests of the parser".
fn describe(input: &Value<'_>) -> Option<Box<str>> {
    let first_of = |keys: &[&str]| keys.iter().find_map(|key| find_text(input, Some(key), None));
    let addressee = first_of(ADDRESSEE_KEYS);
    let purpose = first_of(PURPOSE_KEYS).or_else(|| find_text(input, None, None));
    Some(match (addressee, purpose?) {
        (Some(addressee), purpose) if addressee != purpose => {
            let purpose = on_one_line(purpose, MAX_DESCRIPTION_CHARS);
            on_one_line(&format!("{addressee}: {purpose}"), MAX_DESCRIPTION_CHARS)
        }
        (_, purpose) => on_one_line(purpose, MAX_DESCRIPTION_CHARS),
    })
}

/// Some tools take JSON inside a string, which nobody wants to read.
fn is_readable(text: &str) -> bool {
    text.trim_start().starts_with(|first| first != '{' && first != '[')
}

/// The first text under the `wanted` key, or under any, at whatever depth. `key` is the one above `value`.
fn find_text<'a>(value: &'a Value<'_>, wanted: Option<&str>, key: Option<&str>) -> Option<&'a str> {
    match value {
        Value::Text(text) if wanted.is_none() || wanted == key => {
            Some(text.trim()).filter(|text| is_readable(text))
        }
        Value::List(items) => items.iter().find_map(|item| find_text(item, wanted, key)),
        Value::Object(fields) => {
            let own = wanted.and_then(|key| find_text(value.field(key)?, wanted, wanted));
            own.or_else(|| {
                let mut others = fields.iter().filter(|(key, _)| Some(&**key) != wanted);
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
