//! The words of Pi, and the part of them that Core v1 knows.

use super::Pattern::{FirstLine, FirstLineHas, LastLineIs, LastLineStarts, ScriptError};
use super::{Agent, ToolKind};
use crate::model::vocabulary::{Failure, Source};

/// Pi, with the tools that its popular extensions and OpenClaw add.
pub static PI: Agent = Agent {
    tools: &[
        ("bash", ToolKind::Shell),
        ("read", ToolKind::Read),
        ("edit", ToolKind::Edit),
        ("write", ToolKind::Write),
        ("ls", ToolKind::List),
        ("grep", ToolKind::Search),
        ("find", ToolKind::Search),
        ("powershell", ToolKind::PowerShell),
        ("exec", ToolKind::Shell),
        ("exec_command", ToolKind::Shell),
        ("mcp", ToolKind::McpProxy),
    ],
    command_keys: &["command", "cmd"],
    path_keys: &["path", "file_path"],
    directory_keys: &["workdir"],
    always_gives_status: true,
    has_known_errors: true,
    describes_files: true,
    ..CORE_V1
};

/// The package root learns no new tool names, so that its traces never change.
pub static CORE_V1: Agent = Agent {
    id: "pi",
    name: "Pi",
    source: Source::PiSession,
    instruction_file: "AGENTS.md",
    to_compact: ("run /tooltime apply", 0),
    to_keep_the_cache: Some("set PI_CACHE_RETENTION=long"),
    tools: &[
        ("bash", ToolKind::Shell),
        ("read", ToolKind::Read),
        ("edit", ToolKind::Edit),
        ("write", ToolKind::Write),
        ("ls", ToolKind::List),
        ("grep", ToolKind::Search),
        ("find", ToolKind::Search),
        ("powershell", ToolKind::OpaqueShell),
    ],
    command_keys: &["command"],
    path_keys: &["path"],
    directory_keys: &[],
    timeout_unit_ms: 1_000,
    empty_results: &[
        "(no output)",
        "(empty directory)",
        "No matches found",
        "No files found matching pattern",
    ],
    failures: &[
        (LastLineStarts("Command timed out after "), Failure::Timeout),
        (LastLineIs("Command aborted"), Failure::Aborted),
        (LastLineIs("Operation aborted"), Failure::Aborted),
        (LastLineIs("This operation was aborted"), Failure::Aborted),
        (LastLineIs("Command terminated without an exit code"), Failure::Exit),
        (LastLineStarts("Script timed out"), Failure::Timeout),
        (ScriptError("Script timed out", ""), Failure::Timeout),
        (FirstLineHas("MCP ", "timed out"), Failure::Timeout),
        (FirstLineHas("Failed to call tool", "timed out"), Failure::Timeout),
        (FirstLineHas("Could not find the exact text", ""), Failure::TextNotFound),
        (FirstLineHas("Could not find edits[", ""), Failure::TextNotFound),
        (FirstLineHas("Found ", " occurrences of "), Failure::TextNotUnique),
        (FirstLineHas("No changes made to ", ""), Failure::NoChange),
        (FirstLineHas("Validation failed for tool ", ""), Failure::InvalidInput),
        (FirstLineHas("Edit tool input is invalid", ""), Failure::InvalidInput),
        (FirstLineHas("edits[", " overlap in "), Failure::InvalidInput),
        (FirstLineHas("", "oldText must not be empty"), Failure::InvalidInput),
        (FirstLineHas("Invalid timeout: ", ""), Failure::InvalidInput),
        (FirstLineHas("Offset ", " is beyond end of file"), Failure::Other),
        (FirstLine("Tool ", " not found"), Failure::InvalidInput),
        (FirstLineHas("Tool ", " is not available as a direct tool call"), Failure::InvalidInput),
        (FirstLineHas("Skipped due to ", ""), Failure::Other),
        (FirstLineHas("No result provided", ""), Failure::Other),
        (FirstLineHas("Tool call ", " was not executed: "), Failure::Other),
        (FirstLineHas("ENOENT: ", ""), Failure::PathMissing),
        (FirstLineHas("Could not edit file: ", "ENOENT"), Failure::PathMissing),
        (FirstLineHas("Could not edit file: ", ""), Failure::Other),
        (FirstLineHas("Replacement range is outside", ""), Failure::Other),
        (FirstLineHas("Cannot preserve unchanged lines", ""), Failure::Other),
        (FirstLineHas("File not found: ", ""), Failure::PathMissing),
        (FirstLineHas("Path not found: ", ""), Failure::PathMissing),
        (FirstLineHas("Working directory does not exist: ", ""), Failure::PathMissing),
        (FirstLineHas("Tool execution was blocked", ""), Failure::Refused),
        (FirstLineHas("Blocked", ""), Failure::Refused),
        (FirstLineHas("BLOCKED", ""), Failure::Refused),
        (FirstLineHas("Denied", ""), Failure::Refused),
    ],
    command_timed_out: &[LastLineStarts("Command timed out after ")],
    moved_to_background: &[],
    unknown_tool: &[FirstLine("Tool ", " not found")],
    truncated: &[LastLineStarts("[Showing lines ")],
    always_gives_status: false,
    has_known_errors: false,
    describes_files: false,
    exit_status,
    saved_output_prefix: "pi-bash-",
};

/// Pi puts a command's status on a line after its output. An extension may add a note after that.
fn exit_status(text: &str) -> Option<(i32, &str)> {
    let (output, rest) = text.rsplit_once("Command exited with code ")?;
    let output = if output.is_empty() { output } else { output.strip_suffix('\n')? };
    Some((rest.lines().next()?.parse().ok()?, output))
}
