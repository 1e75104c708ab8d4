//! Database clients, which change nothing only if all their statements can be seen and only read.

use super::arguments::{Argument, Arguments, Words, skip_flags, words};
use crate::classify::shell::effect::{Effect, Rank};
use crate::classify::shell::state::Shell;
use crate::classify::sql::is_read_only_script;
use crate::model::Program;

struct Client {
    program: Program,
    has_clusters: bool,
    values: Words,
    /// Flags whose value is a statement.
    statements: Words,
    /// Flags that run a file that we cannot see, or write one.
    files: Words,
    /// Flags that list something in place of a statement.
    listings: Words,
    /// Whether the operands after the database are statements or files of them.
    runs_operands: bool,
    only_reads: fn(&str) -> bool,
}

const PSQL: Client = Client {
    program: Program::Psql,
    has_clusters: true,
    values: words!["-h" "-p" "-U" "-d" "-v" "-P" "-F" "-R" "--host" "--port" "--username" "--dbname" "--set"],
    statements: words!["-c" "--command"],
    files: words!["-f" "--file" "-o" "--output" "-L" "--log-file"],
    listings: words!["-l" "--list"],
    runs_operands: false,
    only_reads: is_read_only_script,
};

const MYSQL: Client = Client {
    program: Program::Mysql,
    // `-p` takes a password only when it is attached.
    values: words!["-h" "-P" "-u" "-D" "-S" "--host" "--port" "--user" "--database"],
    statements: words!["-e" "--execute" "--init-command"],
    files: words!["--tee"],
    listings: words![],
    ..PSQL
};

const SQLITE: Client = Client {
    program: Program::Sqlite,
    has_clusters: false,
    values: words!["-separator" "-nullvalue" "-newline" "-vfs"],
    statements: words!["-cmd" "-c" "-s"],
    files: words!["-init" "-f"],
    listings: words![],
    runs_operands: true,
    only_reads: is_read_only_script,
};

const MONGOSH: Client = Client {
    program: Program::Mongosh,
    values: words!["--host" "--port" "-u" "--username" "-p" "--password" "--authenticationDatabase"],
    statements: words!["--eval"],
    files: words!["-f" "--file"],
    only_reads: mongo_only_reads,
    ..SQLITE
};

const OTHER_SQL: Client = Client {
    program: Program::DatabaseClient,
    has_clusters: false,
    values: words![],
    statements: words!["-q" "-Q" "--query" "-e" "--execute" "-c" "--command"],
    files: words!["-i" "-f" "--file" "--queries-file" "-o"],
    listings: words![],
    ..PSQL
};

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    let (program, only_reads) = match name {
        "psql" | "pgcli" => PSQL.judge(args, shell),
        "mysql" | "mariadb" | "mycli" => {
            let args: Vec<&str> = args.iter().copied().filter(|word| !word.starts_with("-p")).collect();
            MYSQL.judge(&args, shell)
        }
        "sqlite3" | "sqlite" | "litecli" => SQLITE.judge(args, shell),
        "duckdb" => (Program::Duckdb, SQLITE.judge(args, shell).1),
        "mongosh" | "mongo" => MONGOSH.judge(args, shell),
        "clickhouse-client" | "clickhouse" | "sqlcmd" | "cqlsh" | "usql" | "snowsql" | "trino" => {
            OTHER_SQL.judge(args, shell)
        }
        "redis-cli" | "valkey-cli" => (Program::Redis, redis_only_reads(args, shell)),
        "pg_isready" => (Program::DatabaseClient, true),
        _ => return None,
    };
    Some(Effect::new(Rank::Query, program).writing_if(!only_reads))
}

