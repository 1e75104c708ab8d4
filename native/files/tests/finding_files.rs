//! Which files are read, and what is said of the others.

mod support;

use std::fs::{self, File};
use std::io::Write;
use std::ops::ControlFlow::Continue;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::json;
use support::{HOUR, START, Script, case, folder, moment, replay, run, scan_of};
use tooltime_files::scan::{ProjectFilter, Scan};

const SINCE: i64 = START + 100 * HOUR;

fn task_at(id: &str, at: i64) -> Script {
    Script::at(id, at).user("Go").answer(5)
}

/// The sessions that have a task since [`SINCE`], and whether the file was parsed, as its damage shows.
fn read_since(content: &str, modified_at: i64) -> (Vec<String>, bool) {
    let files = folder(&[("a.jsonl", &content.replacen('\n', "\ndamage\n", 1))]);
    let file = File::options().write(true).open(files.path().join("a.jsonl")).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_millis(modified_at as u64)).unwrap();
    let (tasks, summary) = run(&Scan { since: Some(moment(SINCE)), ..scan_of(files.path()) });
    assert!(summary.has_tasks);
    (tasks.iter().map(|task| task.task().session_id.to_string()).collect(), summary.skipped_line_count > 0)
}

#[test]
fn openclaws_renamed_files_are_read() {
    assert_eq!(replay(&case("archived")).len(), 3);
    let session = task_at("s", START).text();
    assert!(replay(folder(&[("a.jsonl.lock", &session), ("a.jsonl.1.tmp", &session)]).path()).is_empty());
}

#[test]
fn compressed_logs_in_a_folder_are_named_and_counted() {
    let files = folder(&[]);
    for name in ["a.jsonl.zst", "b.jsonl", "c.jsonl.deleted.1.zst", "d.jsonl.zst", "e.jsonl.zst"] {
        fs::write(files.path().join(name), b"\x28\xb5\x2f\xfd\x04\x58").unwrap();
    }
    let warnings = run(&scan_of(files.path())).1.warnings;
    assert!(
        warnings[..3]
            .iter()
            .all(|warning| warning.contains("compressed with zstd") && warning.contains("zstd -dc"))
    );
    assert_eq!(warnings[3..], ["In all, 5 compressed files were not read."]);
}

#[test]
fn an_old_log_is_not_parsed_and_a_recent_one_is_whatever_the_files_time() {
    let recent = task_at("s", START).wait(200 * HOUR).user("Again").answer(5);
    let long_last_line = recent.clone().entry("custom", json!({"zzz": "x".repeat(200_000)}));
    for modified_at in [START, SINCE + HOUR] {
        assert_eq!(read_since(&task_at("s", START).text(), modified_at), (vec![], false));
        for script in [&recent, &long_last_line] {
            assert_eq!(read_since(&script.text(), modified_at), (vec!["s".to_owned()], true));
        }
    }
}

#[test]
fn a_recent_session_is_found_between_old_ones_in_one_file() {
    let padded = |id, at| task_at(id, at).entry("custom", json!({"data": "x".repeat(100_000)})).text();
    let joined = padded("old", START) + &padded("new", SINCE) + &padded("older", START - HOUR);
    assert_eq!(read_since(&joined, SINCE).0, ["new"]);
}

#[test]
fn another_projects_old_logs_are_not_this_projects_tasks() {
    let files = folder(&[("a.jsonl", &task_at("s", START).text())]);
    let project = Some(ProjectFilter::Folder("/elsewhere".into()));
    assert!(!run(&Scan { since: Some(moment(SINCE)), project, ..scan_of(files.path()) }).1.has_tasks);
}

#[test]
fn what_is_added_to_a_file_during_the_scan_is_left_unread() {
    let texts: Vec<_> = (0..50)
        .map(|serial| (format!("{serial:02}.jsonl"), task_at("s", START + serial * HOUR).text()))
        .collect();
    let files = folder(&texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    let mut last = File::options().append(true).open(files.path().join("49.jsonl")).unwrap();
    let summary = scan_of(files.path()).run(&|_, _| {}, |_| {
        last.write_all(task_at("late", SINCE).text().as_bytes()).unwrap();
        Continue(())
    });
    assert_eq!(summary.task_count, 50);
}
