//! What must hold for any command.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tooltime_core::classify::shell::{ShellCall, classify, classify_powershell};
use tooltime_core::classify::{Project, is_writing_sql};

const LONGEST: usize = 32_768;

const TABLES: [&str; 5] = [
    include_str!("shell/syntax.txt"),
    include_str!("shell/runners.txt"),
    include_str!("shell/searches.txt"),
    include_str!("shell/tools.txt"),
    include_str!("shell/clients.txt"),
];

fn judge(command: &str) -> ShellCall {
    classify(command, &Project::new("/home/ada/shop", Some("/home/ada")))
}

fn judge_powershell(command: &str) -> ShellCall {
    classify_powershell(command, &Project::new(r"C:\code\shop", None))
}

/// PowerShell's words and punctuation in any order.
fn powershell_jumble() -> impl Strategy<Value = String> {
    let words = select(include_str!("shell/powershell.txt").split_whitespace().collect::<Vec<_>>());
    let piece = prop_oneof![
        4 => words.prop_map(|word| format!("{word} ")),
        1 => "[-$(){}<>|&;'\"`\\\\#=@*, \n\u{1}\u{2}é🦀]{1,3}",
    ];
    prop::collection::vec(piece, 0..10).prop_map(|pieces| pieces.concat())
}

fn known_commands() -> Vec<&'static str> {
    let is_case = |line: &&str| !line.is_empty() && !line.starts_with("= ") && !line.starts_with("//");
    TABLES.iter().flat_map(|table| table.lines()).filter(is_case).collect()
}

/// Commands that more can be appended to: no comment, heredoc or trailing `&`.
fn open_command() -> impl Strategy<Value = &'static str> {
    let is_open = |command: &&str| !command.contains(['#', '⏎']) && !command.ends_with('&');
    select(known_commands().into_iter().filter(is_open).collect::<Vec<_>>())
}

/// Real words and shell punctuation in any order.
fn jumble() -> impl Strategy<Value = String> {
    let words = select(known_commands().into_iter().flat_map(str::split_whitespace).collect::<Vec<_>>());
    let piece = prop_oneof![
        4 => words.prop_map(|word| format!("{word} ")),
        1 => "[-$(){}<>|&;'\"`\\\\#=~*/ \n\u{1}\u{2}é🦀]{1,3}",
    ];
    prop::collection::vec(piece, 0..10).prop_map(|pieces| pieces.concat())
}

fn is_coherent(call: &ShellCall) -> bool {
    let is_test = call.operation.as_str().starts_with("test");
    (call.mutates || !call.operation.always_mutates())
        && call.scope.is_some() == (is_test || call.operation.as_str() == "search")
        && (is_test || !call.whole_suite && !call.is_gate)
        && (call.mutates || !call.changes_sources && call.bare_work.is_none())
        && !(call.is_probe && call.changes_sources)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gets_a_coherent_answer(text in prop_oneof![jumble(), ".{0,40}"]) {
        prop_assert!(is_coherent(&judge(&text)));
    }

    #[test]
    fn a_damaged_command_gets_a_coherent_answer(command in open_command(), at in 0..80_usize, noise in jumble()) {
        let (head, tail) = command.split_at_checked(at).unwrap_or((command, ""));
        let damaged = format!("{head}{noise}{tail}");
        prop_assert!(is_coherent(&judge(head)) && is_coherent(&judge(&damaged)));
    }

    #[test]
    fn adding_a_write_mutates(
        command in open_command(),
        form in select(&["@ > out", "@ && rm x", "@ | tee out", "rm x; @", "(@) >> out", "@; echo $(rm x)"][..]),
    ) {
        let call = judge(&form.replace('@', command));
        prop_assert!(call.mutates && call.changes_sources);
    }

    #[test]
    fn a_filter_changes_neither_the_verdict_nor_the_work(command in open_command()) {
        let plain = judge(command);
        prop_assume!(plain.work.is_some() && !plain.only_sleeps);
        let filtered = judge(&format!("cd /home/ada/shop && {command} 2>&1 | tail -5"));
        prop_assert_eq!(
            (plain.operation, plain.scope, plain.mutates, plain.work),
            (filtered.operation, filtered.scope, filtered.mutates, filtered.work)
        );
    }

    #[test]
    fn rtk_before_a_program_changes_nothing(command in open_command()) {
        let plain = judge(command);
        let program = command.split(' ').next().unwrap_or("");
        let is_keyword =
            "if for while until case function time read test".split(' ').any(|word| word == program);
        if plain.work.is_some() && !is_keyword && program.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            prop_assert_eq!(judge(&format!("rtk {command}")), plain);
        }
    }

    #[test]
    fn any_powershell_gets_a_coherent_answer(text in prop_oneof![powershell_jumble(), ".{0,40}"]) {
        prop_assert!(is_coherent(&judge_powershell(&text)));
        let after_a_write = format!("Remove-Item a; {text}");
        prop_assert!(judge_powershell(&after_a_write).changes_sources);
    }

    #[test]
    fn writing_sql_is_not_hidden_by_what_follows(text in jumble()) {
        let script = format!("select 1; drop table carts; {text}");
        prop_assert!(is_writing_sql(&script));
    }
}

#[test]
fn deep_nesting_mutates_on_a_small_stack() {
    let nestings = [
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo $(", ")"),
        ("echo \"$(", ")\""),
        ("echo ${a:-", "}"),
        ("cat <(", ")"),
        ("if true; then ", "; fi"),
        ("for a in b; do ", "; done"),
        ("case a in a) ", ";; esac"),
        ("f() { ", "; }"),
        ("cat <<E\n$(", ")"),
        ("env ", ""),
        ("eval ", ""),
        ("xargs ", ""),
        ("npx ", ""),
        ("rtk ", ""),
        ("uv run ", ""),
        ("find -exec ", ""),
        ("node_modules/.bin/node ", ""),
    ];
    let check = move || {
        for (open, close) in nestings {
            let depth = LONGEST / (open.len() + close.len()) - 1;
            assert!(judge(&format!("{}ls{}", open.repeat(depth), close.repeat(depth))).mutates, "{open}");
        }
        for (open, close) in [("(", ")"), ("if ($?) { ", " }"), ("$a = ", ""), ("ls | % { ", " }")] {
            let depth = LONGEST / (open.len() + close.len()) - 1;
            let command = format!("{}ls{}", open.repeat(depth), close.repeat(depth));
            assert!(judge_powershell(&command).mutates, "{open}");
        }
        assert!(judge(&format!("yarn {}test", "workspace a ".repeat(2_000))).mutates);
    };
    std::thread::Builder::new().stack_size(512 * 1024).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_command_that_grows_without_bound_mutates() {
    assert!(judge(&format!("a=xx; {} ls", "a=$a$a; ".repeat(100))).mutates);
    assert!(judge("a='eval $a; eval $a; eval $a; eval $a'; eval $a").mutates);
}

#[test]
fn long_flat_commands_are_still_read() {
    for part in ["ls; ", "cat a | ", "cd a && ", "a=b ", "grep -e a b || "] {
        assert!(!judge(&format!("{}ls", part.repeat(LONGEST / part.len() - 1))).mutates, "{part}");
    }
}
