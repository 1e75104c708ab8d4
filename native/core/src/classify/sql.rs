//! Tells SQL that writes from SQL that only reads.
//!
//! The two questions lean opposite ways. Free text is innocent until it has the shape of a writing
//! statement; what a database client is given is guilty until every statement is known to read.

/// Whether free text (a custom tool's `query`, which may be prose) holds a writing SQL statement.
pub fn is_writing_sql(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let tokens: Vec<&str> = Tokens(&text).collect();
    tokens.split(|&token| token == ";").any(|statement| match statement {
        // These hold other statements, and prose seldom starts with them.
        ["with" | "explain" | "begin", ..] => (1..statement.len()).any(|at| starts_write(&statement[at..])),
        ["select", ..] => {
            statement.windows(2).any(|pair| pair[1] == "(" && is_writing_function(pair[0]))
                || statement.windows(3).any(|words| {
                    matches!(words, ["into", _, "from"] | ["into", "outfile" | "temp" | "table", _])
                })
        }
        _ => starts_write(statement),
    })
}

/// Whether every statement and client command in a script is known to change nothing.
pub(super) fn is_read_only_script(script: &str) -> bool {
    let script = script.to_ascii_lowercase();
    let mut tokens = Tokens(&script);
    let mut verb = None;
    while let Some(token) = tokens.next() {
        match (verb, token) {
            (_, ";") => verb = None,
            (_, "\\") | (None, ".") => {
                if !is_reading_client_command(tokens.client_command()) {
                    return false;
                }
                verb = None;
            }
            (None, "(") => {}
            (None, "pragma") if !tokens.next().is_some_and(|name| is_reading_pragma(name, tokens.0)) => {
                return false;
            }
            (None, _) if starts_read(token) => verb = Some(token),
            (None, _) | (Some("pragma"), "=") | (Some("set"), "global" | "persist" | "password") => {
                return false;
            }
            (Some("show"), _) => {}
            (Some(_), "insert" | "update" | "delete" | "merge" | "create" | "execute" | "into") => {
                return false;
            }
            (Some(_), _) if is_writing_function(token) => return false,
            (Some(_), _) => {}
        }
    }
    true
}

fn starts_write(tokens: &[&str]) -> bool {
    let soon = |wanted: &str| tokens.iter().take(24).any(|&token| token == wanted);
    match tokens {
        ["insert" | "replace" | "merge" | "upsert", "into", _, ..]
        | ["insert", "or" | "ignore" | "overwrite", _, _, ..]
        | ["delete", "from", _, ..]
        | ["delete", _, "from", _, _, "join" | "where" | "inner" | "left", ..]
        | ["truncate" | "rename" | "lock", "table", _, ..]
        | ["truncate", _]
        | ["truncate", _, "." | "," | "cascade" | "restart", ..]
        | ["vacuum"]
        | ["vacuum" | "reindex", "full" | "analyze" | "table" | "index" | "database", ..]
        | ["refresh", "materialized", ..]
        | ["comment", "on", "table" | "column", ..]
        | ["load", "data", "infile" | "local", ..]
        | ["call", _, "(", ..]
        | ["call", _, ".", _, "(", ..]
        | ["do", "$", ..]
        | ["copy", _, "from", "'" | "stdin", ..]
        | ["copy", _, "(", ..] => true,
        ["update", rest @ ..] => rest.iter().take(24).skip(1).any(|&token| token == "set") && soon("="),
        ["grant" | "revoke", "all" | "select" | "insert" | "update" | "delete" | "usage" | "execute", ..] => {
            true
        }
        ["create" | "alter" | "drop", rest @ ..] => {
            rest.iter().take(4).find(|word| !is_modifier(word)).is_some_and(|word| is_schema_object(word))
        }
        _ => false,
    }
}

#[rustfmt::skip]
fn is_modifier(word: &str) -> bool {
    matches!(word, "or" | "replace" | "temp" | "temporary" | "unique" | "materialized" | "virtual"
        | "unlogged" | "global" | "external" | "foreign")
}

#[rustfmt::skip]
fn is_schema_object(word: &str) -> bool {
    matches!(word, "table" | "index" | "view" | "schema" | "database" | "function" | "procedure"
        | "trigger" | "sequence" | "type" | "extension" | "role" | "user" | "policy" | "domain"
        | "publication" | "system")
}

#[rustfmt::skip]
fn starts_read(word: &str) -> bool {
    matches!(word, "select" | "with" | "show" | "explain" | "describe" | "desc" | "values" | "table"
        | "from" | "summarize" | "pragma" | "use" | "set" | "begin" | "start" | "commit" | "rollback"
        | "end")
}

#[rustfmt::skip]
fn is_writing_function(word: &str) -> bool {
    matches!(word, "nextval" | "setval" | "pg_terminate_backend" | "pg_cancel_backend" | "pg_reload_conf"
        | "pg_stat_reset" | "pg_stat_statements_reset" | "lo_export" | "lo_import" | "lo_unlink"
        | "dblink_exec" | "writefile" | "create_hypertable" | "schedule" | "unschedule")
        || ["pg_drop_", "pg_create_", "pg_switch_", "pg_promote"].iter().any(|verb| word.starts_with(verb))
}

/// A value in brackets sets a pragma, unless the pragma describes the table or index named there.
fn is_reading_pragma(name: &str, rest: &str) -> bool {
    let describes = ["info", "list", "check"].iter().any(|ending| name.ends_with(ending));
    !matches!(name, "optimize" | "wal_checkpoint" | "incremental_vacuum")
        && (describes || !rest.trim_start().starts_with('('))
}

/// psql's and mysql's `\` commands, and the `.` commands of sqlite3 and duckdb.
#[rustfmt::skip]
fn is_reading_client_command(name: &str) -> bool {
    let is_describe = name.starts_with('d') && name.len() <= 4;
    is_describe || matches!(name, "l" | "list" | "x" | "c" | "connect" | "conninfo" | "timing" | "pset"
        | "echo" | "q" | "t" | "a" | "z" | "sf" | "sv" | "g" | "gx" | "tables" | "schema" | "fullschema"
        | "indexes" | "indices" | "databases" | "dbinfo" | "headers" | "header" | "mode" | "width"
        | "separator" | "nullvalue" | "print" | "show" | "timer" | "quit" | "exit" | "help")
}

/// Words and single marks, without comments. A quoted string or name is the token `'`.
struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    fn take_bytes(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    fn word_length(&self) -> usize {
        self.0.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(self.0.len())
    }

    /// A client command's name. Its arguments end with the line, or where another statement starts.
    fn client_command(&mut self) -> &'a str {
        let name = self.take_bytes(self.word_length());
        let arguments = self.take_bytes(self.0.find(['\n', ';', '\\']).unwrap_or(self.0.len()));
        let sends_to_file = name.starts_with('g') && !arguments.trim().is_empty();
        if sends_to_file { "" } else { name }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        loop {
            self.0 = self.0.trim_start();
            let comment_end = match self.0.as_bytes() {
                [b'-', b'-', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => break,
            };
            self.0 = self.0.split_once(comment_end).map_or("", |(_, rest)| rest);
        }
        let first = self.0.chars().next()?;
        if matches!(first, '\'' | '"' | '`') {
            self.0 = self.0[1..].split_once(first).map_or(&self.0[1..], |(_, rest)| rest);
            return Some("'");
        }
        Some(self.take_bytes(self.word_length().max(first.len_utf8())))
    }
}
