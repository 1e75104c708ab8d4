//! Clients of forges, containers, clusters and system services, by subcommand.

use super::arguments::{Argument, Arguments, Words, has_flag, skip_flags, subcommands, words, words_after};
use super::run;
use super::web::is_safe_method;
use crate::classify::shell::effect::{Effect, Marks, Rank};
use crate::classify::shell::state::Shell;
use crate::model::Program;

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    let (program, reads): (Program, Words) = match name {
        "gh" => return Some(forge(Program::Gh, args)),
        "glab" => return Some(forge(Program::Glab, args)),
        "docker" | "podman" => return Some(docker(args, shell)),
        "docker-compose" | "podman-compose" => return Some(compose(args, shell)),
        "kubectl" | "oc" => return Some(kubectl(args, shell)),
        "aws" => return Some(Effect::read_if(aws_only_looks(args), Program::Aws)),
        "gcloud" => return Some(Effect::read_if(ends_in_listing(args), Program::Gcloud)),
        "az" => return Some(Effect::read_if(ends_in_listing(args), Program::Az)),
        "helm" => (Program::Helm, words!["list" "ls" "status" "get" "history" "show" "search" "version"]),
        "terraform" => (Program::Terraform, words!["show" "output" "version" "graph"]),
        "systemctl" => (
            Program::Systemctl,
            words!["" "status" "show" "cat" "is-active" "is-enabled" "is-failed" "list-units"
                "list-unit-files" "list-timers"],
        ),
        "tmux" if args.contains(&";") => return Some(Effect::command(Program::Tmux)),
        "tmux" => (
            Program::Tmux,
            words!["capture-pane" "ls" "list-sessions" "list-windows" "list-panes" "has-session"],
        ),
        "pyenv" | "rbenv" | "asdf" => (Program::Other, words!["version" "versions" "which" "list" "current"]),
        "brew" => (Program::Brew, words!["" "list" "ls" "info" "search" "outdated" "deps" "config"]),
        "apt" => (Program::Apt, words!["list" "show" "search" "policy"]),
        "dpkg" => {
            return Some(Effect::read_if(
                matches!(args, ["-l" | "-L" | "-s" | "-S" | "--list", ..]),
                Program::Apt,
            ));
        }
        _ => return None,
    };
    let only_looks = reads(subcommands(args, words!["-n" "--namespace" "-L" "-S"]).0);
    Some(Effect::read_if(only_looks, program))
}

fn forge(program: Program, args: &[&str]) -> Effect {
    match subcommands(args, words!["-R" "--repo"]) {
        _ if args.last() == Some(&"--help") => Effect::read(program),
        ("api", _) => Effect::read_if(api_only_looks(args), program),
        ("run", "watch") => Effect::read(Program::GhWatch),
        ("pr", "checks") if has_flag(args, words!["--watch"]) => Effect::read(Program::GhWatch),
        ("search" | "status" | "version" | "help", _) => Effect::read(program),
        (_, action) => Effect::read_if(
            words![action in "view" "list" "ls" "status" "diff" "checks" "get" "trace"],
            program,
        ),
    }
}

/// Fields make `gh api` post, unless a method says otherwise or they hold a GraphQL query.
fn api_only_looks(args: &[&str]) -> bool {
    let is_field = words!["-f" "-F" "--field" "--raw-field"];
    let is_graphql = args.contains(&"graphql");
    let (mut method, mut has_body) = (None, false);
    for argument in Arguments::clustered(args, |flag| {
        is_field(flag) || words![flag in "-X" "--method" "-H" "-q" "--jq" "-t"]
    }) {
        match argument {
            Argument::Flag("-X" | "--method", value) => method = Some(value),
            Argument::Flag("--input", _) => has_body = true,
            Argument::Flag(flag, field) if is_field(flag) => {
                let is_query = |text: &str| text.starts_with('{') || text.starts_with("query");
                has_body |= !is_graphql
                    || field.strip_prefix("query=").is_some_and(|text| !is_query(text.trim_start()));
            }
            _ => {}
        }
    }
    method.map_or(!has_body, is_safe_method)
}

const CONTAINER_VALUES: Words = words!["-e" "--env" "--env-file" "-u" "--user" "-w" "--workdir" "-v"
    "--volume" "-p" "--publish" "--name" "--network" "--platform" "--mount" "--entrypoint" "--gpus" "-m"
    "--memory" "--cpus" "--index"];

