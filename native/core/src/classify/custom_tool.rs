//! Reads a custom or MCP tool's purpose from the words of its name and `action`.

use compact_str::CompactString;
use smallvec::SmallVec;

use super::input::{Slot, ToolInput, Value};
use super::{Tool, is_writing_sql};
use crate::model::Program;
use crate::model::vocabulary::{Family, Operation};

pub(super) struct CustomCall {
    pub family: Family,
    pub operation: Operation,
    pub mutates: bool,
    pub program: Option<Program>,
}

type NameWords = SmallVec<[CompactString; 6]>;

/// A name or an action longer than this is a sentence, and we don't guess at those.
const MAX_NAME_BYTES: usize = 256;

pub(super) fn classify(tool: Tool<'_>, input: &ToolInput<'_>) -> CustomCall {
    let name = words_of(tool.name);
    let family = family_of(&name);
    // In `mcp__<server>__<tool>` the server may tell the family, but never the verb.
    let named_operation = match tool.name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
        Some((_server, own_name)) => operation_of(&words_of(own_name)),
        None => operation_of(&name),
    };
    let mut operation = match (input.get("action"), tool.read_only_hint) {
        (Slot::Text(action), _) => operation_of(&words_of(action)),
        (Slot::Unreadable, _) => Operation::Unknown,
        (Slot::Absent, Some(true)) if named_operation.always_mutates() => Operation::Read,
        (Slot::Absent, Some(false)) if !named_operation.always_mutates() => Operation::Mutate,
        (Slot::Absent, _) => named_operation,
    };

    let statements = [input.get("query"), input.get("sql")];
    // `execute_sql` is as harmless as the statement that it is given.
    let has_statement = statements.iter().any(|slot| matches!(slot, Slot::Text(_)));
    if family == Family::Database && operation == Operation::Command && has_statement {
        operation = Operation::Query;
    }
    let writes_sql = statements.iter().any(|&slot| may_hold(slot, is_writing_sql))
        || may_hold(input.get("query"), is_graphql_mutation);
    let writes_http = family == Family::Web && may_hold(input.get("method"), is_writing_method);

    CustomCall {
        family,
        operation,
        mutates: operation.always_mutates() || writes_sql || writes_http,
        program: is_subagent(&name).then_some(Program::Subagent),
    }
}

fn may_hold(slot: Slot<'_>, test: fn(&str) -> bool) -> bool {
    match slot {
        Slot::Absent => false,
        Slot::Text(text) => test(text),
        Slot::Unreadable => true,
    }
}

fn is_graphql_mutation(query: &str) -> bool {
    query.trim_start().strip_prefix("mutation").is_some_and(|rest| rest.contains('{'))
}

fn is_writing_method(method: &str) -> bool {
    !["GET", "HEAD", "OPTIONS"].iter().any(|safe| safe.eq_ignore_ascii_case(method))
}

/// Splits `web_search`, `web-search` and `webSearch` alike.
fn words_of(name: &str) -> NameWords {
    let mut words = NameWords::new();
    if name.len() > MAX_NAME_BYTES {
        return words;
    }
    let mut previous = ' ';
    for character in name.chars() {
        if character.is_alphanumeric() {
            let starts_word =
                !previous.is_alphanumeric() || (previous.is_lowercase() && character.is_uppercase());
            match words.last_mut() {
                Some(word) if !starts_word => word.push(character.to_ascii_lowercase()),
                _ => words.push([character.to_ascii_lowercase()].into_iter().collect()),
            }
        }
        previous = character;
    }
    words
}

/// The family of the most telling word: in `jira_fetch_file`, `jira` says more than `file` or `fetch`.
fn family_of(words: &NameWords) -> Family {
    let ranked = words.iter().filter_map(|word| {
        Some(match word.as_str() {
            "web" | "browser" | "browse" | "websearch" | "webfetch" | "playwright" | "puppeteer"
            | "chrome" | "brave" | "exa" | "tavily" | "firecrawl" | "perplexity" | "context7" => {
                (0, Family::Web)
            }
            "db" | "database" | "sql" | "postgres" | "postgresql" | "psql" | "pg" | "supabase" | "mysql"
            | "sqlite" | "mongo" | "mongodb" | "redis" | "duckdb" | "bigquery" | "snowflake"
            | "clickhouse" => (0, Family::Database),
            "linear" | "jira" | "asana" | "trello" | "issue" | "issues" | "ticket" | "tickets" => {
                (0, Family::Issues)
            }
            "process" | "processes" | "tmux" | "terminal" | "background" | "bg" => (1, Family::Process),
            "repo" | "repository" | "codebase" | "code" | "file" | "files" | "filesystem" | "fs" | "git"
            | "grep" | "ripgrep" | "glob" | "lsp" | "ast" | "symbol" | "symbols" => (1, Family::Repository),
            "fetch" | "http" | "url" | "curl" | "scrape" | "crawl" => (2, Family::Web),
            _ => return None,
        })
    });
    ranked.min_by_key(|&(rank, _)| rank).map_or(Family::Other, |(_, family)| family)
}

