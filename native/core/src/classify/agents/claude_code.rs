//! The words of Claude Code.

use super::Pattern::{FirstLineHas, LastLineStarts, SecondLineStarts};
use super::{Agent, CORE_V1, ToolKind};
use crate::model::vocabulary::{Failure, Source};

/// Claude Code, from 1.0 on. Most of its own errors stand inside a `<tool_use_error>` tag, but not in every
/// version, so their patterns look anywhere in the first line. A command's output never begins there.
pub static CLAUDE_CODE: Agent = Agent {
    id: "claude-code",
    name: "Claude Code",
    source: Source::ClaudeCodeSession,
    instruction_file: "CLAUDE.md",
    to_compact: ("set autoCompactWindow to TOKENS", 100_000),
    to_keep_the_cache: Some("set ENABLE_PROMPT_CACHING_1H=1"),
    tools: &[
        ("bash", ToolKind::Shell),
        ("read", ToolKind::Read),
        ("edit", ToolKind::Edit),
        ("write", ToolKind::Write),
        ("grep", ToolKind::Search),
        ("glob", ToolKind::Search),
        ("ls", ToolKind::List),
        ("multiedit", ToolKind::Edit),
        ("notebookedit", ToolKind::Edit),
        ("monitor", ToolKind::Shell),
        ("powershell", ToolKind::PowerShell),
        ("taskoutput", ToolKind::Poll),
        ("taskstop", ToolKind::Poll),
        ("bashoutput", ToolKind::Poll),
        ("killshell", ToolKind::Poll),
        ("websearch", ToolKind::WebSearch),
        ("webfetch", ToolKind::WebFetch),
        ("agent", ToolKind::Subagent),
        ("task", ToolKind::Subagent),
        ("workflow", ToolKind::Subagent),
        ("askuserquestion", ToolKind::Question),
        ("enterplanmode", ToolKind::Question),
        ("exitplanmode", ToolKind::Question),
        ("todowrite", ToolKind::Bookkeeping),
        ("taskcreate", ToolKind::Bookkeeping),
        ("taskupdate", ToolKind::Bookkeeping),
        ("tasklist", ToolKind::Bookkeeping),
        ("taskget", ToolKind::Bookkeeping),
        ("toolsearch", ToolKind::Bookkeeping),
    ],
    path_keys: &["file_path", "path", "notebook_path"],
    // The folder is a field of the log's row, and the reader puts it into the input.
    directory_keys: &["workdir"],
    timeout_unit_ms: 1,
    empty_results: &["(Bash completed with no output)", "No matches found", "No files found"],
    failures: &[
        (SecondLineStarts(TIMED_OUT), Failure::Timeout),
        (FirstLineHas(TIMED_OUT, ""), Failure::Timeout),
        (SecondLineStarts("[Request interrupted"), Failure::Aborted),
        (FirstLineHas("[Request interrupted", ""), Failure::Aborted),
        (FirstLineHas("Interrupted by user", ""), Failure::Aborted),
        // The user's no is an interruption, and says nothing of their hooks and guards.
        (FirstLineHas("The user doesn't want to", ""), Failure::Aborted),
        (FirstLineHas("Permission ", ""), Failure::Refused),
        (FirstLineHas("Claude requested permissions", ""), Failure::Refused),
        (FirstLineHas("PreToolUse:", ""), Failure::Refused),
        (FirstLineHas("Hook PreToolUse:", ""), Failure::Refused),
        (FirstLineHas("", " blocked by hook"), Failure::Refused),
        (FirstLineHas("<tool_use_error>Blocked", ""), Failure::Refused),
        (FirstLineHas("<tool_use_error>", "denied by your permission settings"), Failure::Refused),
        (FirstLineHas("", "String to replace not found"), Failure::TextNotFound),
        (FirstLineHas("", " matches of the string to replace"), Failure::TextNotUnique),
        (FirstLineHas("", "No changes to make"), Failure::NoChange),
        (FirstLineHas("", "File has not been read yet"), Failure::FileNotRead),
        (FirstLineHas("", "File has been modified since read"), Failure::FileChanged),
        (FirstLineHas("", "File has been unexpectedly modified"), Failure::FileChanged),
        (FirstLineHas("", "InputValidationError"), Failure::InvalidInput),
        (FirstLineHas("", NO_SUCH_TOOL), Failure::InvalidInput),
        (FirstLineHas("", "File does not exist"), Failure::PathMissing),
        (FirstLineHas("", "Path does not exist"), Failure::PathMissing),
        (FirstLineHas("", "Directory does not exist"), Failure::PathMissing),
        (FirstLineHas("", "Ripgrep search timed out"), Failure::Timeout),
        (FirstLineHas("MCP ", "timed out"), Failure::Timeout),
        (FirstLineHas("<tool_use_error>", ""), Failure::Other),
        (FirstLineHas("Error calling tool", ""), Failure::Other),
        (FirstLineHas("Tool permission ", ""), Failure::Other),
        (FirstLineHas("[Tool result missing", ""), Failure::Other),
    ],
    has_known_errors: true,
    describes_files: true,
    moved_to_background: &[LastLineStarts("Command did not complete within its ")],
    command_timed_out: &[SecondLineStarts(TIMED_OUT), FirstLineHas(TIMED_OUT, "")],
    unknown_tool: &[FirstLineHas("", NO_SUCH_TOOL)],
    truncated: &[FirstLineHas("<persisted-output>", "")],
    exit_status,
    saved_output_prefix: "tool-results/",
    ..CORE_V1
};

const TIMED_OUT: &str = "Command timed out after ";
const NO_SUCH_TOOL: &str = "No such tool available";

/// Claude Code puts a command's status on the first line.
fn exit_status(text: &str) -> Option<(i32, &str)> {
    let (status, output) = text.split_once('\n').unwrap_or((text, ""));
    Some((status.strip_prefix("Exit code ")?.parse().ok()?, output))
}
