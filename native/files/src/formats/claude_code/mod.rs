//! Replays a Claude Code log through the engine.

mod call;
mod conversation;
mod interlude;
mod prompt;
mod response;
mod row;
mod run;
mod totals;

use std::path::PathBuf;

use conversation::Conversation;
use row::Row;
use tooltime_core::classify::agents::CLAUDE_CODE;
use tooltime_core::json;

use super::draft::moment;
use super::{Line, LogFormat, LogReader, LogStart, Replayed};
use crate::config::Environment;

pub static FORMAT: LogFormat = LogFormat {
    agent: &CLAUDE_CODE,
    folders,
    own_types: &["user", "assistant"],
    recognizes,
    start_in,
    reader: |options| {
        Box::new(Replay {
            conversations: [(); 2].map(|()| Conversation::new(options)),
            is_in_subagent: false,
        })
    },
};

/// A folder for each project is in it, named after the project's path.
fn folders(environment: &Environment, _: &mut Vec<String>) -> Vec<PathBuf> {
    Vec::from_iter(environment.agent_home("CLAUDE_CONFIG_DIR", ".claude").map(|home| home.join("projects")))
}

fn recognizes(line: &str) -> bool {
    json::parse::<Row>(line).is_some_and(|row| match row.kind.text() {
        Some("user" | "assistant") => !row.session_id.is_absent() && !row.uuid.is_absent(),
        // A session that was closed before its first prompt leaves a file with only such rows.
        Some("file-history-snapshot") => true,
        Some("summary") => !row.leaf_uuid.is_absent(),
        _ => false,
    })
}

fn start_in(line: &str) -> LogStart {
    let Some(row) = json::parse::<Row>(line).filter(Row::is_message) else { return LogStart::default() };
    LogStart { cwd: row.cwd.text().map(str::to_owned), message_at: moment(&row.timestamp) }
}

/// The reader of one Claude Code log. A subagent has a log of its own, which a pipe can hold beside its parent's.
struct Replay<'a> {
    /// That of the main agents, and that of their subagents.
    conversations: [Conversation<'a>; 2],
    /// The last row that said so was a subagent's.
    is_in_subagent: bool,
}

impl LogReader for Replay<'_> {
    fn add_line(&mut self, line: &str) -> Line {
        let Some(row) = json::parse::<Row>(line) else { return Line::Damaged };
        let Some(kind) = row.kind.text() else { return Line::Damaged };
        if FORMAT.is_foreign(kind) {
            return Line::Foreign;
        }
        match row.is_sidechain.boolean().or(row.is_message().then_some(false)) {
            // The oldest versions mix their subagents' rows into the parent's log, with nothing to tell them apart.
            Some(true) if row.agent_id.is_absent() && self.conversations[0].has_begun() => return Line::Read,
            is_sidechain => self.is_in_subagent = is_sidechain.unwrap_or(self.is_in_subagent),
        }
        match moment(&row.timestamp) {
            _ if kind == "cost-state" => self.conversations[0].totals.add_row(&row),
            Some(at) => self.conversations[usize::from(self.is_in_subagent)].add_row(&row, at),
            None if row.is_message() => return Line::Damaged,
            None => {}
        }
        Line::Read
    }

    fn add_damage(&mut self) {
        self.conversations[usize::from(self.is_in_subagent)].add_damage();
    }

    fn take_surplus(&mut self) -> Vec<Replayed> {
        self.conversations.iter_mut().flat_map(Conversation::take_surplus).collect()
    }

    fn finish(self: Box<Self>) -> Vec<Replayed> {
        self.conversations.into_iter().flat_map(Conversation::finish).collect()
    }
}
