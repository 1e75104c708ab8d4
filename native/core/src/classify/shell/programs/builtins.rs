//! The shell's own commands, which mostly change its state and nothing else.

use super::arguments::{Arguments, skip_flags, words};
use super::runners::asks_to_rewrite;
use super::scripts;
use crate::classify::shell::effect::{Effect, Narrowing};
use crate::classify::shell::state::Shell;
use crate::classify::shell::syntax::{UNKNOWN, assignment};
use crate::model::Program;

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    Some(match name {
        "cd" | "pushd" => change_directory(skip_flags(args, words![]).first().unwrap_or(&"~"), shell),
        "popd" => change_directory("-", shell),
        "export" | "local" | "declare" | "typeset" | "readonly" => declare(args, shell),
        "read" | "unset" | "mapfile" | "readarray" => {
            Arguments::clustered(args, words![]).operands().for_each(|name| shell.guess(name, ""));
            Effect::neutral()
        }
        "sleep" => Effect::sleep(
            args.iter().try_fold(0_u64, |sum, time| Some(sum.saturating_add(duration_ms(time)?))),
        ),
        "wait" => Effect { slowest: Effect::neutral().slowest.max(shell.background), ..Effect::NOTHING },
        "test" | "[" | "pwd" | "type" | "jobs" | "dirs" | "history" => Effect::read(Program::Builtin),
        "eval" => shell.run_script(&args.join(" ")),
        "trap" => match args {
            [handler, _, ..] if *handler != "-" => shell.run_script(handler).in_background(),
            _ => Effect::neutral(),
        },
        "source" | "." => match args {
            [path, ..] if only_sets_environment(path) => Effect::neutral(),
            [path, args @ ..] => scripts::file(path, Program::Script, args, shell).or_named(Program::Script),
            [] => Effect::unknown(),
        },
        "nvm" | "fnm" if matches!(args, ["use" | "ls" | "list" | "current" | "which", ..]) => {
            Effect::neutral()
        }
        _ if words![name in "echo" "printf" "true" "false" ":" "set" "shopt" "exit" "return" "break"
            "continue" "shift" "let" "umask" "ulimit" "hash" "disown" "deactivate" "clear" "seq" "yes"
            "expr"] =>
        {
            Effect::neutral()
        }
        _ => return None,
    })
}

/// Assignments that last, alone or after `export`.
pub fn declare(words: &[&str], shell: &mut Shell) -> Effect {
    for (name, value) in words.iter().filter_map(|word| assignment(word)) {
        shell.updates_snapshots |= asks_to_rewrite(name, value);
        shell.assign(name, value);
    }
    Effect::neutral()
}

/// Assignments that hold for one command. Some test runners take their options this way.
pub fn with_environment(environment: &[&str], command: &[&str], shell: &mut Shell) -> Effect {
    let effect = super::run(command, shell);
    environment.iter().filter_map(|word| assignment(word)).fold(effect, with_variable)
}

/// What a variable in its environment or on its command line does to a test run.
pub fn with_variable(effect: Effect, (name, value): (&str, &str)) -> Effect {
    let is_filter =
        words![name in "TEST" "TESTS" "SPEC" "TESTCASE" "TEST_FILTER" "TEST_NAME" "TEST_FILE" "GTEST_FILTER"];
    effect.writing_if(effect.is_test() && asks_to_rewrite(name, value)).narrowed(
        if is_filter && value.len() > 1 && value != "true" { Narrowing::Filter } else { Narrowing::None },
    )
}

/// The text that `echo`, `printf` or a bare `cat` pipes to the next stage.
pub fn printed_text(words: &[&str], shell: &mut Shell) -> Option<String> {
    match words {
        ["echo", "-e" | "-n", text @ ..] | ["echo" | "printf", text @ ..] => {
            Some(text.join(" ").replace("\\n", "\n"))
        }
        ["cat"] => shell.take_input(),
        _ => None,
    }
}

/// A length of time as `sleep` and `timeout` take it.
pub fn duration_ms(text: &str) -> Option<u64> {
    let (number, unit_ms) = [('s', 1e3), ('m', 60e3), ('h', 3_600e3), ('d', 86_400e3)]
        .into_iter()
        .find_map(|(unit, ms)| Some((text.strip_suffix(unit)?, ms)))
        .unwrap_or((text, 1e3));
    let ms = number.parse::<f64>().ok()? * unit_ms;
    (ms.is_finite() && ms >= 0.0).then(|| ms.round() as u64)
}

fn change_directory(directory: &str, shell: &mut Shell) -> Effect {
    let destination = if directory == "-" { shell.previous_place } else { shell.locate(directory) };
    shell.previous_place = std::mem::replace(&mut shell.place, destination);
    Effect::neutral()
}

fn only_sets_environment(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    words![name in "activate" "nvm.sh" "conda.sh" "asdf.sh" "sdkman-init.sh" ".env" ".bashrc"
        ".bash_profile" ".zshrc" ".profile"]
        || name.starts_with(".env.") && !name.contains(UNKNOWN)
        || path.ends_with(".cargo/env")
}