fn docker(args: &[&str], shell: &mut Shell) -> Effect {
    match skip_flags(args, words!["-H" "--host" "-c" "--context" "--config"]) {
        ["compose", args @ ..] => compose(args, shell),
        ["exec", args @ ..] => in_container(args, Program::DockerExec, shell),
        ["run", args @ ..] => in_new_container(args, Program::DockerRun, shell),
        ["build", ..] | ["buildx" | "image", "build", ..] => Effect::command(Program::DockerBuild),
        ["pull", ..] => Effect::command(Program::DockerPull),
        [
            "container" | "image" | "volume" | "network" | "context" | "system" | "buildx" | "manifest",
            action,
            ..,
        ]
        | [action, ..] => {
            let reads = words!["ps" "ls" "list" "images" "logs" "inspect" "top" "stats" "port" "diff"
                "history" "info" "version" "df" "search" "show"];
            Effect::read_if(reads(action), Program::Docker)
        }
        [] => Effect::read(Program::Docker),
    }
}

fn compose(args: &[&str], shell: &mut Shell) -> Effect {
    match skip_flags(
        args,
        words!["-f" "--file" "-p" "--project-name" "--profile" "--env-file" "--project-directory"],
    ) {
        ["exec", args @ ..] => in_container(args, Program::DockerCompose, shell),
        ["run", args @ ..] => in_new_container(args, Program::DockerCompose, shell),
        ["build", ..] => Effect::command(Program::DockerBuild),
        ["ps" | "logs" | "ls" | "top" | "images" | "port" | "version", ..] => {
            Effect::read(Program::DockerCompose).quick()
        }
        ["config", args @ ..] => {
            Effect::read_if(!has_flag(args, words!["-o" "--output"]), Program::DockerCompose)
        }
        _ => Effect::command(Program::DockerCompose),
    }
}

fn kubectl(args: &[&str], shell: &mut Shell) -> Effect {
    let only_looks =
        match subcommands(args, words!["-n" "--namespace" "--context" "--kubeconfig" "--cluster"]) {
            ("exec", _) => {
                let command = words_after(args, words!["--"]).unwrap_or_default();
                return elsewhere(command, Program::Kubectl, shell);
            }
            ("config", action) => words![action in "view" "current-context" "get-contexts" "get-clusters"],
            ("rollout", action) => words![action in "status" "history"],
            ("auth", action) => words![action in "can-i" "whoami"],
            (verb, _) => {
                words![verb in "get" "describe" "logs" "top" "explain" "events" "diff" "wait" "version"
                    "cluster-info" "api-resources" "api-versions"]
            }
        };
    Effect::read_if(only_looks, Program::Kubectl)
}

/// `[flags] container command…`
fn in_container(args: &[&str], program: Program, shell: &mut Shell) -> Effect {
    elsewhere(skip_flags(args, CONTAINER_VALUES).get(1..).unwrap_or(&[]), program, shell)
}

/// Starting a container is a change, whatever runs in it.
fn in_new_container(args: &[&str], program: Program, shell: &mut Shell) -> Effect {
    in_container(args, program, shell).and(Effect::command(program))
}

/// A command on another file system, where a search is not one of the repository.
fn elsewhere(command: &[&str], program: Program, shell: &mut Shell) -> Effect {
    if command.is_empty() {
        return Effect::command(program);
    }
    let effect = shell.within(None, |shell| run(command, shell));
    match effect.rank {
        Rank::Neutral | Rank::Read | Rank::Search(_) => {
            Effect::read(program).writing_as(effect).marked_if(effect.has(Marks::WATCHES), Marks::WATCHES)
        }
        _ => effect.or_named(program),
    }
}

fn aws_only_looks(args: &[&str]) -> bool {
    let (_, action) = subcommands(args, words!["--profile" "--region" "--output" "--endpoint-url" "--query"]);
    action.starts_with("describe-")
        || action.starts_with("list-")
        || words![action in "ls" "tail" "get-caller-identity"]
}

/// gcloud and az put the verb after any number of groups, and before the flags or a name.
fn ends_in_listing(args: &[&str]) -> bool {
    let verbs = words!["list" "describe" "show" "create" "delete" "update" "deploy" "set" "add" "remove"
        "start" "stop" "ssh"];
    args.iter()
        .take_while(|word| !word.starts_with('-'))
        .find(|word| verbs(word))
        .is_some_and(|&verb| words![verb in "list" "describe" "show"])
}
