//! sed and awk, whose scripts can write files and run commands.

use super::arguments::{Argument, Arguments, Words, words};
use crate::classify::shell::effect::Effect;
use crate::classify::shell::syntax::UNKNOWN;
use crate::model::Program;

pub fn sed(args: &[&str]) -> Effect {
    let takes_value = words!["-e" "--expression" "-f" "--file" "-l"];
    let acts = words!["-i" "-I" "--in-place" "-f" "--file"];
    Effect::read_if(
        only_prints(args, takes_value, acts, |script| sed_only_prints(script).is_some()),
        Program::Sed,
    )
}

pub fn awk(args: &[&str]) -> Effect {
    let takes_value = words!["-F" "-v" "-e" "-f" "-i" "--file" "--assign" "--field-separator"];
    let acts = words!["-i" "--include" "-f" "--file" "-E" "-l" "-o" "-p"];
    Effect::read_if(only_prints(args, takes_value, acts, awk_only_prints), Program::Awk)
}

/// The scripts are the values of `-e`, or else the first operand.
fn only_prints(args: &[&str], takes_value: Words, acts: Words, is_harmless: fn(&str) -> bool) -> bool {
    let (mut first_operand, mut has_script) = (None, false);
    for argument in Arguments::clustered(args, takes_value) {
        match argument {
            Argument::Flag("-e" | "--expression", script) if is_harmless(script) => has_script = true,
            Argument::Flag("-e" | "--expression", _) => return false,
            Argument::Flag(flag, _) if acts(flag) => return false,
            Argument::Operand(operand) => first_operand = first_operand.or(Some(operand)),
            _ => {}
        }
    }
    has_script || first_operand.is_some_and(is_harmless)
}

/// `Some` if every command is known and none is `w`, `W` or `e`.
fn sed_only_prints(script: &str) -> Option<()> {
    let mut rest = script.as_bytes();
    // An unknown expansion may be an address, but then a command must follow it.
    let mut needs_command = false;
    while let Some(&byte) = rest.split_off_first() {
        match byte {
            _ if char::from(byte) == UNKNOWN => needs_command = true,
            b';' | b'\n' if needs_command => return None,
            b'0'..=b'9' | b',' | b'$' | b'+' | b'~' | b'!' | b'I' | b'M' | b' ' | b'\t' | b'\n' | b';' => {}
            b'/' => skip_regex(&mut rest, b'/')?,
            b'\\' => {
                let delimiter = *rest.split_off_first()?;
                skip_regex(&mut rest, delimiter)?;
            }
            b's' | b'y' => {
                let delimiter = *rest.split_off_first()?;
                let skip_source = if byte == b's' { skip_regex } else { skip_past };
                skip_source(&mut rest, delimiter)?;
                skip_past(&mut rest, delimiter)?;
                skip_while(&mut rest, |flag| b"gpiImM".contains(&flag) || flag.is_ascii_digit());
                needs_command = false;
            }
            b'a' | b'i' | b'c' | b'r' | b'#' => skip_while(&mut rest, |byte| byte != b'\n'),
            b':' | b'b' | b't' | b'T' => skip_while(&mut rest, |byte| byte != b'\n' && byte != b';'),
            _ if b"pPdDqQnNgGhHxlzF={}".contains(&byte) => needs_command = false,
            _ => return None,
        }
    }
    (!needs_command).then_some(())
}

/// `>` and `|` are a redirect only in a `print`, outside parentheses. Elsewhere they compare or join.
fn awk_only_prints(script: &str) -> bool {
    if script.starts_with(UNKNOWN) {
        return false;
    }
    let mut rest = script.as_bytes();
    let (mut is_printing, mut parentheses, mut previous) = (false, 0_usize, b'{');
    while let [byte, after @ ..] = rest {
        if rest.starts_with(b"system") && rest[6..].trim_ascii_start().starts_with(b"(") {
            return false;
        }
        if rest.starts_with(b"print") {
            (is_printing, parentheses) = (true, 0);
        }
        rest = after;
        match byte {
            b'"' if skip_past(&mut rest, b'"').is_none() => return false,
            b'/' if b"{}(,~!&|;=\n".contains(&previous) && skip_regex(&mut rest, b'/').is_none() => {
                return false;
            }
            b'#' => skip_while(&mut rest, |byte| byte != b'\n'),
            b'(' => parentheses += 1,
            b')' => parentheses = parentheses.saturating_sub(1),
            b';' | b'}' => is_printing = false,
            b'\n' if previous != b',' && previous != b'\\' => is_printing = false,
            b'|' if rest.starts_with(b"|") => rest = &rest[1..],
            b'|' => return false,
            b'>' if is_printing
                && parentheses == 0
                && !rest.trim_ascii_start().starts_with(b"\"/dev/std") =>
            {
                return false;
            }
            _ => {}
        }
        if !matches!(byte, b' ' | b'\t') {
            previous = *byte;
        }
    }
    true
}

fn skip_past(rest: &mut &[u8], delimiter: u8) -> Option<()> {
    loop {
        match *rest.split_off_first()? {
            byte if byte == delimiter => return Some(()),
            b'\\' => _ = rest.split_off_first(),
            _ => {}
        }
    }
}

/// Inside `[…]` the delimiter is an ordinary character.
fn skip_regex(rest: &mut &[u8], delimiter: u8) -> Option<()> {
    loop {
        match *rest.split_off_first()? {
            byte if byte == delimiter => return Some(()),
            b'\\' => _ = rest.split_off_first(),
            b'[' => *rest = &rest[rest.iter().position(|&byte| byte == b']')?..],
            _ => {}
        }
    }
}

fn skip_while(rest: &mut &[u8], skips: impl Fn(u8) -> bool) {
    *rest = &rest[rest.iter().take_while(|&&byte| skips(byte)).count()..];
}
