//! Tells the prompts from the many other things that Claude Code writes as the user.

use tooltime_core::model::time::Moment;

use super::row::Row;

/// What a user row that holds no result is.
pub enum UserRow {
    Prompt(Prompt),
    /// Text that Claude Code added by itself. It starts a task only if it woke the model.
    Note,
    /// A slash command has been dealt with, and the model will not be asked.
    LocalOutput,
    Interruption,
    /// A compaction's summary of this length.
    Summary(u64),
    /// A command that the user ran.
    Context,
}

/// What the next response may be the answer to.
pub struct Prompt {
    pub at: Moment,
    pub words: String,
    pub is_typed: bool,
}

impl UserRow {
    pub fn of(row: &Row<'_>, at: Moment) -> Self {
        let text = row.message.content.text();
        let text = text.trim_start();
        let starts = |start| text.starts_with(start);
        if row.is_compact_summary.boolean() == Some(true) {
            Self::Summary(text.len() as u64)
        } else if starts("<local-command-caveat") || starts("<bash-") {
            Self::Context
        } else if starts("<local-command-") {
            Self::LocalOutput
        } else if starts("[Request interrupted") {
            Self::Interruption
        } else if row.is_meta.boolean() == Some(true) {
            Self::Note
        } else if starts("<task-notification>") {
            Self::Prompt(Prompt { at, words: inside(text, "summary").to_owned(), is_typed: false })
        } else if starts("<command-") {
            let words = [inside(text, "command-name"), inside(text, "command-args")].join(" ");
            Self::Prompt(Prompt { at, words, is_typed: true })
        } else {
            Self::Prompt(Prompt { at, words: text.to_owned(), is_typed: true })
        }
    }
}

fn inside<'a>(text: &'a str, tag: &str) -> &'a str {
    let after = text.split_once(&format!("<{tag}>")).map_or("", |(_, after)| after);
    after.split_once(&format!("</{tag}>")).map_or(after, |(inside, _)| inside)
}
