//! HTTP clients. A request mutates when it sends a body, uses a writing method or saves a file.

use super::arguments::{Argument, Arguments, has_flag, words};
use super::logs::output_to;
use super::utilities::is_file;
use crate::classify::shell::effect::{Effect, Rank};
use crate::classify::shell::state::{Input, Shell};
use crate::model::Program;

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    let (program, mutates) = match name {
        "curl" | "curlie" => return Some(curl(args, shell)),
        "wget" => (Program::Wget, wget_mutates(args)),
        "http" | "https" | "xh" | "xhs" => {
            (Program::Httpie, shell.input != Input::Nothing || httpie_mutates(args))
        }
        "lynx" | "w3m" | "links" => (Program::NetworkTool, !has_flag(args, words!["-dump" "-source"])),
        "aria2c" | "grpcurl" | "websocat" => (Program::NetworkTool, true),
        "ping" | "dig" | "nslookup" | "host" | "traceroute" | "whois" => {
            return Some(Effect::read(Program::NetworkTool));
        }
        "nc" | "ncat" => {
            let only_probes = Arguments::clustered(args, words!["-w"]).has_flag(words!["-z"]);
            return Some(Effect::read_if(only_probes, Program::NetworkTool));
        }
        _ => return None,
    };
    Some(Effect::new(Rank::Request, program).writing_if(mutates))
}

pub fn is_safe_method(method: &str) -> bool {
    ["GET", "HEAD", "OPTIONS"].iter().any(|safe| method.eq_ignore_ascii_case(safe))
}

fn saves_to(target: &str) -> bool {
    target != "-" && is_file(target)
}

fn curl(args: &[&str], shell: &Shell) -> Effect {
    let takes_value = words!["-X" "--request" "-o" "--output" "-D" "--dump-header" "-c" "--cookie-jar"
        "--trace" "--trace-ascii" "--stderr" "-d" "--data" "--data-raw" "--data-binary" "--data-urlencode"
        "-H" "--header" "-A" "-b" "-e" "-u" "-w" "-m" "-x" "-r" "-E" "-C" "-U" "-y" "-Y" "-z"];
    let mut effect = Effect::new(Rank::Request, Program::Curl);
    let (mut has_data, mut data_is_query) = (false, false);
    let acts = Arguments::clustered(args, takes_value).any(|argument| match argument {
        Argument::Flag("-X" | "--request", method) => !is_safe_method(method),
        Argument::Flag(flag, target)
            if words![flag in "-o" "--output" "-D" "--dump-header" "-c" "--cookie-jar" "--trace"
                "--trace-ascii" "--stderr"] =>
        {
            if target != "-" {
                effect = effect.writing_as(output_to(target, shell));
            }
            false
        }
        Argument::Flag(flag, _) => {
            has_data |= flag == "-d" || flag.starts_with("--data");
            data_is_query |= words![flag in "-G" "--get"];
            words![flag in "-O" "--remote-name" "--remote-name-all" "-T" "--upload-file" "-F" "--form"
                "--form-string" "--json" "-K" "--config" "-Q" "--quote" "--etag-save"]
        }
        _ => false,
    });
    effect.writing_if(acts || has_data && !data_is_query)
}

/// wget saves a file unless it is told not to.
fn wget_mutates(args: &[&str]) -> bool {
    let takes_value =
        words!["-O" "--output-document" "-o" "-a" "--method" "--header" "-T" "-t" "-U" "-P" "-e" "-w"];
    let mut saves = true;
    for argument in Arguments::clustered(args, takes_value) {
        match argument {
            Argument::Flag("-O" | "--output-document", target) => saves = saves_to(target),
            Argument::Flag("--spider", _) => saves = false,
            Argument::Flag("--method", method) if !is_safe_method(method) => return true,
            Argument::Flag("-o" | "-a" | "--output-file" | "--save-cookies", log) if saves_to(log) => {
                return true;
            }
            Argument::Flag("--post-data" | "--post-file" | "--body-data" | "--body-file", _) => return true,
            _ => {}
        }
    }
    saves
}

/// `http [METHOD] URL [items]`, where an item such as `name=x` makes a body and `name==x` a query.
fn httpie_mutates(args: &[&str]) -> bool {
    let arguments = || {
        Arguments::clustered(
            args,
            words!["-a" "--auth" "-A" "--auth-type" "-p" "--print" "--timeout" "--verify"],
        )
    };
    let mut operands = arguments().operands().peekable();
    let method = operands.next_if(|first| {
        is_safe_method(first)
            || ["POST", "PUT", "PATCH", "DELETE"].iter().any(|method| first.eq_ignore_ascii_case(method))
    });
    let is_body = |item: &str| {
        item.find([':', '=', '@']).is_some_and(|at| {
            !matches!(item.as_bytes()[at..], [b'=', b'=', ..])
                && (!item[at..].starts_with(':') || item[at..].starts_with(":="))
        })
    };
    method.is_some_and(|method| !is_safe_method(method))
        || operands.skip(1).any(is_body)
        || arguments().has_flag(words!["-d" "--download" "-o" "--output" "--raw" "--session"])
}
