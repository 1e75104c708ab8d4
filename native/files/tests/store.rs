//! The store on disk: what it keeps, in which order it is read, and when it deletes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use tooltime_core::detect::Catalog;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::trace::{Call, Trace};
use tooltime_core::model::vocabulary::Source;
use tooltime_core::wire::Decoder;
use tooltime_core::wire::line::{self, TraceLine};
use tooltime_files::config::{Environment, Expiry, Retention};
use tooltime_files::store::{Gap, GapCause, Store, Writer};

const FIRST_RELEASE: &str = include_str!("../../../tests/fixtures/stored/traces-v1.jsonl");

fn catalog() -> &'static Catalog {
    tooltime_detectors::catalog().unwrap()
}

fn id(name: &str) -> Id {
    Id::parse(name).unwrap()
}

fn store_of(agent_dir: &Path, project: &str) -> Store {
    Store::new(&Environment { cwd: project.into(), agent_dir: agent_dir.into(), ..Environment::default() })
}

/// A recorded task with calls, which begins `hour` hours into 2026.
fn task(hour: u64) -> Trace {
    let traces = FIRST_RELEASE.lines().map(|line| line::read(line, Decoder(catalog().everything())));
    let mut traces =
        traces.filter_map(|line| if let TraceLine::Trace(trace) = line { Some(*trace) } else { None });
    let model = traces.find(|trace| !trace.calls.is_empty()).unwrap();
    let at = |ms| Moment::from_epoch_ms((1_767_225_600_000 + hour * 3_600_000 + ms) as f64).unwrap();
    let (started_at, completed_at) = (at(0), at(model.task_wall_ms));
    Trace { task_id: id(&format!("t{hour}")), started_at, completed_at, source: None, ..model }
}

fn save(writer: &mut Writer, trace: &Trace, max_tasks: u64) {
    writer.append(trace).and_then(|()| writer.keep_newest(max_tasks)).unwrap();
}

/// The traces, the problems, and whether that was all.
fn read(store: &Store, max_bytes: u64) -> (Vec<Trace>, Vec<String>, bool) {
    let (mut traces, mut problems) = (Vec::new(), Vec::new());
    let is_whole =
        store.read(Decoder(catalog().everything()), Moment::EARLIEST, max_bytes, &mut problems, |trace| {
            traces.push(trace)
        });
    (traces, problems, is_whole)
}

fn file_of_age(store: &Store, days: u64) -> PathBuf {
    let mut writer = Writer::new(store, &id("old"));
    save(&mut writer, &task(days), 10);
    let path = newest_file(store);
    let file = File::options().append(true).open(&path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
    path
}

fn newest_file(store: &Store) -> PathBuf {
    store.files(false, &mut Vec::new()).remove(0).0
}

/// About a mebibyte long, once it is stored.
fn long_task(hour: u64) -> Trace {
    let mut trace = task(hour);
    let instant = Call { duration_ms: 0, ..trace.calls[0].clone() };
    trace.calls.extend((100..5_000).map(|sequence| Call { sequence, ..instant.clone() }));
    trace
}

fn ids_in(store: &Store) -> Vec<String> {
    let mut traces = read(store, u64::MAX).0;
    traces.sort_by_key(|trace| trace.completed_at);
    traces.iter().map(|trace| trace.task_id.to_string()).collect()
}

fn expiry(project: Retention) -> Expiry {
    Expiry { user: Retention::Days(30), project }
}

#[cfg(unix)]
#[test]
fn a_store_of_the_first_release_opens_whole_and_stays_as_it_is() {
    let agent_dir = tempfile::tempdir().unwrap();
    // The first 20 hex digits of SHA-256 over "/project".
    let file = agent_dir.path().join("state/pi-tooltime/ea0135bca5e3bd815f5b/session-0.jsonl");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, FIRST_RELEASE).unwrap();
    let store = store_of(agent_dir.path(), "/project");
    store.expire(expiry(Retention::Days(365)));

    let (traces, problems, is_whole) = read(&store, u64::MAX);
    assert_eq!((problems.len(), is_whole), (0, true));
    let parsed = |line: &str| serde_json::from_str::<Value>(line).unwrap();
    let rewritten: Vec<_> = traces.iter().map(|trace| parsed(&trace.to_line())).collect();
    assert_eq!(rewritten, FIRST_RELEASE.lines().map(parsed).collect::<Vec<_>>());
    assert_eq!(fs::read_to_string(file).unwrap(), FIRST_RELEASE);
}

