//! Everyday tools: those that only look, the flags that make them write, and those that always may.

use super::arguments::{Argument, Arguments, Words, has_flag, subcommands, words};
use super::logs::output_to;
use super::stream_editors::{awk, sed};
use crate::classify::shell::effect::Effect;
use crate::classify::shell::state::Shell;
use crate::model::Program;

pub fn look_up(name: &str, args: &[&str], shell: &mut Shell) -> Option<Effect> {
    let has = |values: Words, flags: Words| Arguments::clustered(args, values).has_flag(flags);
    let operands = |values: Words| Arguments::clustered(args, values).operands();
    let (program, writes) = match name {
        "cat" | "bat" | "batcat" | "zcat" | "bzcat" | "xzcat" | "less" | "more" | "nl" => {
            (Program::Cat, false)
        }
        "head" => (Program::Head, false),
        "tail" => (Program::Tail, false),
        "wc" => (Program::Wc, false),
        "ls" | "eza" | "exa" | "lsd" => (Program::Ls, false),
        "du" => (Program::Du, false),
        "lsof" => (Program::Lsof, false),
        "jq" => (Program::Jq, false),
        "diff" | "cmp" | "colordiff" => (Program::Diff, false),
        "ps" | "pgrep" | "pidof" | "pstree" | "top" => (Program::Ps, false),
        "sed" | "gsed" => return Some(sed(args)),
        "awk" | "gawk" | "mawk" | "nawk" => return Some(awk(args)),
        "tee" => {
            let writes = operands(words![]).map(|path| output_to(path, shell));
            return Some(writes.fold(Effect::read(Program::TextTool), Effect::and));
        }
        "sort" => {
            (Program::Sort, has(words!["-k" "-t" "-S" "-T"], words!["-o" "--output" "--compress-program"]))
        }
        "uniq" => (Program::Sort, operands(words!["-f" "-s" "-w"]).count() > 1),
        "xxd" => (Program::TextTool, operands(words!["-l" "-s" "-c" "-g" "-o"]).count() > 1),
        "shuf" | "base64" | "iconv" => {
            (Program::TextTool, has(words!["-f" "-t" "-n"], words!["-o" "--output"]))
        }
        "yq" | "xq" => (Program::Jq, has(words!["-o" "-p" "-I"], words!["-i" "--inplace" "--in-place" "-s"])),
        "xmllint" => (Program::TextTool, has_flag(args, words!["-o" "--output"])),
        "tree" => (Program::Tree, has(words!["-I" "-P" "-L"], words!["-o"])),
        "date" => (Program::SystemInfo, has(words!["-d" "-r" "-f" "-I" "-v"], words!["-s" "--set"])),
        "hostname" => (Program::SystemInfo, operands(words![]).next().is_some()),
        "ifconfig" | "mount" => (Program::SystemInfo, operands(words![]).count() > 1),
        "ip" => (Program::SystemInfo, !matches!(subcommands(args, words![]).1, "" | "show" | "list" | "get")),
        "openssl" if matches!(args, ["x509" | "version" | "verify" | "s_client" | "dgst" | "rand", ..]) => {
            (Program::FileTool, has_flag(args, words!["-out" "-CAcreateserial"]))
        }
        "sysctl" => (
            Program::SystemInfo,
            args.iter().any(|word| word.contains('=') || matches!(*word, "-p" | "--system")),
        ),
        "dmesg" => (Program::SystemInfo, has(words![], words!["-c" "-C" "--clear"])),
        "nvidia-smi" => (Program::SystemInfo, !args.iter().all(|word| is_gpu_query(word))),
        "journalctl" => {
            (Program::Journalctl, args.iter().any(|word| word.starts_with("--vacuum") || *word == "--rotate"))
        }
        "kill" => (Program::Kill, !matches!(args, ["-0" | "-l", ..])),
        "crontab" => (Program::SystemInfo, args != ["-l"]),
        "tar" => (Program::Tar, !lists_archive(args)),
        "unzip" => (Program::Zip, !has(words!["-d" "-x" "-P"], words!["-l" "-p" "-t" "-v" "-Z"])),
        "gzip" | "gunzip" | "xz" | "bzip2" | "zstd" => {
            (Program::Zip, !has(words![], words!["-c" "--stdout" "-l" "-t"]))
        }
        _ if words![name in "cut" "tr" "column" "paste" "join" "comm" "tac" "rev" "fold" "fmt" "expand"
            "unexpand" "od" "hexdump" "strings" "basename" "dirname" "bc" "numfmt" "envsubst" "md5sum"
            "xcbeautify" "xcpretty" "tparse" "md5" "shasum" "sha1sum" "sha256sum" "sha512sum" "cksum"] =>
        {
            (Program::TextTool, false)
        }
        _ if words![name in "stat" "file" "readlink" "realpath" "cloc" "tokei" "scc" "nm" "objdump"
            "readelf" "ldd" "otool" "size" "zipinfo" "pdfinfo" "ffprobe" "identify" "getfacl"] =>
        {
            (Program::FileTool, false)
        }
        _ if words![name in "which" "whereis" "whoami" "id" "groups" "uname" "arch" "printenv" "uptime"
            "df" "free" "nproc" "lscpu" "lsblk" "lsusb" "lspci" "vmstat" "vm_stat" "iostat" "netstat" "ss"
            "getconf" "getent" "locale" "sw_vers" "lsb_release" "man" "who" "tty" "pkg-config"
            "dpkg-query" "apt-cache"] =>
        {
            (Program::SystemInfo, false)
        }
        _ => return None,
    };
    // A filter that writes leaves its pipeline's rank alone, so `grep … | tee out` is still a search.
    Some(if is_filter(&[name]) {
        Effect::read(program).writing_if(writes)
    } else {
        Effect::read_if(!writes, program)
    })
}

