//! rtk, which shortens a command's output. A hook puts it before the model's command, and a session file
//! keeps the command without it, so both must read the same.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::arguments::{skip_flags, words};
use super::run;
use super::wrappers::{leads, timeout_words};
use crate::classify::shell::effect::Effect;
use crate::classify::shell::state::Shell;
use crate::classify::shell::syntax::{Shape, Word};
use crate::model::Program;

static CAT: Word = Word { source: "cat", text: Cow::Borrowed("cat"), shape: Shape::Plain };

/// Takes rtk out of a simple command's words, where what remains is the command that it runs.
pub fn remove_prefix(written: &mut SmallVec<[&Word; 16]>) {
    let Some(at) = written.iter().position(|word| word.source == "rtk") else { return };
    let words: SmallVec<[&str; 16]> = written.iter().map(|word| &*word.text).collect();
    if !words[timeout_words(&words).end.min(at)..at].iter().all(|word| leads(word)) {
        return;
    }
    let Some(command) = wrapped(&words[at + 1..]) else { return };
    let (start, is_read) = (words.len() - command.len(), command[0] == "read");
    drop(words);
    if is_read {
        written[start] = &CAT;
    }
    written.drain(at..start);
}

/// rtk behind another wrapper, or with a verb that stands for no other program.
pub fn effect(args: &[&str], shell: &mut Shell) -> Effect {
    match (wrapped(args), skip_flags(args, words![])) {
        (Some(["read", ..]), _) => Effect::read(Program::Cat),
        (Some(command), _) => run(command, shell),
        (None, ["proxy" | "test" | "err" | "summary", script]) => shell.run_script(script),
        (None, ["lint", args @ ..]) => run(&[&["eslint"], args].concat(), shell),
        (None, [verb, ..]) if only_looks(verb) => Effect::read(Program::TextTool),
        (None, _) => Effect::unknown(),
    }
}

/// The command among rtk's arguments, which is never empty.
fn wrapped<'a>(args: &'a [&'a str]) -> Option<&'a [&'a str]> {
    match skip_flags(args, words![]) {
        // The hook also puts rtk before the shell's own `test -f file`.
        command @ ["test", first, ..] if first.starts_with(['-', '!']) => Some(command),
        ["proxy" | "test" | "err" | "summary", command @ ..] => {
            Some(skip_flags(command, words![])).filter(|command| match command {
                [script] => !script.contains(' '),
                command => !command.is_empty(),
            })
        }
        [verb, ..] if only_looks(verb) || matches!(*verb, "lint" | "init" | "config") => None,
        [] => None,
        command => Some(command),
    }
}

fn only_looks(verb: &str) -> bool {
    words![verb in "json" "log" "deps" "smart" "gain" "discover"]
}
