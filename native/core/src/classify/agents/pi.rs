//! The words of Pi, which are also those of Core v1.

use super::Pattern::{FirstLine, LastLineIs, LastLineStarts};
use super::{Agent, ToolKind};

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
    ],
    command_keys: &["command"],
    path_keys: &["path"],
    empty_results: &[
        "(no output)",
        "(empty directory)",
        "No matches found",
        "No files found matching pattern",
    ],
    timed_out: &[LastLineStarts("Command timed out after ")],
    aborted: &[
        LastLineIs("Command aborted"),
        LastLineIs("Operation aborted"),
        LastLineIs("This operation was aborted"),
    ],
    unknown_tool: &[FirstLine("Tool ", " not found")],
    exit_status,
    saved_output_prefix: "pi-bash-",
};

/// Pi puts a command's status on the last line.
fn exit_status(text: &str) -> Option<(i32, &str)> {
    let (output, status) = text.rsplit_once('\n').unwrap_or(("", text));
    Some((status.strip_prefix("Command exited with code ")?.parse().ok()?, output))
}
