//! What a command is for: to check or build the sources, to watch, to serve, or to find a program.
//!
//! This only marks an effect. Its rank, its program and whether it mutates stay as the other tables have them.

use super::arguments::{Argument, Arguments, Words, has_flag, subcommands, words};
use crate::classify::shell::effect::{Effect, Marks, Rank};
use crate::model::Program;

/// Marks a program's effect by its name and arguments.
pub fn of_program(effect: Effect, name: &str, args: &[&str]) -> Effect {
    match effect.rank {
        Rank::Command if serves(name, args) && !args.contains(&"--help") => effect.marked(Marks::SERVES),
        Rank::Command if name == "git" => effect
            .marked_if(matches!(effect.slowest.program, Program::GitCommit | Program::GitPush), Marks::GATES),
        Rank::Command => {
            // `cargo watch` has its like among the programs that no table knows.
            let has_verb =
                matches!(effect.slowest.program, Program::Other | Program::Cargo | Program::Dotnet)
                    && matches!(args, ["watch", ..] | [_, "watch", ..]);
            let effect = effect.keeping_sources_if(keeps_sources(name, args));
            effect.marked_if(has_verb || watches(name, args), Marks::WATCHES)
        }
        Rank::Neutral | Rank::Sleep | Rank::Read => effect.marked_if(watches(name, args), Marks::WATCHES),
        _ => effect,
    }
}

/// A package's script, a make target or a recipe that runs no tests. Only its name says what it does.
pub fn of_task(program: Program, name: &str, args: &[&str]) -> Effect {
    let has = |wanted: Words| name.split([':', '-', '_', '.']).any(wanted);
    let checks =
        has(words!["lint" "typecheck" "check" "checks" "tsc" "clippy" "vet" "eslint" "mypy" "pyright"
        "knip" "analyze" "validate"]);
    let builds = has(words!["build" "compile" "bundle" "assemble"])
        || words![name in "all" "clean" "package" "jar" "classes"]
        || name.starts_with("compile")
        || name.starts_with("assemble");
    let writes = has(words!["fix" "write" "update" "apply" "gen" "generate" "codegen" "install" "deploy"
        "publish" "release" "migrate" "and"])
        || has(words!["format" "fmt"]) && !has(words!["check"])
        || fixes(args);
    let serves = !checks
        && !builds
        && (words![name in "bootRun" "spring-boot:run" "quarkus:dev" "storybook"]
            || name
                .split([':', '-', '_'])
                .next()
                .is_some_and(words!["dev" "start" "serve" "server" "preview"
                "runserver"])
            || name.ends_with(":dev") && has(words!["docs" "web" "app" "site"])
            || name.ends_with(":serve"))
        && !has(words!["setup" "install" "stop" "down" "reset" "clean" "deps"]);
    Effect::command(program)
        .keeping_sources_if((checks || builds) && !writes)
        .marked_if(has(words!["watch"]), Marks::WATCHES)
        .marked_if(serves, Marks::SERVES)
}

/// `--watch` means the same to every runner and builder.
pub fn by_watch_flag(effect: Effect, words: &[&str]) -> Effect {
    let is_on = |at: usize| {
        matches!(words[at], "--watch" | "--watchAll" | "--watch=true" | "--watchAll=true" | "--watch-all")
            && words.get(at + 1) != Some(&"false")
    };
    effect.marked_if(effect.rank >= Rank::Command && (1..words.len()).any(is_on), Marks::WATCHES)
}

/// Whether a script that runs tests is named for all that a change must pass.
pub fn names_a_gate(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.starts_with("pre-commit")
        || name.starts_with("pre-push")
        || name
            .split([':', '-', '_', '.'])
            .next()
            .is_some_and(words!["check" "checks" "verify" "validate" "ci"
            "precommit" "prepush" "presubmit" "preflight" "gate"])
}

/// Whether a command only asks if a program is there, known to our tables or not.
pub fn is_probe(name: &str, args: &[&str]) -> bool {
    match (name, args) {
        ("which" | "whereis" | "type" | "hash", [_, ..]) | ("command", ["-v" | "-V", ..]) => true,
        (_, ["--version" | "-version" | "-V"]) => true,
        (_, ["version"]) => words![name in "go" "git" "docker" "podman" "kubectl" "helm" "terraform" "zig"
            "openssl" "gh" "cargo" "bazel"],
        _ => false,
    }
}

