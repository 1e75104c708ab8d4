//! Everyday cmdlets and their aliases, each as the Unix program that does the same.

use super::syntax::{bash_word, is_plain_expression};
use super::{quoted, with_arguments};

/// `None` for a name that is no cmdlet of ours, and `Some(None)` for a use of one that is not understood.
pub fn as_bash(name: &str, args: &[&str], is_piped: bool) -> Option<Option<String>> {
    let parameters = Parameters(args);
    let program = match name {
        "set-location" | "cd" | "sl" | "chdir" | "push-location" | "pushd" => {
            return Some(with_arguments("cd", parameters.value(PATH, 0).as_slice()));
        }
        "get-childitem" | "gci" | "ls" | "dir" if parameters.has(&["recurse", "r", "depth"]) => {
            return Some(search("find", &parameters.paths(0), args));
        }
        "select-string" | "sls" if !is_piped || parameters.has(PATH) => {
            let paths = parameters.paths(usize::from(!parameters.has(&["pattern"])));
            return Some(search("grep -r pattern", &paths, args));
        }
        "start-sleep" | "sleep" => return Some(sleep(parameters)),
        "invoke-webrequest" | "iwr" | "invoke-restmethod" | "irm" => return Some(request(parameters)),
        "out-file" | "tee-object" | "tee" | "set-content" | "add-content" => {
            let file = parameters.value(PATH, 0).filter(|_| !parameters.has(&["variable"]));
            return Some(file.and_then(|file| Some(format!("tee {} {}", note(args)?, bash_word(file)?))));
        }
        "select-object" | "select" | "select-string" | "sls" | "where-object" | "where" | "?"
        | "sort-object" | "sort" | "measure-object" | "measure" | "group-object" | "get-unique"
        | "format-table" | "ft" | "format-list" | "fl" | "out-string" | "out-host" | "out-null"
        | "convertto-json" | "convertfrom-json" | "findstr" => return Some(filter(name, args)),
        // Without a block it calls the method that it is given.
        "foreach-object" | "foreach" | "%" => {
            return Some(filter(name, args).filter(|_| matches!(args, [block] if block.starts_with('{'))));
        }
        "get-content" | "gc" | "cat" | "type" if parameters.has(&["wait"]) => "tail -f",
        "get-content" | "gc" | "cat" | "type" => "cat",
        "get-childitem" | "gci" | "ls" | "dir" => "ls",
        "get-item" | "gi" | "test-path" | "resolve-path" | "get-filehash" => "stat",
        "get-location" | "gl" => "pwd",
        "pop-location" => "popd",
        "get-command" | "gcm" | "where.exe" => "which",
        "get-process" | "gps" => "ps",
        "get-date" => "uptime",
        "write-output" | "write-host" | "write" => "echo",
        "remove-item" | "ri" | "del" => "rm",
        "copy-item" | "copy" => "cp",
        "move-item" | "move" | "rename-item" => "mv",
        "new-item" | "ni" => "touch",
        "stop-process" | "taskkill" => "pkill",
        _ => return None,
    };
    Some(with_arguments(program, args))
}

const PATH: &[&str] = &["path", "literalpath", "filepath"];

/// The parameters of these cmdlets that take no value.
const SWITCHES: &[&str] = &[
    "recurse",
    "r",
    "force",
    "file",
    "directory",
    "name",
    "hidden",
    "simplematch",
    "casesensitive",
    "list",
    "quiet",
    "notmatch",
    "allmatches",
    "raw",
    "append",
    "nonewline",
    "usebasicparsing",
    "passthru",
];

/// A cmdlet's arguments: parameters, whose names ignore case, and operands.
#[derive(Clone, Copy)]
struct Parameters<'a>(&'a [&'a str]);

fn is_named(word: &str, names: &[&str]) -> bool {
    word.strip_prefix('-').is_some_and(|word| names.iter().any(|name| word.eq_ignore_ascii_case(name)))
}

impl<'a> Parameters<'a> {
    fn has(self, names: &[&str]) -> bool {
        self.0.iter().any(|word| is_named(word, names))
    }

    fn named(self, names: &[&str]) -> Option<&'a str> {
        self.0.windows(2).find(|pair| is_named(pair[0], names)).map(|pair| pair[1])
    }

    /// The value of a parameter that may also be given by its position among the operands.
    fn value(self, names: &[&str], position: usize) -> Option<&'a str> {
        let takes_value = |word: &str| word.starts_with('-') && !is_named(word, SWITCHES);
        let before = std::iter::once(&"").chain(self.0);
        let mut operands =
            self.0.iter().zip(before).filter(|(word, before)| !word.starts_with('-') && !takes_value(before));
        self.named(names).or_else(|| operands.nth(position).map(|(word, _)| *word))
    }

    fn paths(self, position: usize) -> Vec<&'a str> {
        match self.value(PATH, position) {
            Some(path) if path.contains(['"', '\'']) => vec![path],
            Some(paths) => paths.split(',').filter(|path| !path.is_empty()).collect(),
            None => vec!["."],
        }
    }
}

/// All the arguments as one flag that means nothing to any table, so that they still tell work apart.
/// `None` if one of them may run code.
fn note(args: &[&str]) -> Option<String> {
    let is_plain = |word: &&str| match word.strip_prefix('{').and_then(|block| block.strip_suffix('}')) {
        Some(expression) => is_plain_expression(expression),
        None => bash_word(word).is_some(),
    };
    args.iter().all(is_plain).then(|| quoted(&format!("--as={}", args.join(" "))))
}

fn filter(name: &str, args: &[&str]) -> Option<String> {
    Some(format!("cut {} {}", quoted(name), note(args)?))
}

fn search(program: &str, paths: &[&str], args: &[&str]) -> Option<String> {
    Some(format!("{} {}", with_arguments(program, paths)?, note(args)?))
}

fn sleep(parameters: Parameters) -> Option<String> {
    match parameters.named(&["milliseconds", "ms", "m"]) {
        Some(ms) => Some(format!("sleep {}", ms.parse::<f64>().ok()? / 1e3)),
        None => with_arguments("sleep", &[parameters.value(&["seconds", "s"], 0)?]),
    }
}

/// PowerShell accepts any unambiguous start of a parameter's name, so only those known to be harmless pass.
fn request(parameters: Parameters) -> Option<String> {
    const HARMLESS: &[&str] = &[
        "uri",
        "method",
        "headers",
        "usebasicparsing",
        "timeoutsec",
        "useragent",
        "erroraction",
        "skipcertificatecheck",
        "skiphttperrorcheck",
        "maximumredirection",
    ];
    let writes = parameters.0.iter().any(|word| word.starts_with('-') && !is_named(word, HARMLESS));
    let note = note(parameters.0);
    let method = parameters.named(&["method"]).and_then(bash_word).unwrap_or_else(|| "GET".into());
    Some(match note {
        Some(note) if !writes => format!("curl -X {method} {note}"),
        _ => format!("curl -X POST {}", quoted(&parameters.0.join(" "))),
    })
}
