//! The words of Codex.

use super::Pattern::{FirstLineHas, LastLineStarts, ScriptError};
use super::{Agent, CORE_V1, ToolKind};
use crate::model::vocabulary::{Failure, Source};

/// Codex. Its reader takes the header off each output, and gives a shell call's input one form, whichever
/// of Codex's shell tools it went to.
pub static CODEX: Agent = Agent {
    id: "codex",
    name: "Codex",
    source: Source::CodexSession,
    to_compact: ("set model_auto_compact_token_limit to TOKENS", 0),
    to_keep_the_cache: None,
    tools: &[
        ("exec_command", ToolKind::Shell),
        ("shell_command", ToolKind::Shell),
        ("shell", ToolKind::Shell),
        ("local_shell", ToolKind::Shell),
        ("write_stdin", ToolKind::Poll),
        ("wait", ToolKind::Poll),
        ("exec", ToolKind::Script),
        ("apply_patch", ToolKind::Edit),
        ("view_image", ToolKind::Read),
        ("web_search", ToolKind::WebSearch),
        ("spawn_agent", ToolKind::Subagent),
        ("wait_agent", ToolKind::Subagent),
        ("send_input", ToolKind::Subagent),
        ("send_message", ToolKind::Subagent),
        ("followup_task", ToolKind::Subagent),
        ("close_agent", ToolKind::Subagent),
        ("request_user_input", ToolKind::Question),
        ("update_plan", ToolKind::Bookkeeping),
        ("tool_search", ToolKind::Bookkeeping),
        ("list_agents", ToolKind::Bookkeeping),
        ("list_mcp_resources", ToolKind::Bookkeeping),
    ],
    directory_keys: &["workdir"],
    timeout_unit_ms: 1,
    empty_results: &[],
    failures: &[
        (FirstLineHas(TIMED_OUT, ""), Failure::Timeout),
        (FirstLineHas("aborted by user", ""), Failure::Aborted),
        (LastLineStarts("aborted by user"), Failure::Aborted),
        (FirstLineHas("exec", "rejected by user"), Failure::Aborted),
        (FirstLineHas("patch rejected by user", ""), Failure::Aborted),
        (FirstLineHas(BAD_PATCH, "Failed to find "), Failure::TextNotFound),
        (FirstLineHas(BAD_PATCH, "Failed to read "), Failure::PathMissing),
        (FirstLineHas(BAD_PATCH, "invalid "), Failure::InvalidInput),
        (FirstLineHas(BAD_PATCH, ""), Failure::Other),
        (ScriptError("timed out after ", ""), Failure::Timeout),
        (FirstLineHas("Failed to write file", ""), Failure::Other),
        (FirstLineHas("execution error", ""), Failure::Other),
        (FirstLineHas("failed to parse function arguments", ""), Failure::InvalidInput),
        (FirstLineHas("unsupported ", "call: "), Failure::InvalidInput),
        (FirstLineHas("write_stdin failed", ""), Failure::Other),
        (FirstLineHas("exec_command failed", "No such file or directory"), Failure::PathMissing),
        (FirstLineHas("exec_command failed", "Rejected"), Failure::Refused),
        (FirstLineHas("exec_command failed", "Denied"), Failure::Refused),
        (FirstLineHas("patch rejected", ""), Failure::Refused),
    ],
    command_timed_out: &[FirstLineHas(TIMED_OUT, "")],
    unknown_tool: &[FirstLineHas("unsupported ", "call: ")],
    truncated: &[],
    has_known_errors: true,
    describes_files: true,
    exit_status: |_| None,
    ..CORE_V1
};

const TIMED_OUT: &str = "command timed out after ";
const BAD_PATCH: &str = "apply_patch verification failed";
