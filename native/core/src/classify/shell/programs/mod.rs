//! What each program does with its arguments. Anything that these tables do not know may do anything.

mod arguments;
mod builtins;
mod database;
mod git;
mod logs;
mod purpose;
pub mod rtk;
mod runners;
mod scripts;
mod search;
mod services;
mod stream_editors;
mod utilities;
mod web;
mod wrappers;

use self::arguments::{Arguments, words};
use self::runners::{compiled, javascript, jvm, node_packages, python, scripting, tasks};
use crate::classify::project::TeamKind;
use crate::classify::shell::effect::{Effect, Marks, Rank};
use crate::classify::shell::state::Shell;
use crate::classify::shell::syntax::{Unreadable, assignment};
use crate::model::Program;

pub use self::builtins::printed_text;
pub use self::logs::output_to;
pub use self::utilities::{is_file, is_filter};
pub use self::wrappers::timeout_words;

/// The effect of a simple command. Wrappers come back here with the command that they run.
pub fn run(words: &[&str], shell: &mut Shell) -> Effect {
    if let ["ls", args @ ..] | ["git", "ls-files", args @ ..] = words {
        let paths = Arguments::whole(args, words![]).operands();
        shell.listed = paths.map(|path| shell.breadth_of(path)).max().or_else(|| Some(shell.breadth_of(".")));
    }
    let effect = run_known(words, shell);
    let effect = if effect.is_test() { runners::by_common_flags(effect, words) } else { effect };
    as_the_team_says(words, purpose::by_watch_flag(effect, words), shell)
}

/// The team's own prefixes overrule the tables.
fn as_the_team_says(words: &[&str], effect: Effect, shell: &Shell) -> Effect {
    match shell.project.team_command(words) {
        Some((TeamKind::ReadOnly, _)) if effect.rank == Rank::Command => {
            Effect { rank: Rank::Read, mutates: false, ..effect }.keeping_sources_if(true)
        }
        Some((TeamKind::ReadOnly, _)) => Effect { mutates: false, ..effect }.keeping_sources_if(true),
        Some((TeamKind::Test, rest)) => {
            let program = match effect.slowest.program {
                Program::Other | Program::Script => Program::TestScript,
                known => known,
            };
            let by_rest = if !rest.is_empty() && effect.is_test() { effect } else { Effect::NOTHING };
            let is_gate = words[..words.len() - rest.len()].iter().any(|word| purpose::names_a_gate(word));
            runners::ANY.run(program, rest, shell).writing_as(by_rest).marked_if(is_gate, Marks::GATES)
        }
        None => effect,
    }
}

fn run_known(words: &[&str], shell: &mut Shell) -> Effect {
    let assignments = words.iter().take_while(|word| assignment(word).is_some()).count();
    match words.split_at(assignments) {
        (assignments, []) => builtins::declare(assignments, shell),
        ([], [path, args @ ..]) => shell.function(path).unwrap_or_else(|| {
            let effect = run_path(path, args, shell);
            if purpose::is_probe(path, args) && !effect.is_test() { effect.probing() } else { effect }
        }),
        (environment, command) => builtins::with_environment(environment, command, shell),
    }
}

fn run_path(path: &str, args: &[&str], shell: &mut Shell) -> Effect {
    let Some(slash) = path.bytes().rposition(|byte| byte == b'/' || byte == b'\\') else {
        return run_named(path, args, shell)
            .unwrap_or_else(|| purpose::of_program(scripts::unknown_name(path, args, shell), path, args));
    };
    let (directory, name) = (&path[..slash], &path[slash + 1..]);
    // `./scripts/find` is the project's own, whatever it is called, and so is `bin/test`.
    let is_installed = (directory.ends_with("bin") || directory.ends_with("Scripts")) && name != "test";
    is_installed
        .then(|| run_named(name, args, shell))
        .flatten()
        .unwrap_or_else(|| scripts::file(path, Program::Script, args, shell))
}

/// `None` for a name that no table knows.
fn run_named(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    let effect = shell
        .nested(|shell| look_up(name, args, shell).or_else(|| look_up(plain_name(name)?, args, shell)))
        .unwrap_or_else(|Unreadable| Some(Effect::unknown()))?;
    let only_describes_itself = matches!(args, ["--version" | "--help"] | ["--version", "--verbose"])
        || args == ["-V"] && name.starts_with("python")
        || matches!(args, ["-v" | "-version"])
            && words![name in "node" "npm" "pnpm" "yarn" "bun" "ruby" "php" "java" "javac" "tsc" "perl"
                "mvn" "gradle" "docker" "gcc" "clang" "ffmpeg" "xcodebuild"];
    if !only_describes_itself {
        return Some(effect);
    }
    let description = Effect::read(effect.slowest.program).quick();
    Some(if args == ["--help"] { description } else { description.probing() })
}

/// `python3.12`, `npm.cmd` and `vitest@latest` without their endings.
fn plain_name(name: &str) -> Option<&str> {
    let plain = match name.rsplit_once(['.', '@']) {
        Some((stem, "exe" | "cmd" | "bat" | "phar")) => stem,
        _ => name.split('@').next()?,
    };
    let unversioned =
        plain.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.' || letter == '-');
    let is_versioned =
        words![unversioned in "python" "pypy" "pip" "php" "ruby" "gcc" "g++" "clang" "clang++"];
    Some(if is_versioned { unversioned } else { plain }).filter(|plain| *plain != name)
}

fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    type Table = fn(&str, &[&str], &mut Shell) -> Option<Effect>;
    const TABLES: [Table; 16] = [
        builtins::look_up,
        utilities::look_up,
        search::look_up,
        git::look_up,
        wrappers::look_up,
        node_packages::look_up,
        javascript::look_up,
        python::look_up,
        compiled::look_up,
        jvm::look_up,
        scripting::look_up,
        tasks::look_up,
        web::look_up,
        database::look_up,
        services::look_up,
        |name, _, _| utilities::always_mutating(name).map(Effect::command),
    ];
    let effect = TABLES.iter().find_map(|table| table(name, args, shell))?;
    Some(purpose::of_program(effect, name, args))
}
