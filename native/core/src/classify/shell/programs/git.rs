//! git's subcommands, many of which have both a listing and a writing form.

use super::arguments::{Argument, Arguments, Words, has_flag, subcommands, words};
use super::search::git_grep;
use crate::classify::shell::effect::Effect;
use crate::classify::shell::state::Shell;
use crate::model::Program;

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    if name != "git" {
        return None;
    }
    let mut directory = None;
    let takes_value = words!["-C" "-c" "--git-dir" "--work-tree" "--namespace"];
    let command = Arguments::whole(args, takes_value).after_flags(|flag, value| {
        if flag == "-C" {
            directory = Some(value);
        }
    });
    Some(match command {
        [] => Effect::read(Program::Git),
        ["grep", args @ ..] => shell.within(directory, |shell| git_grep(args, shell)),
        [subcommand, args @ ..] => Effect::read_if(only_looks(subcommand, args), program(subcommand)),
    })
}

fn only_looks(subcommand: &str, args: &[&str]) -> bool {
    let action = || subcommands(args, words![]).0;
    match subcommand {
        _ if args == ["--help"] || args == ["-h"] => true,
        "log" | "diff" | "show" | "whatchanged" | "range-diff" | "diff-tree" => {
            !has_flag(args, words!["--output"])
        }
        "branch" => lists_refs(
            args,
            words!["-d" "-D" "--delete" "-m" "-M" "--move" "-c" "-C" "--copy" "-u" "-f"
                "--set-upstream-to" "--unset-upstream" "--edit-description"],
        ),
        "tag" => lists_refs(args, words!["-d" "--delete" "-a" "--annotate" "-s" "-m" "-F" "-f"]),
        "config" => reads_config(args),
        "stash" => matches!(args, ["list" | "show", ..]),
        "remote" => matches!(action(), "" | "show" | "get-url"),
        "worktree" | "sparse-checkout" => action() == "list",
        "submodule" => matches!(action(), "" | "status" | "summary"),
        "notes" => matches!(action(), "" | "list" | "show"),
        "reflog" => !matches!(action(), "expire" | "delete" | "drop"),
        "bisect" => matches!(action(), "log" | "visualize"),
        "lfs" => matches!(action(), "ls-files" | "status" | "env" | "version"),
        "symbolic-ref" => {
            subcommands(args, words![]).1.is_empty() && !has_flag(args, words!["-d" "--delete"])
        }
        "hash-object" => !has_flag(args, words!["-w"]),
        "fsck" => !has_flag(args, words!["--lost-found"]),
        "format-patch" => has_flag(args, words!["--stdout"]),
        "apply" => {
            has_flag(args, words!["--check" "--stat" "--numstat"]) && !has_flag(args, words!["--apply"])
        }
        "clean" | "add" | "rm" | "mv" | "push" => {
            Arguments::clustered(args, words!["-e" "-o"]).has_flag(words!["-n" "--dry-run"])
        }
        _ => {
            words![subcommand in "status" "blame" "annotate" "shortlog" "describe" "rev-parse" "rev-list"
                "ls-files" "ls-tree" "ls-remote" "cat-file" "merge-base" "name-rev" "show-ref"
                "show-branch" "for-each-ref" "cherry" "diff-files" "diff-index" "check-ignore"
                "check-attr" "count-objects" "verify-commit" "verify-tag" "var" "version" "help"]
        }
    }
}

/// `branch` and `tag` create their operand, unless a flag makes it a pattern.
fn lists_refs(args: &[&str], writes: Words) -> bool {
    let (mut has_operand, mut lists) = (false, false);
    for argument in Arguments::clustered(args, words!["--sort" "--format"]) {
        match argument {
            Argument::Flag(flag, _) if writes(flag) => return false,
            Argument::Flag(flag, _) => {
                lists |= words![flag in "-l" "--list" "-n" "--contains" "--no-contains" "--merged"
                    "--no-merged" "--points-at"];
            }
            Argument::Operand(_) | Argument::Separator => has_operand = true,
        }
    }
    lists || !has_operand
}

fn reads_config(args: &[&str]) -> bool {
    if has_flag(
        args,
        words!["--unset" "--unset-all" "--add" "--replace-all" "--remove-section" "--rename-section" "-e"
            "--edit"],
    ) {
        return false;
    }
    has_flag(args, words!["--get" "--get-all" "--get-regexp" "-l" "--list"])
        || match subcommands(args, words!["-f" "--file" "--type" "--default"]) {
            ("get" | "list", _) => true,
            (key, value) => key != "edit" && value.is_empty() && args.last() != Some(&""),
        }
}

fn program(subcommand: &str) -> Program {
    match subcommand {
        "status" => Program::GitStatus,
        "diff" => Program::GitDiff,
        "log" => Program::GitLog,
        "show" => Program::GitShow,
        "add" => Program::GitAdd,
        "commit" => Program::GitCommit,
        "checkout" | "switch" => Program::GitCheckout,
        "stash" => Program::GitStash,
        "merge" => Program::GitMerge,
        "rebase" => Program::GitRebase,
        "push" => Program::GitPush,
        "pull" => Program::GitPull,
        "fetch" => Program::GitFetch,
        "clone" => Program::GitClone,
        _ => Program::Git,
    }
}
