//! Files that are run. Only their names say what they do.

use super::arguments::words;
use super::purpose;
use super::runners::{self, python};
use crate::classify::shell::effect::{Effect, Marks, Narrowing};
use crate::classify::shell::state::Shell;
use crate::classify::shell::syntax::UNKNOWN;
use crate::model::Program;

/// A file run by its path or by an interpreter. `program` is its name unless a better one is known.
pub fn file(path: &str, program: Program, args: &[&str], shell: &mut Shell) -> Effect {
    let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    if let Some(effect) =
        installed_tool(path, directory, name).and_then(|tool| super::run_named(tool, args, shell))
    {
        return effect;
    }
    let is_shell_script = words![extension in "" "sh" "bash"];
    // `test.py` and `check.js` are more often an agent's scratch files than a project's suite.
    let runs_tests = words![stem in "runtests" "run_tests" "run-tests" "run_all_tests" "run-all-tests"]
        || is_shell_script && words![stem in "test" "tests" "verify" "check" "test-all" "test_all"];
    if name == "manage.py" {
        python::django(args, shell)
    } else if runs_tests && !directory.starts_with("/tmp") {
        runners::ANY
            .run(Program::TestScript, args, shell)
            .marked_if(purpose::names_a_gate(stem), Marks::GATES)
    } else if program != Program::Script {
        Effect::command(program)
    } else if !extension.is_empty() || directory.is_empty() || directory.contains("script") {
        Effect::command(if name == "a.out" { Program::ProjectBinary } else { Program::Script })
    } else if directory.split('/').any(words!["target" "build" "_build" ".build" "out" "dist" "zig-out"]) {
        built_binary(name, args, shell)
    } else if directory.ends_with("node_modules/.bin") {
        Effect::command(Program::Npx)
    } else if directory == "." {
        Effect::command(Program::ProjectBinary)
    } else {
        Effect::unknown()
    }
}

/// C and C++ tests are often run as the binary that holds them.
fn built_binary(name: &str, args: &[&str], shell: &Shell) -> Effect {
    if name.starts_with("test_") || ["_test", "_tests", "-tests"].iter().any(|ending| name.ends_with(ending))
    {
        let narrowing = if args.is_empty() { Narrowing::Package } else { Narrowing::Filter };
        return runners::ANY.run(Program::TestRunner, args, shell).narrowed(narrowing);
    }
    Effect::command(Program::ProjectBinary)
}

/// A command without a directory that no table knows.
pub fn unknown_name(name: &str, args: &[&str], shell: &mut Shell) -> Effect {
    let is_script = name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| words![extension in "sh" "py" "rb" "js" "mjs" "ts"]);
    if is_script && !name.starts_with(UNKNOWN) {
        file(name, Program::Script, args, shell)
    } else {
        Effect::unknown()
    }
}

/// The tool behind `node_modules/vitest/dist/cli.js`, `node_modules/.bin/jest` or `vendor/bin/phpunit`.
fn installed_tool<'a>(path: &'a str, directory: &str, name: &'a str) -> Option<&'a str> {
    let is_launcher = words![name in "gradlew" "gradlew.bat" "mvnw" "mvnw.cmd" "mill" "artisan" "phpunit"];
    let is_binstub = words![name in "rails" "rake" "rspec" "phpunit" "pytest"] && directory.ends_with("bin");
    if is_binstub || directory.ends_with(".bin") || directory.ends_with("vendor/bin") || is_launcher {
        return Some(name);
    }
    let package = path.rsplit_once("node_modules/")?.1.split('/').next()?;
    match package {
        "typescript" => Some("tsc"),
        "@playwright" => Some("playwright"),
        _ => words![package in "vitest" "jest" "mocha" "ava" "playwright" "eslint" "prettier" "tsx" "vite"]
            .then_some(package),
    }
}
