//! Which files are read, and what is said of the others.

mod support;

use std::fs::{self, File};
use std::io::Write;
use std::ops::ControlFlow::Continue;
use std::time::{Duration, UNIX_EPOCH};

use flate2::Compression;
use flate2::write::GzEncoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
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

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(content).unwrap();
    packed.finish().unwrap()
}

fn zstd(content: &[u8]) -> Vec<u8> {
    compress_to_vec(content, CompressionLevel::Fastest)
}

fn read_packed(name: &str, packed: &[u8], since: Option<i64>) -> (usize, Vec<String>) {
    let files = folder(&[]);
    fs::write(files.path().join(name), packed).unwrap();
    let (tasks, summary) = run(&Scan { since: since.map(moment), ..scan_of(files.path()) });
    (tasks.len(), summary.problems.one_by_one())
}

#[test]
fn a_compressed_log_is_read_in_all_its_parts() {
    let (old, new) = (task_at("old", START).text(), task_at("new", SINCE).text());
    let skippable = b"\x50\x2a\x4d\x18\x02\0\0\0ab".to_vec();
    for (name, packed) in [
        ("a.jsonl.GZ", [gzip(old.as_bytes()), gzip(new.as_bytes())].concat()),
        ("a.jsonl.deleted.1.zst", [zstd(old.as_bytes()), skippable, zstd(new.as_bytes())].concat()),
    ] {
        assert_eq!(read_packed(name, &packed, None), (2, vec![]), "{name}");
        assert_eq!(read_packed(name, &packed, Some(SINCE)), (1, vec![]), "{name}");
    }
}

#[test]
fn a_compressed_log_that_is_cut_short_is_named_and_read_that_far() {
    let log = task_at("s", START).text();
    for (name, packed) in [("a.jsonl.gz", gzip(log.as_bytes())), ("a.jsonl.zst", zstd(log.as_bytes()))] {
        let (count, warnings) = read_packed(name, &[&packed[..], &packed[..20]].concat(), None);
        assert_eq!((count, warnings.len()), (1, 1), "{warnings:?}");
        assert!(warnings[0].contains(&format!("{name}: cannot be unpacked")), "{warnings:?}");
    }
}

#[test]
fn what_comes_before_the_cut_in_a_single_part_is_read_too() {
    let log = (0..1_000).fold(Script::new("s"), |log, _| log.wait(HOUR).user("Go").answer(5)).text();
    for (name, packed) in [("a.jsonl.gz", gzip(log.as_bytes())), ("a.jsonl.zst", zstd(log.as_bytes()))] {
        // The block that is cut is lost whole, and with zstd that can be a third of this log.
        let (count, warnings) = read_packed(name, &packed[..packed.len() - 20], None);
        assert!(
            count > 600 && warnings.iter().any(|it| it.contains("cannot be unpacked")),
            "{count}, {warnings:?}"
        );
    }
}

#[test]
fn logs_that_are_compressed_in_another_way_are_named_and_counted() {
    let files = folder(&[]);
    for name in ["a.jsonl.xz", "b.jsonl", "c.jsonl.deleted.1.xz", "d.jsonl.xz", "e.jsonl.xz"] {
        fs::write(files.path().join(name), b"\xfd7zXZ\0").unwrap();
    }
    let problems = run(&scan_of(files.path())).1.problems;
    let (every, brief) = (problems.one_by_one(), problems.in_brief());
    assert!(every.iter().all(|warning| warning.contains("compressed with xz") && warning.contains("xz -dc")));
    assert_eq!((every.len(), brief.len()), (5, 1));
    assert!(
        brief[0].starts_with("5 files have the same problem") && brief[0].ends_with(&every[0]),
        "{brief:?}"
    );
}

#[test]
fn a_very_long_log_is_handed_over_while_it_is_read_and_counts_once_beside_its_copy() {
    const TASKS: i64 = 9_000;
    let log =
        (0..TASKS).fold(Script::new("s"), |log, _| log.wait(HOUR).user("Go").bash("ls", 5).answer(5)).text();
    let files = folder(&[("a.jsonl", &log), ("copy.jsonl", &log)]);
    let (mut count, mut early_count) = (0, 0);
    let file = std::cell::Cell::new(0);
    scan_of(files.path()).run(&|done, _| file.set(done), |task| {
        assert_eq!((task.task().task_wall_ms, task.task().turns.len()), (1_010, 2));
        (count, early_count) = (count + 1, early_count + i64::from(file.get() == 0));
        Continue(())
    });
    assert!(count == TASKS && early_count > 0, "{count}, {early_count}");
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