#[test]
fn a_file_keeps_its_newest_tasks_and_a_torn_line_costs_no_other() {
    let agent_dir = tempfile::tempdir().unwrap();
    let store = store_of(agent_dir.path(), "/project");
    let mut writer = Writer::new(&store, &id("session"));
    (0..5).for_each(|hour| save(&mut writer, &task(hour), 3));
    assert_eq!(read(&store, u64::MAX), (vec![task(2), task(3), task(4)], Vec::new(), true));

    let gap =
        Gap { cause: GapCause::MaxTasks, until: task(1).completed_at, session_id: "session".to_owned() };
    assert_eq!(store.gaps(false), [gap]);

    let text = fs::read_to_string(newest_file(&store)).unwrap();
    fs::write(newest_file(&store), &text[..text.len() - 9]).unwrap();
    let (traces, problems, _) = read(&store, u64::MAX);
    assert_eq!(traces, [task(2), task(3)]);
    assert!(matches!(&problems[..], [problem] if problem.ends_with("skipped 1 damaged line")));
}

#[test]
fn an_import_too_large_for_one_file_is_kept_whole_and_does_not_displace_newer_tasks() {
    let agent_dir = tempfile::tempdir().unwrap();
    let store = store_of(agent_dir.path(), "/project");
    let mut writer = Writer::new(&store, &id("today"));
    save(&mut writer, &task(1_000), 10);

    let just_one_task = fs::metadata(newest_file(&store)).unwrap().len();
    let mut importer = Writer::new(&store, &id("today"));
    for trace in (0..20).map(|hour| Trace { source: Some(Source::PiSession), ..long_task(hour) }) {
        importer.import(&trace, trace.completed_at).unwrap();
    }
    assert!(store.files(false, &mut Vec::new()).len() > 2, "the import should need several files");
    let (traces, problems, is_whole) = read(&store, u64::MAX);
    assert_eq!((traces.len(), problems.len(), is_whole), (21, 0, true));

    assert_eq!(read(&store, just_one_task), (vec![task(1_000)], Vec::new(), false));
}

#[test]
fn a_projects_longer_retention_holds_wherever_pi_runs() {
    let agent_dir = tempfile::tempdir().unwrap();
    let [keeper, other] = ["/keeper", "/other"].map(|project| store_of(agent_dir.path(), project));
    let files = [file_of_age(&keeper, 60), file_of_age(&keeper, 400), file_of_age(&other, 60)];
    let survivors = || files.each_ref().map(|file| file.exists());
    keeper.note_retention(Retention::Days(365)).unwrap();

    other.expire(expiry(Retention::Unset));
    assert_eq!(survivors(), [true, false, false]);
    for retention in [Retention::Unread, Retention::InDoubt] {
        keeper.expire(expiry(retention));
        other.expire(expiry(Retention::Days(1)));
        assert!(files[0].exists(), "{retention:?}");
    }
    keeper.expire(expiry(Retention::Unset));
    assert!(!files[0].exists() && !keeper.project_dir().join("retention.json").exists());
    assert!(matches!(&keeper.gaps(false)[..], [Gap { cause: GapCause::RetentionDays, .. }]));
}

#[test]
fn doubt_deletes_nothing_and_a_shorter_retention_is_for_the_project_itself_to_apply() {
    let agent_dir = tempfile::tempdir().unwrap();
    let [project, other] = ["/project", "/other"].map(|project| store_of(agent_dir.path(), project));
    let files = [file_of_age(&project, 5), file_of_age(&project, 60)];
    other.expire(Expiry { user: Retention::InDoubt, project: Retention::Unset });
    fs::write(project.project_dir().join("retention.json"), "{").unwrap();
    other.expire(expiry(Retention::Unset));
    assert!(files[1].exists());

    project.note_retention(Retention::Days(1)).unwrap();
    other.expire(expiry(Retention::Unset));
    assert_eq!(files.each_ref().map(|file| file.exists()), [true, false]);
    project.expire(expiry(Retention::Days(1)));
    assert!(!files[0].exists());
}

