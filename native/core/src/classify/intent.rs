//! Finds the one source that a prompt explicitly asks for.

use crate::json::utf16::split_at_utf16;
use crate::model::vocabulary::Intent;

pub const MAX_PROMPT_CHARS: usize = 32_768;

/// How many words may part "look" from "online": "look the error message up online".
const MAX_WORDS_AFTER_VERB: usize = 8;

/// The source asked for; none if the prompt names none, or several.
pub fn infer_intent(prompt: &str) -> Option<Intent> {
    let prompt = split_at_utf16(prompt, MAX_PROMPT_CHARS).0.to_ascii_lowercase();
    let mut intents = mentions(&prompt).into_iter();
    let first = intents.next()?;
    intents.all(|intent| intent == first).then_some(first)
}

fn mentions(prompt: &str) -> Vec<Intent> {
    let mut found = Vec::new();
    let mut previous = "";
    let mut words_since_verb = usize::MAX;
    for token in prompt.split_ascii_whitespace() {
        // The words inside a URL (`…/acme/repo`) ask for nothing.
        if token.contains("://") {
            let is_web = token.contains("http://") || token.contains("https://");
            found.extend(is_web.then_some(Intent::Web));
            continue;
        }
        for word in token.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()) {
            let is_asked_to_look = words_since_verb < MAX_WORDS_AFTER_VERB;
            found.extend(match (previous, word) {
                (_, "database" | "db" | "postgres" | "supabase") => Some(Intent::Database),
                (_, "repo" | "repository" | "codebase") | ("source", "code") => Some(Intent::Repository),
                ("official" | "online", "docs" | "documentation") | ("web", "search") => Some(Intent::Web),
                (_, "online" | "internet") if is_asked_to_look => Some(Intent::Web),
                ("the", "web") if is_asked_to_look && ends_the_phrase(prompt, word) => Some(Intent::Web),
                _ => None,
            });
            words_since_verb = if is_looking_verb(word) { 0 } else { words_since_verb.saturating_add(1) };
            previous = word;
        }
    }
    found
}

fn is_looking_verb(word: &str) -> bool {
    matches!(
        word,
        "look"
            | "looking"
            | "lookup"
            | "search"
            | "searching"
            | "check"
            | "find"
            | "research"
            | "browse"
            | "google"
            | "read"
            | "verify"
            | "go"
            | "use"
    )
}

/// Tells "search the web for it" from "search the web app". `word` is a slice of `prompt`.
fn ends_the_phrase(prompt: &str, word: &str) -> bool {
    let after = &prompt[word.as_ptr().addr() - prompt.as_ptr().addr() + word.len()..];
    let next = after.trim_start_matches(' ').split(|c: char| !c.is_alphanumeric()).next().unwrap_or("");
    !after.starts_with(['-', '/'])
        && matches!(next, "" | "for" | "to" | "and" | "about" | "if" | "first" | "how" | "what" | "please")
}

/// As [`infer_intent`], but from the prompt's words alone: a URL is often just a reference.
pub fn infer_worded_intent(prompt: &str) -> Option<Intent> {
    let prompt = split_at_utf16(prompt, MAX_PROMPT_CHARS).0;
    let words = prompt.split_whitespace().filter(|word| !word.contains("://") && !word.contains("www."));
    infer_intent(&words.collect::<Vec<_>>().join(" "))
}
