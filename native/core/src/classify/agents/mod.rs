//! Each agent's own words, in one table an agent: its tool names, input keys and result texts.
//! Nothing outside this folder knows any of them.

mod claude_code;
mod codex;
mod harness;
mod pi;

pub use claude_code::CLAUDE_CODE;
pub use codex::CODEX;
pub use harness::HARNESS;
pub use pi::{CORE_V1, PI};

use crate::model::time::Ms;
use crate::model::vocabulary::{Failure, Source};

/// Every agent whose logs can be read.
pub static AGENTS: &[&Agent] = &[&PI, &CLAUDE_CODE, &CODEX];

/// What a tool that the agent is known to have is for. Any other tool is judged by the words of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Shell,
    PowerShell,
    /// A shell whose commands are not looked into.
    OpaqueShell,
    Read,
    List,
    Search,
    Edit,
    Write,
    /// One tool that stands for every MCP tool, and names the real one in its input.
    McpProxy,
    WebSearch,
    WebFetch,
    /// It starts another agent, talks to one, or waits for one.
    Subagent,
    /// It waits for the user's answer.
    Question,
    /// It waits for a command that an earlier call left running, or stops one.
    Poll,
    /// It runs code that calls the other tools.
    Script,
    /// It keeps a to-do list or looks up tools, and changes no file.
    Bookkeeping,
}

impl ToolKind {
    pub fn is_shell(self) -> bool {
        matches!(self, Self::Shell | Self::PowerShell | Self::OpaqueShell)
    }

    pub fn changes_a_file(self) -> bool {
        matches!(self, Self::Edit | Self::Write)
    }

    /// Whether such a tool takes no time to speak of, whatever it is given.
    pub fn is_instant(self) -> bool {
        matches!(self, Self::Read | Self::List | Self::Edit | Self::Write)
    }
}

/// The words of one agent.
#[derive(Debug)]
pub struct Agent {
    /// Its name on the command line and in a table, and its name in a sentence.
    pub id: &'static str,
    pub name: &'static str,
    /// What a trace that was replayed from its log says of that.
    pub source: Source,
    /// The file in which a project gives it instructions.
    pub instruction_file: &'static str,
    /// How its user has it compact at `TOKENS`, and the least that it takes there.
    pub to_compact: (&'static str, u64),
    /// How its user has the cache kept for an hour, if they can.
    pub to_keep_the_cache: Option<&'static str>,
    /// Its own tools, in lower case.
    pub tools: &'static [(&'static str, ToolKind)],
    /// The input keys that may hold a shell command, and a file's path.
    pub command_keys: &'static [&'static str],
    pub path_keys: &'static [&'static str],
    /// The input keys that names the folder in which a command runs.
    pub directory_keys: &'static [&'static str],
    /// The length of one unit of a shell call's `timeout`.
    pub timeout_unit_ms: Ms,
    /// The whole results by which its tools say that they have nothing to show.
    pub empty_results: &'static [&'static str],
    /// What the text of a failed call says of its cause. The first that matches holds.
    pub failures: &'static [(Pattern, Failure)],
    /// Of the timeouts, those of the shell tool itself.
    pub command_timed_out: &'static [Pattern],
    /// How it says, with no error, that a command has passed its time limit and runs on.
    pub moved_to_background: &'static [Pattern],
    /// How it answers a call to a tool that it doesn't have.
    pub unknown_tool: &'static [Pattern],
    /// How a read says that it stopped short of what was asked for.
    pub truncated: &'static [Pattern],
    /// Whether a command that ran always fails with a status, so that a failure without one was refused.
    pub always_gives_status: bool,
    /// Whether `failures` has all that its file tools say, so that an edit which fails in other words was refused.
    pub has_known_errors: bool,
    /// Whether the kind of a file and the sketch of an edit are worked out. Core v1's detectors need neither.
    pub describes_files: bool,
    /// Splits a failed command's text into its exit code and its output.
    pub exit_status: fn(&str) -> Option<(i32, &str)>,
    /// What stands before the random part of the name of a file that holds a long output.
    pub saved_output_prefix: &'static str,
}

impl Agent {
    /// The agent of a trace. One that was recorded live counts as Pi's.
    pub fn of(source: Option<Source>) -> &'static Self {
        AGENTS.iter().find(|agent| Some(agent.source) == source).unwrap_or(&&PI)
    }

    pub fn kind_of(&self, tool_name: &str) -> Option<ToolKind> {
        self.tools.iter().find(|(name, _)| *name == tool_name).map(|&(_, kind)| kind)
    }
}

/// A test on the text of a result. A command's output can quote any message, so the place matters.
#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    /// The first line starts with the one text and ends with the other.
    FirstLine(&'static str, &'static str),
    /// The first line starts with the one text and holds the other.
    FirstLineHas(&'static str, &'static str),
    SecondLineStarts(&'static str),
    LastLineIs(&'static str),
    LastLineStarts(&'static str),
    /// A script has failed, and the first line of its error holds both texts. What it printed comes before that.
    ScriptError(&'static str, &'static str),
}

impl Pattern {
    pub fn matches(self, text: &str) -> bool {
        let last_line = || text.rsplit('\n').next().unwrap_or(text);
        match self {
            Self::FirstLine(start, end) => text
                .strip_prefix(start)
                .and_then(|rest| rest.lines().next())
                .is_some_and(|line| line.ends_with(end)),
            Self::FirstLineHas(start, part) => {
                text.strip_prefix(start).is_some_and(|rest| rest.lines().next().unwrap_or("").contains(part))
            }
            Self::SecondLineStarts(start) => text.lines().nth(1).is_some_and(|line| line.starts_with(start)),
            Self::LastLineIs(line) => last_line() == line,
            Self::LastLineStarts(start) => last_line().starts_with(start),
            Self::ScriptError(one, other) => script_error(text)
                .and_then(|error| error.lines().next())
                .is_some_and(|line| line.contains(one) && line.contains(other)),
        }
    }
}

/// The error that ended a script. Pi and Codex give it in the same form.
pub fn script_error(text: &str) -> Option<&str> {
    Some(text.strip_prefix("Script failed")?.rsplit_once("Script error:")?.1.trim_start())
}