#[test]
fn a_note_in_its_stored_form_keeps_its_projects_files() {
    let agent_dir = tempfile::tempdir().unwrap();
    let [project, other] = ["/project", "/other"].map(|project| store_of(agent_dir.path(), project));
    let files = [file_of_age(&project, 60), file_of_age(&project, 400)];
    project.note_retention(Retention::Days(1)).unwrap();
    fs::write(project.project_dir().join("retention.json"), r#"{"retentionDays":365}"#).unwrap();
    other.expire(expiry(Retention::Unset));
    assert_eq!(files.each_ref().map(|file| file.exists()), [true, false]);
}

#[test]
fn a_claim_shows_whether_its_holder_lives() {
    let agent_dir = tempfile::tempdir().unwrap();
    let store = store_of(agent_dir.path(), "/project");
    let claim = store.claim(&id("session")).unwrap();
    fs::write(store.project_dir().join("session.0.running"), "").unwrap();
    assert_eq!(store.running_sessions(), ["session".to_owned()].into());
    let crashes = store.gaps(false);
    assert!(
        matches!(&crashes[..], [Gap { cause: GapCause::Crash, session_id, .. }] if session_id == "session")
    );
    assert_eq!([store.note_crashes(), store.note_crashes()], [crashes.clone(), Vec::new()]);
    drop(claim);
    assert_eq!((store.running_sessions().len(), store.gaps(false)), (0, crashes));
    assert_eq!(read(&store, u64::MAX), (Vec::new(), Vec::new(), true));
}

#[test]
fn erasing_leaves_nothing_of_this_project_and_all_of_another() {
    let agent_dir = tempfile::tempdir().unwrap();
    let [project, other] = ["/project", "/other"].map(|project| store_of(agent_dir.path(), project));
    let [_, others_file] = [&project, &other].map(|store| file_of_age(store, 0));
    project.note_retention(Retention::Days(365)).unwrap();
    project.note_gap(&Gap::across_sessions(GapCause::Import, Moment::default())).unwrap();
    assert_eq!(project.erase(), [""; 0]);
    assert_eq!((fs::read_dir(project.project_dir()).unwrap().count(), others_file.exists()), (0, true));
}

#[test]
fn a_full_file_is_followed_by_a_new_one_and_max_tasks_counts_across_them() {
    let agent_dir = tempfile::tempdir().unwrap();
    let store = store_of(agent_dir.path(), "/project");
    let mut writer = Writer::new(&store, &id("session"));
    (0..20).for_each(|hour| writer.append(&long_task(hour)).unwrap());
    let sizes = || store.files(false, &mut Vec::new()).iter().map(|(_, it)| it.len()).collect::<Vec<_>>();
    assert!(sizes().len() == 2 && sizes().iter().all(|&size| size <= 16 << 20), "{:?}", sizes());
    assert_eq!((ids_in(&store).len(), store.gaps(false).len()), (20, 0));

    writer.keep_newest(18).unwrap();
    assert_eq!(ids_in(&store), (2..20).map(|hour| format!("t{hour}")).collect::<Vec<_>>());
    save(&mut writer, &task(20), 2);
    assert_eq!((ids_in(&store), sizes().len()), (vec!["t19".to_owned(), "t20".to_owned()], 1));
}

#[test]
fn neither_spending_between_tasks_nor_an_erased_task_counts_towards_max_tasks() {
    let agent_dir = tempfile::tempdir().unwrap();
    let store = store_of(agent_dir.path(), "/project");
    let mut writer = Writer::new(&store, &id("session"));
    (0..2).for_each(|hour| save(&mut writer, &task(hour), 2));
    store.erase();
    let odd_ones_are_tasks = |hour| Trace { between_tasks: hour % 2 == 0, ..task(hour) };
    (2..7).for_each(|hour| save(&mut writer, &odd_ones_are_tasks(hour), 2));
    assert_eq!((ids_in(&store).len(), store.gaps(false).len()), (5, 0));
    save(&mut writer, &task(7), 2);
    assert_eq!(ids_in(&store), ["t4", "t5", "t6", "t7"]);
}

#[test]
fn by_default_nothing_expires_and_a_projects_retention_reaches_no_other() {
    let agent_dir = tempfile::tempdir().unwrap();
    let [project, other] = ["/project", "/other"].map(|project| store_of(agent_dir.path(), project));
    let files = [file_of_age(&project, 4_000), file_of_age(&other, 4_000)];
    // Up to 1.1 this note made the project's retention longer than the default.
    fs::write(other.project_dir().join("retention.json"), r#"{"retentionDays":365}"#).unwrap();
    project.expire(Expiry::default());
    assert_eq!((files.each_ref().map(|file| file.exists()), project.gaps(true).len()), ([true, true], 0));
    project.expire(Expiry { user: Retention::Unset, project: Retention::Days(1) });
    assert_eq!(files.each_ref().map(|file| file.exists()), [false, true]);
    assert_eq!([project.gaps(false).len(), other.gaps(false).len(), other.gaps(true).len()], [1, 0, 1]);
}