/// The first verb decides (`get_commit`), unless a word can only mean a change (`search_replace`).
fn operation_of(words: &NameWords) -> Operation {
    let changes_something = |word: &CompactString| {
        matches!(
            word.as_str(),
            "create"
                | "add"
                | "delete"
                | "remove"
                | "replace"
                | "write"
                | "edit"
                | "insert"
                | "upsert"
                | "update"
                | "rename"
                | "drop"
                | "truncate"
                | "modify"
                | "mutate"
                | "save"
                | "upload"
                | "apply"
                | "fix"
        )
    };
    if words.iter().any(changes_something) {
        return Operation::Mutate;
    }
    words.iter().find_map(|word| verb(word)).unwrap_or(Operation::Unknown)
}

fn verb(word: &str) -> Option<Operation> {
    Some(match word {
        "read" | "get" | "list" | "ls" | "view" | "show" | "describe" | "inspect" | "status" | "info"
        | "logs" | "output" | "snapshot" | "screenshot" | "diff" | "hover" | "cat" => Operation::Read,
        "search" | "websearch" | "find" | "grep" | "ripgrep" | "glob" | "lookup" | "references" => {
            Operation::Search
        }
        "analyze" | "analyse" | "explain" | "diagnostics" | "outline" => Operation::Analyze,
        "query" | "select" | "count" => Operation::Query,
        "fetch" | "webfetch" | "request" | "scrape" | "crawl" => Operation::Request,
        "report" | "summary" | "summarize" => Operation::Report,
        "click" | "type" | "fill" | "press" | "scroll" | "navigate" | "open" | "drag" | "submit"
        | "evaluate" | "interact" | "ask" => Operation::Interact,
        "run" | "exec" | "execute" | "start" | "stop" | "restart" | "kill" | "spawn" | "command" => {
            Operation::Command
        }
        "set" | "put" | "post" | "patch" | "move" | "send" | "push" | "commit" | "merge" | "close"
        | "comment" | "assign" | "archive" | "deploy" | "install" | "migrate" | "reset" | "clear"
        | "mark" | "toggle" | "enable" | "disable" | "cancel" | "approve" | "publish" => Operation::Mutate,
        _ => return None,
    })
}

/// Whether a custom tool's name says that it runs another agent.
pub fn is_subagent_tool(name: &str) -> bool {
    is_subagent(&words_of(name))
}

fn is_subagent(words: &NameWords) -> bool {
    let words: SmallVec<[&str; 6]> = words.iter().map(CompactString::as_str).collect();
    words.iter().any(|word| matches!(*word, "subagent" | "subagents"))
        || matches!(
            words[..],
            ["task" | "agent" | "delegate"]
                | ["sub" | "run" | "spawn" | "dispatch" | "launch" | "invoke", "agent" | "agents", ..]
                | ["spawn" | "run" | "dispatch", "pi"]
                | ["spawn" | "dispatch", "worker" | "workers"]
                | ["delegate", "task" | "tasks" | "to", ..]
                | ["sessions", "spawn"]
        )
}

/// Whether a tool, by its name in lower case, waits for a person.
pub(super) fn asks_the_user(name: &str) -> bool {
    let words = words_of(name);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let asks = |whom: &str| {
        name.match_indices("ask")
            .any(|(at, ask)| name[at + ask.len()..].trim_start_matches('_').starts_with(whom))
    };
    // A server's `ask_question` is answered by that server.
    let is_a_servers = has(&["mcp", "deepwiki"]);
    let reviews_a_plan = has(&["plan"]) && has(&["submit", "review", "approve", "approval", "exit"]);
    matches!(name, "ask" | "question" | "questionnaire" | "exitplanmode")
        || asks("user")
        || (!is_a_servers && (asks("question") || reviews_a_plan))
}

/// Whether an input holds a question with options to choose from, which only a person is given. A tool that
/// creates or sends such a question, as for a poll, doesn't wait for the answer.
pub(super) fn offers_a_choice(name: &str, input: &Value<'_>) -> bool {
    let has_options = |question: &Value<'_>| {
        let Value::Object(entries) = question else { return false };
        entries.iter().any(|(key, list)| {
            ["options", "Options", "choices", "Choices"].iter().any(|ending| key.ends_with(ending))
                && matches!(list, Value::List(options) if !options.is_empty())
        })
    };
    let is_in_a_list =
        matches!(input.field("questions"), Some(Value::List(list)) if list.iter().any(has_options));
    if !is_in_a_list && !has_options(input) {
        return false;
    }
    let words = words_of(name.rsplit("__").next().unwrap_or(name));
    let asks = words.iter().any(|word| word.starts_with("ask"));
    let is_for_a_person = words.iter().any(|word| matches!(word.as_str(), "user" | "human"));
    let is_a_question = |key| match input.field(key) {
        Some(Value::Text(text)) => is_for_a_person || text.trim_end().ends_with(['?', '？']),
        _ => false,
    };
    let has_question = is_in_a_list
        || input.field("question").is_some()
        || ["prompt", "message", "title"].into_iter().any(is_a_question);
    asks || (has_question && operation_of(&words) != Operation::Mutate)
}