/// Linters and type checks that fix nothing, formatters that only compare, and builds.
fn keeps_sources(name: &str, args: &[&str]) -> bool {
    let action = || {
        let args = if args.first().is_some_and(|word| word.starts_with('+')) { &args[1..] } else { args };
        subcommands(args, words!["-C" "--color" "--config" "-Z"])
    };
    let only_compares = || {
        has_flag(
            args,
            words!["--check" "--check-only" "--diff" "--dry-run" "--list-different"
            "--verify-no-changes" "--check-formatted" "--lint"],
        )
    };
    let keeps = match name {
        "cargo" | "cross" => match action().0 {
            "fmt" => only_compares(),
            "test" | "t" | "nextest" => has_flag(args, words!["--no-run"]),
            action => words![action in "build" "b" "check" "c" "clippy" "doc" "deny" "audit" "machete"],
        },
        "go" => matches!(action().0, "build" | "vet" | "test"),
        "gofmt" | "goimports" | "gofumpt" | "shfmt" | "prettier" => !has_flag(args, words!["-w"]),
        "clang-format" => !has_flag(args, words!["-i"]),
        "ruff" => action().0 != "format" || only_compares(),
        "black" | "isort" | "rustfmt" | "oxfmt" | "stylua" => only_compares(),
        "rubocop" | "standardrb" => !has_flag(args, words!["-a" "-A" "-x"]),
        "biome" => matches!(action().0, "check" | "lint" | "ci" | "format"),
        "golangci-lint" => action().0 == "run",
        "tsc" | "tsgo" | "vue-tsc" => !has_flag(args, words!["--init"]),
        "node" | "ruby" | "perl" => matches!(args, ["-c" | "--check", ..]),
        "php" => matches!(args, ["-l", ..]),
        "cmake" => !has_flag(args, words!["--install" "-E" "-P"]) && !args.contains(&"install"),
        "xcodebuild" => !has_flag(args, words!["-resolvePackageDependencies"]),
        "docker" | "podman" | "docker-compose" => {
            matches!(action(), ("build", _) | ("buildx" | "compose", "build"))
        }
        "deno" | "dart" | "flutter" | "dotnet" | "mix" | "swift" | "zig" | "meson" | "bazel" | "bazelisk"
        | "vite" | "next" | "astro" | "nuxt" | "ng" | "terraform" | "tofu" | "dprint" | "ty" | "pyrefly"
        | "stack" | "cabal" | "dune" | "gleam" | "forge" | "wasm-pack" | "mkdocs" | "mdbook" | "uv"
        | "poetry" => match action().0 {
            "fmt" | "format" => only_compares(),
            action => words![action in "build" "compile" "check" "lint" "analyze" "validate" "credo"
                    "dialyzer"],
        },
        _ => words![name in "eslint" "oxlint" "stylelint" "markdownlint" "markdownlint-cli2" "svelte-check"
            "knip" "publint" "mypy" "pyright" "basedpyright" "pylint" "flake8" "pyflakes" "pycodestyle"
            "bandit" "py_compile" "compileall" "phpstan" "psalm" "phpcs" "shellcheck" "hadolint" "yamllint"
            "actionlint" "staticcheck" "swiftlint" "ktlint" "clang-tidy" "cppcheck" "luacheck" "cc" "c++"
            "gcc" "g++" "clang" "clang++" "nvcc" "rustc" "javac" "kotlinc" "swiftc" "esbuild" "webpack"
            "rollup" "tsup" "tsdown" "sphinx-build" "pdflatex" "xelatex" "lualatex" "latexmk" "tectonic"
            "mktemp"],
    };
    keeps && !fixes(args)
}

/// Whether a flag has a checker rewrite what it finds.
fn fixes(args: &[&str]) -> bool {
    Arguments::whole(args, words![]).any(|argument| match argument {
        Argument::Flag("--fix-dry-run", _) | Argument::Flag(_, "false") => false,
        Argument::Flag(flag, _) => ["fix", "write", "apply", "autocorrect", "auto-correct", "add-noqa"]
            .iter()
            .any(|verb| flag.trim_start_matches('-').starts_with(verb)),
        _ => false,
    })
}

fn watches(name: &str, args: &[&str]) -> bool {
    let has = |flags: Words| Arguments::clustered(args, words!["-n" "-c" "-u" "-o" "-l"]).has_flag(flags);
    match name {
        "tail" | "journalctl" => has(words!["-f" "-F" "--follow"]),
        "sleep" => matches!(args, ["infinity" | "inf"]),
        "tsc" | "tsgo" | "vue-tsc" | "rollup" | "webpack" => args.contains(&"-w"),
        "gh" | "glab" => {
            matches!(args, ["run", "watch", ..] | ["ci", "trace", ..]) || args.contains(&"--watch")
        }
        "docker" | "podman" | "docker-compose" | "podman-compose" | "kubectl" | "oc" | "aws" => {
            // Before `logs`, `-f` names a file.
            let logs = args.iter().position(|word| *word == "logs");
            logs.is_some_and(|at| has_flag(&args[at..], words!["-f" "--follow"]))
                || matches!(
                    subcommands(args, words!["-n" "--namespace" "--context" "--profile" "--region"]),
                    ("wait" | "attach" | "port-forward", _) | ("rollout", "status") | (_, "wait")
                )
                || args.contains(&"get") && has_flag(args, words!["-w" "--watch"])
        }
        _ => {
            words![name in "wait" "inotifywait" "fswatch" "entr" "watchexec" "wait-on" "wait-for-it" "stern"]
        }
    }
}

fn serves(name: &str, args: &[&str]) -> bool {
    let action = args.first().copied().unwrap_or("");
    match name {
        "vite" => action.is_empty() || action.starts_with('-') || words![action in "dev" "serve" "preview"],
        "flask" | "streamlit" | "fastapi" => args.contains(&"run") || action == "dev",
        "php" => action == "-S",
        "docker" | "podman" | "docker-compose" | "podman-compose" => {
            args.contains(&"up")
                && !has_flag(
                    args,
                    words!["-d" "--detach" "--wait" "--abort-on-container-exit" "--exit-code-from"],
                )
        }
        "next" | "nuxt" | "astro" | "wrangler" | "vercel" | "netlify" | "ng" | "webpack" | "expo"
        | "rails" | "artisan" | "mix" | "mkdocs" | "mdbook" | "hugo" | "jekyll" | "storybook"
        | "react-scripts" => {
            words![action in "dev" "start" "serve" "server" "s" "preview" "phx.server"]
        }
        _ => words![name in "uvicorn" "gunicorn" "nodemon" "http-server" "live-server" "serve" "http.server"],
    }
}
