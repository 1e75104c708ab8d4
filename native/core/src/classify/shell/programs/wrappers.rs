//! Programs that run another command.

use std::ops::Range;

use smallvec::SmallVec;

use super::arguments::{Arguments, Words, skip_flags, words, words_after};
use super::builtins::duration_ms;
use super::utilities::is_file;
use super::{as_the_team_says, rtk, run, scripts};
use crate::classify::shell::effect::{Effect, Marks, Rank};
use crate::classify::shell::state::{Input, Shell};
use crate::classify::shell::syntax::assignment;
use crate::model::Program;

const TIMEOUT_VALUES: Words = words!["-s" "--signal" "-k" "--kill-after"];

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    let takes_value: Words = match name {
        "timeout" | "gtimeout" => return Some(timeout(args, shell)),
        "rtk" => return Some(rtk::effect(args, shell)),
        "env" => return Some(env(args, shell)),
        "time" => return Some(time(args, shell)),
        "script" => return Some(record_terminal(args, shell)),
        "xargs" => return Some(xargs(args, shell)),
        "bash" | "sh" | "zsh" | "dash" | "ksh" => return Some(another_shell(args, shell)),
        "watch" => {
            return Some(
                shell
                    .run_script(&skip_flags(args, words!["-n" "--interval"]).join(" "))
                    .repeated(None)
                    .marked(Marks::WATCHES),
            );
        }
        "command" if matches!(args, ["-v" | "-V", ..]) => return Some(Effect::read(Program::Builtin)),
        "sudo" | "doas" if matches!(args, ["-e" | "--edit", ..]) => return None,
        "direnv" if args.len() > 2 && args[0] == "exec" => return Some(run(&args[2..], shell)),
        "asdf" | "rbenv" | "pyenv" if args.first() == Some(&"exec") => return Some(run(&args[1..], shell)),
        "taskset" | "flock" => return Some(run(skip_flags(args, words!["-w"]).get(1..)?, shell)),
        "doppler" | "op" | "infisical" | "dotenvx" | "devbox" if args.first() == Some(&"run") => {
            return Some(run(words_after(args, words!["--"])?, shell));
        }
        "nix" if matches!(args, ["develop" | "shell", ..]) => {
            return Some(run(words_after(args, words!["-c" "--command"])?, shell).or_named(Program::Nix));
        }
        "sudo" | "doas" => words!["-u" "--user" "-g" "--group" "-h" "-p" "-C" "-D"],
        "nice" | "ionice" => words!["-n" "-c" "--adjustment"],
        "stdbuf" => words!["-i" "-o" "-e"],
        "xvfb-run" => words!["-s" "--server-args" "-n" "--server-num" "-f"],
        "dotenv" => words!["-e" "-f" "-v"],
        "xcrun" => words!["--sdk" "--toolchain"],
        _ if words![name in "command" "builtin" "exec" "nohup" "setsid" "unbuffer" "caffeinate"
            "cross-env" "corepack" "valgrind" "chronic" "busybox"] =>
        {
            words![]
        }
        _ => return None,
    };
    Some(run(skip_flags(args, takes_value), shell))
}

/// Where `timeout` and its arguments stand among a command's words.
pub fn timeout_words(words: &[&str]) -> Range<usize> {
    let start = words.iter().take_while(|word| leads(word)).count();
    match &words[start..] {
        ["timeout" | "gtimeout", args @ ..] => match skip_flags(args, TIMEOUT_VALUES) {
            [_, command @ ..] if !command.is_empty() => start..words.len() - command.len(),
            _ => 0..0,
        },
        _ => 0..0,
    }
}

/// Whether a word may stand before a command without being its program.
#[inline]
pub fn leads(word: &str) -> bool {
    words![word in "env" "time" "nice" "nohup" "sudo" "exec"] || assignment(word).is_some()
}