/// Programs that are known only by name, so that their time can be reported.
pub fn always_mutating(name: &str) -> Option<Program> {
    Some(match name {
        "touch" | "ln" | "chmod" | "chown" | "rmdir" | "mktemp" | "truncate" | "dd" | "install" | "split" => {
            Program::FileTool
        }
        "pkill" | "killall" => Program::Kill,
        "cc" | "c++" | "gcc" | "g++" | "clang" | "clang++" | "nvcc" => Program::Compiler,
        "tsgo" | "vue-tsc" => Program::Tsc,
        "basedpyright" => Program::Pyright,
        "goimports" | "gofumpt" => Program::Gofmt,
        "rustfmt" => Program::CargoFmt,
        "pdflatex" | "xelatex" | "lualatex" | "latexmk" | "tectonic" => Program::Latex,
        "pg_dump" | "pg_restore" | "mysqldump" | "mongodump" | "mongorestore" => Program::DatabaseDump,
        "apt-get" => Program::Apt,
        "nix-shell" | "nix-build" => Program::Nix,
        "ansible-playbook" => Program::Ansible,
        "hf" => Program::HuggingFace,
        "gsutil" => Program::Gcloud,
        "tofu" => Program::Terraform,
        "7z" => Program::Zip,
        "torchrun" | "accelerate" | "ipython" => Program::Python,
        "uvicorn" | "gunicorn" | "flask" | "streamlit" | "nodemon" | "http-server" | "serve" => {
            Program::DevServer
        }
        "pi" | "claude" | "codex" | "gemini" | "aider" | "opencode" | "cursor-agent" => Program::Subagent,
        "subagent" | "other" => return None,
        _ => return Program::parse(name),
    })
}

/// Whether a command that changes nothing would only pick from or reshape its input.
pub fn is_filter(words: &[&str]) -> bool {
    words.first().is_some_and(|&name| {
        words![name in "head" "tail" "grep" "egrep" "fgrep" "rg" "ag" "sed" "awk" "gawk" "sort" "uniq"
            "wc" "cut" "tr" "jq" "yq" "cat" "bat" "less" "more" "nl" "column" "tac" "rev" "fold" "fmt"
            "paste" "strings" "tee" "xxd" "od" "hexdump" "base64" "xcbeautify" "xcpretty" "tparse"]
    })
}

/// Whether writing to a path changes anything.
pub fn is_file(path: &str) -> bool {
    !(words![path in "/dev/null" "/dev/stdin" "/dev/stdout" "/dev/stderr" "/dev/tty"]
        || path.starts_with("/dev/fd/"))
}

fn is_gpu_query(word: &str) -> bool {
    !word.starts_with('-')
        || word.starts_with("--query")
        || word.starts_with("--format")
        || words![word in "-L" "-q" "-i" "-l" "-d"]
}

/// tar's first argument may be a cluster without its dash.
fn lists_archive(args: &[&str]) -> bool {
    args.first().is_some_and(|mode| !mode.starts_with('-') && mode.contains('t'))
        || Arguments::clustered(args, words!["-f" "-C"])
            .any(|argument| matches!(argument, Argument::Flag("-t" | "--list", _)))
}
