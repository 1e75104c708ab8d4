//! The names that eval harnesses and agent frameworks commonly give their shell and file tools.

use super::ToolKind::{Edit, List, McpProxy, PowerShell, Read, Search, Shell, Write};
use super::{Agent, CORE_V1};

/// The tools of lab's recorder. Names are looked up in snake case.
#[rustfmt::skip]
pub static HARNESS: Agent = Agent {
    tools: &[
        ("bash", Shell), ("sh", Shell), ("shell", Shell), ("exec", Shell), ("exec_command", Shell),
        ("execute_bash", Shell), ("execute_command", Shell), ("local_shell", Shell), ("run_bash", Shell),
        ("run_command", Shell), ("run_shell", Shell), ("run_shell_command", Shell), ("run_terminal_cmd", Shell),
        ("run_terminal_command", Shell), ("shell_command", Shell),
        ("powershell", PowerShell), ("power_shell", PowerShell),
        ("read", Read), ("read_file", Read), ("read_text_file", Read), ("file_read", Read), ("view_file", Read),
        ("ls", List), ("list_dir", List), ("list_directory", List), ("list_files", List),
        ("grep", Search), ("find", Search), ("glob", Search), ("find_files", Search), ("grep_search", Search),
        ("search_files", Search),
        ("edit", Edit), ("edit_file", Edit), ("multi_edit", Edit), ("apply_patch", Edit), ("replace_in_file", Edit),
        ("search_replace", Edit), ("str_replace", Edit),
        ("write", Write), ("write_file", Write), ("write_to_file", Write), ("create_file", Write), ("file_write", Write),
        ("mcp", McpProxy),
    ],
    command_keys: &["command", "cmd", "script"],
    path_keys: &["path", "file_path", "filePath", "file", "filename", "target_file"],
    directory_keys: &["workdir", "cwd"],
    describes_files: true,
    ..CORE_V1
};
