//! make, Ninja, just, mise and Task, whose targets are known only by name.

use super::{ANY, is_test_task, test_task};
use crate::classify::shell::effect::{Effect, Narrowing};
use crate::classify::shell::programs::arguments::{Argument, Arguments, words, words_after};
use crate::classify::shell::programs::builtins::with_variable;
use crate::classify::shell::programs::{purpose, run};
use crate::classify::shell::state::Shell;
use crate::classify::shell::syntax::assignment;
use crate::model::Program;

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    Some(match name {
        "make" | "gmake" => make(Program::MakeTest, Program::Make, args, shell),
        "ninja" => make(Program::Ninja, Program::Ninja, args, shell),
        "just" => recipe(Program::Just, args, shell),
        "task" => recipe(Program::Task, args, shell),
        "poe" | "invoke" | "mage" | "ant" => recipe(Program::TaskRunner, args, shell),
        "mise" => mise(args, shell),
        _ => return None,
    })
}

/// Every operand is a target or a variable.
fn make(test: Program, other: Program, args: &[&str], shell: &mut Shell) -> Effect {
    let arguments = || Arguments::clustered(args, words!["-C" "--directory" "-f" "--file" "-I" "-o" "-W"]);
    let (mut directory, mut test_target, mut others) = (None, None, None);
    for argument in arguments() {
        match argument {
            Argument::Flag("-n" | "--dry-run" | "--just-print" | "-h" | "--help", _) => {
                return Effect::read(other);
            }
            Argument::Flag("-C" | "--directory", path) => directory = Some(path),
            // The number is the optional value of `-j`.
            Argument::Operand(word) if assignment(word).is_some() || !word.contains(char::is_alphabetic) => {}
            Argument::Operand(target) if is_test_task(target) => test_target = Some(target),
            Argument::Operand(target) => {
                others = Some(purpose::of_task(other, target, &[]).and(others.unwrap_or(Effect::NOTHING)));
            }
            _ => {}
        }
    }
    let Some(target) = test_target else {
        return others.unwrap_or_else(|| purpose::of_task(other, "build", &[]));
    };
    let effect = shell
        .within(directory, |shell| test_task(target, &ANY, test, &[], shell))
        .writing_as(others.unwrap_or(Effect::NOTHING));
    arguments()
        .operands()
        .filter_map(assignment)
        .fold(effect, |effect, variable| with_make_variable(effect, variable, shell))
}

/// Makefiles pass filters to their runner in variables, under a few usual names.
fn with_make_variable(effect: Effect, (name, value): (&str, &str), shell: &Shell) -> Effect {
    if name.ends_with("ARGS") || name.ends_with("OPTS") || name.ends_with("TESTFLAGS") {
        let passed = ANY.run(Program::MakeTest, &value.split_whitespace().collect::<Vec<_>>(), shell);
        let narrowing = if passed.whole_suite { Narrowing::None } else { Narrowing::Filter };
        return effect.narrowed(narrowing).writing_as(passed);
    }
    match name {
        "T" | "K" | "RUN" | "FILE" | "FILES" | "FILTER" | "NAME" | "PATTERN" => {
            effect.narrowed(Narrowing::Filter)
        }
        "PKG" | "PKGS" | "PACKAGE" | "MODULE" | "WHAT" if value != "./..." => {
            effect.narrowed(Narrowing::Package)
        }
        _ => with_variable(effect, (name, value)),
    }
}

/// The first operand is the recipe, and the rest are its arguments.
fn recipe(program: Program, args: &[&str], shell: &mut Shell) -> Effect {
    let (mut directory, mut only_lists) = (None, false);
    let takes_value =
        words!["-f" "--justfile" "--taskfile" "-d" "--working-directory" "--dir" "-C" "--cd" "-j" "--jobs"];
    let command = Arguments::whole(args, takes_value).after_flags(|flag, value| match flag {
        "-d" | "--working-directory" | "--dir" | "-C" | "--cd" => directory = Some(value),
        _ => {
            only_lists |= words![flag in "-l" "--list" "--list-all" "--summary" "--show" "--dump" "-n"
                "--dry-run" "--dry"]
        }
    });
    let command = &command[command.iter().take_while(|word| assignment(word).is_some()).count()..];
    let is_chore = words!["build" "lint" "fmt" "format" "clean" "install" "setup" "typecheck" "clippy"];
    let (chores, command) = command.split_at(command.iter().take_while(|name| is_chore(name)).count());
    let chores = chores.iter().map(|name| purpose::of_task(program, name, command)).reduce(Effect::and);
    match command {
        _ if only_lists => Effect::read(program).quick(),
        [name, args @ ..] if is_test_task(name) => shell
            .within(directory, |shell| test_task(name, &ANY, program, args, shell))
            .writing_as(chores.unwrap_or(Effect::NOTHING)),
        [name, args @ ..] => purpose::of_task(program, name, args).and(chores.unwrap_or(Effect::NOTHING)),
        [] => chores.unwrap_or(Effect::command(program)),
    }
}

fn mise(args: &[&str], shell: &mut Shell) -> Effect {
    match args {
        ["exec" | "x", rest @ ..] => match words_after(rest, words!["--"]) {
            Some(command) => run(command, shell).or_named(Program::Mise),
            None => Effect::command(Program::Mise),
        },
        ["ls" | "list" | "current" | "which" | "where" | "env" | "doctor" | "version", ..]
        | ["tasks"]
        | ["tasks", "ls" | "info", ..] => Effect::read(Program::Mise).quick(),
        ["run" | "r", args @ ..] | ["tasks", "run", args @ ..] => recipe(Program::Mise, args, shell),
        ["install", ..] => Effect::command(Program::Mise),
        _ => recipe(Program::Mise, args, shell),
    }
}