/// Runs a command on file names that are found or piped in.
pub fn run_on_files(command: &[&str], shell: &mut Shell) -> Effect {
    let mut command: SmallVec<[&str; 16]> = command.into();
    if !command.iter().any(|word| word.contains("{}")) {
        command.push("{}");
    }
    shell.input = Input::Unknown;
    run(&command, shell).repeated(None).settled()
}

fn timeout(args: &[&str], shell: &mut Shell) -> Effect {
    let [limit, command @ ..] = skip_flags(args, TIMEOUT_VALUES) else { return Effect::unknown() };
    let mut effect = run(command, shell);
    if let Some(limit) = duration_ms(limit).filter(|&limit| limit > 0) {
        effect.slept_ms = effect.slept_ms.min(limit);
        shell.time_limit_ms = shell.time_limit_ms.max(Some(limit));
    }
    effect
}

fn env(args: &[&str], shell: &mut Shell) -> Effect {
    let (mut directory, mut splits_a_string) = (None, false);
    let command = Arguments::clustered(args, words!["-u" "--unset" "-C" "--chdir"]).after_flags(
        |flag, value| match flag {
            "-C" | "--chdir" => directory = Some(value),
            "-S" | "--split-string" => splits_a_string = true,
            _ => {}
        },
    );
    match command {
        _ if splits_a_string => Effect::unknown(),
        [] => Effect::read(Program::SystemInfo),
        _ => shell.within(directory, |shell| run(command, shell)),
    }
}

fn time(args: &[&str], shell: &mut Shell) -> Effect {
    let mut writes = false;
    let command = Arguments::clustered(args, words!["-f" "--format" "-o" "--output"])
        .after_flags(|flag, value| writes |= words![flag in "-o" "--output"] && is_file(value));
    run(command, shell).writing_if(writes)
}

/// util-linux has `script -c command [log]`, and BSD `script log command…`.
fn record_terminal(args: &[&str], shell: &mut Shell) -> Effect {
    let mut script = None;
    let operands = Arguments::clustered(args, words!["-c" "--command"]).after_flags(|flag, value| {
        if words![flag in "-c" "--command"] {
            script = Some(value);
        }
    });
    let effect = match (script, operands) {
        (Some(script), _) | (None, &[_, "-c", script]) => shell.run_script(script),
        (None, [_, command @ ..]) if !command.is_empty() => run(command, shell),
        (None, _) => Effect::unknown(),
    };
    effect.writing_if(operands.first().is_none_or(|log| is_file(log)))
}

fn xargs(args: &[&str], shell: &mut Shell) -> Effect {
    let takes_value = words!["-I" "-n" "-P" "-L" "-d" "-a" "-s" "-E" "-J" "--max-args" "--max-procs"
        "--delimiter" "--arg-file"];
    match skip_flags(args, takes_value) {
        [] => Effect::new(Rank::Neutral, Program::TextTool),
        command => {
            let listed = shell.listed.take();
            let effect = run_on_files(command, shell);
            match (effect.rank, listed) {
                (Rank::Search(_), Some(breadth)) => {
                    Effect { rank: effect.rank.max(Rank::Search(breadth)), ..effect }
                }
                _ => effect,
            }
        }
    }
}

fn another_shell(args: &[&str], shell: &mut Shell) -> Effect {
    let (mut has_command, mut only_parses) = (false, false);
    let operands = Arguments::clustered(args, words!["-o" "-O" "--rcfile"]).after_flags(|flag, _| {
        has_command |= flag == "-c";
        only_parses |= flag == "-n";
    });
    match operands {
        _ if only_parses => Effect::read(Program::Script).quick(),
        [script, ..] if has_command => shell.run_script(script),
        [path, args @ ..] if *path != "-" => {
            as_the_team_says(operands, scripts::file(path, Program::Script, args, shell), shell)
        }
        _ => match shell.take_input() {
            Some(script) => shell.run_script(&script),
            None => Effect::command(Program::Script),
        },
    }
}