impl Client {
    /// The program, and whether it only reads.
    fn judge(&self, args: &[&str], shell: &mut Shell) -> (Program, bool) {
        let takes_value = |flag: &str| (self.values)(flag) || (self.statements)(flag);
        let arguments = if self.has_clusters {
            Arguments::clustered(args, takes_value)
        } else {
            Arguments::whole(args, takes_value)
        };
        let (mut has_database, mut has_statement, mut only_reads) = (false, false, true);
        for argument in arguments {
            let statement = match argument {
                // These run before standard input is read, not in its place.
                Argument::Flag("-cmd" | "--init-command", prelude) => {
                    only_reads &= (self.only_reads)(prelude);
                    continue;
                }
                Argument::Flag(flag, statement) if (self.statements)(flag) => statement,
                Argument::Flag(flag, _) if (self.files)(flag) => return (self.program, false),
                Argument::Flag(flag, _) if (self.listings)(flag) => "",
                Argument::Operand(statement)
                    if self.runs_operands && std::mem::replace(&mut has_database, true) =>
                {
                    statement
                }
                _ => continue,
            };
            has_statement = true;
            only_reads &= (self.only_reads)(statement);
        }
        let input_only_reads = shell.take_input().map_or(has_statement, |script| (self.only_reads)(&script));
        (self.program, only_reads && input_only_reads)
    }
}

fn redis_only_reads(args: &[&str], shell: &mut Shell) -> bool {
    let takes_value = words!["-h" "-p" "-a" "-n" "-u" "-s" "-r" "-i" "--user" "--pass" "--pattern" "--count"];
    let has = |flags| Arguments::whole(args, takes_value).has_flag(flags);
    match skip_flags(args, takes_value) {
        _ if has(words!["--eval" "--pipe" "--rdb" "--cluster"]) => false,
        [] if has(words!["--scan" "--bigkeys" "--memkeys" "--stat" "--latency"]) => true,
        [] => shell
            .take_input()
            .is_some_and(|script| script.lines().all(|line| is_redis_read(line.split_whitespace()))),
        command => is_redis_read(command.iter().copied()),
    }
}

fn is_redis_read<'a>(command: impl Iterator<Item = &'a str>) -> bool {
    let mut command = command.map(str::to_ascii_lowercase);
    let Some(name) = command.next() else { return true };
    let name = name.as_str();
    if words![name in "config" "client" "memory" "slowlog" "object" "cluster" "xinfo"] {
        let reads = words!["get" "list" "info" "usage" "stats" "len" "encoding" "nodes" "stream" "groups"
            "consumers"];
        return command.next().is_some_and(|action| reads(&action));
    }
    words![name in "get" "mget" "getrange" "strlen" "exists" "type" "ttl" "pttl" "keys" "scan" "dbsize"
        "info" "ping" "echo" "time" "select" "role" "monitor" "randomkey" "hget" "hmget" "hgetall" "hkeys"
        "hvals" "hlen" "hexists" "hscan" "lrange" "llen" "lindex" "smembers" "scard" "sismember" "sscan"
        "zrange" "zrevrange" "zrangebyscore" "zcard" "zcount" "zscore" "zrank" "zscan" "xrange"
        "xrevrange" "xlen" "xread" "xpending" "pfcount" "json.get" "ft.search" "ft.info"]
}

/// The script is JavaScript, so every function that it calls must be known to read.
fn mongo_only_reads(script: &str) -> bool {
    let is_reading = words!["" "find" "findOne" "count" "countDocuments" "estimatedDocumentCount"
        "distinct" "aggregate" "limit" "skip" "sort" "project" "pretty" "toArray" "forEach" "map"
        "explain" "stats" "getIndexes" "getCollection" "getCollectionNames" "getSiblingDB" "getName"
        "serverStatus" "status" "version" "print" "printjson" "log" "stringify" "ObjectId" "ISODate"
        "Date" "function" "if" "for"];
    let is_ping = script.contains("ping") && script.matches('(').count() == 1 && script.contains("Command(");
    let mut called = script.split('(').rev().skip(1).map(|before| {
        before
            .trim_end()
            .rsplit(|letter: char| !letter.is_alphanumeric() && letter != ']')
            .next()
            .unwrap_or("")
    });
    let looks_like_code = script.contains('(') || script.starts_with("show ");
    is_ping
        || looks_like_code && called.all(is_reading) && !script.contains("$out") && !script.contains("$merge")
}
