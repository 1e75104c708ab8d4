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
use tooltime_files::config::{Environment, Expiry, ProjectRetention};
use tooltime_files::store::{Claimant, Store, Writer};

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
    writer.append([trace], max_tasks).unwrap();
}

/// The traces, the problems, and whether that was all.
fn read(store: &Store, max_bytes: u64) -> (Vec<Trace>, Vec<String>, bool) {
    let (mut traces, mut problems) = (Vec::new(), Vec::new());
    let is_whole =
        store.read(Decoder(catalog().everything()), max_bytes, &mut problems, |_, trace| traces.push(trace));
    (traces, problems, is_whole)
}

fn file_of_age(store: &Store, days: u64) -> PathBuf {
    let mut writer = Writer::new(store, &id("old"));
    save(&mut writer, &task(days), 10);
    let file = File::options().append(true).open(writer.path()).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
    writer.path().to_owned()
}

fn expiry(project: ProjectRetention) -> Expiry {
    Expiry { users_days: Some(30), project }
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
    store.expire(expiry(ProjectRetention::Days(365)));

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

    let text = fs::read_to_string(writer.path()).unwrap();
    fs::write(writer.path(), &text[..text.len() - 9]).unwrap();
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

    let long_task = |hour| {
        let mut trace = Trace { source: Some(Source::PiSession), ..task(hour) };
        let instant = Call { duration_ms: 0, ..trace.calls[0].clone() };
        trace.calls.extend((100..5_000).map(|sequence| Call { sequence, ..instant.clone() }));
        trace
    };
    let imported: Vec<_> = (0..20).map(long_task).collect();
    Writer::import(&store, &id("today"), &imported).unwrap();
    assert!(store.files(false, &mut Vec::new()).len() > 2, "the import should need several files");
    let (traces, problems, is_whole) = read(&store, u64::MAX);
    assert_eq!((traces.len(), problems.len(), is_whole), (21, 0, true));

    let just_one_task = fs::metadata(writer.path()).unwrap().len();
    assert_eq!(read(&store, just_one_task), (vec![task(1_000)], Vec::new(), false));
}

#[test]
fn a_projects_longer_retention_holds_wherever_pi_runs() {
    let agent_dir = tempfile::tempdir().unwrap();
    let [keeper, other] = ["/keeper", "/other"].map(|project| store_of(agent_dir.path(), project));
    let files = [file_of_age(&keeper, 60), file_of_age(&keeper, 400), file_of_age(&other, 60)];
    let survivors = || files.each_ref().map(|file| file.exists());
    keeper.note_retention(ProjectRetention::Days(365)).unwrap();

    other.expire(expiry(ProjectRetention::Unset));
    assert_eq!(survivors(), [true, false, false]);
    for retention in [ProjectRetention::Unread, ProjectRetention::InDoubt] {
        keeper.expire(expiry(retention));
        other.expire(expiry(ProjectRetention::Days(1)));
        assert!(files[0].exists(), "{retention:?}");
    }
    keeper.expire(expiry(ProjectRetention::Unset));
    assert_eq!(fs::read_dir(keeper.project_dir()).unwrap().count(), 0);
}

#[test]
fn doubt_deletes_nothing_and_a_shorter_retention_is_for_the_project_itself_to_apply() {
    let agent_dir = tempfile::tempdir().unwrap();
    let [project, other] = ["/project", "/other"].map(|project| store_of(agent_dir.path(), project));
    let files = [file_of_age(&project, 5), file_of_age(&project, 60)];
    other.expire(Expiry { users_days: None, project: ProjectRetention::Unset });
    fs::write(project.project_dir().join("retention.json"), "{").unwrap();
    other.expire(expiry(ProjectRetention::Unset));
    assert!(files[1].exists());

    project.note_retention(ProjectRetention::Days(1)).unwrap();
    other.expire(expiry(ProjectRetention::Unset));
    assert_eq!(files.each_ref().map(|file| file.exists()), [true, false]);
    project.expire(expiry(ProjectRetention::Days(1)));
    assert!(!files[0].exists());
}

#[test]
fn a_note_in_its_stored_form_keeps_its_projects_files() {
    let agent_dir = tempfile::tempdir().unwrap();
    let [project, other] = ["/project", "/other"].map(|project| store_of(agent_dir.path(), project));
    let files = [file_of_age(&project, 60), file_of_age(&project, 400)];
    project.note_retention(ProjectRetention::Days(1)).unwrap();
    fs::write(project.project_dir().join("retention.json"), r#"{"retentionDays":365}"#).unwrap();
    other.expire(expiry(ProjectRetention::Unset));
    assert_eq!(files.each_ref().map(|file| file.exists()), [true, false]);
}

#[test]
fn a_claim_shows_whether_its_holder_lives() {
    let agent_dir = tempfile::tempdir().unwrap();
    let store = store_of(agent_dir.path(), "/project");
    let claim = store.claim(&id("session")).unwrap();
    fs::write(store.project_dir().join("session.0.running"), "").unwrap();
    assert_eq!(store.claimants()["session"], Claimant::Running);
    drop(claim);
    assert_eq!(store.claimants()["session"], Claimant::Dead);
    assert_eq!(read(&store, u64::MAX), (Vec::new(), Vec::new(), true));
}

#[test]
fn erasing_leaves_nothing_of_this_project_and_all_of_another() {
    let agent_dir = tempfile::tempdir().unwrap();
    let [project, other] = ["/project", "/other"].map(|project| store_of(agent_dir.path(), project));
    let [_, others_file] = [&project, &other].map(|store| file_of_age(store, 0));
    project.note_retention(ProjectRetention::Days(365)).unwrap();
    assert_eq!(project.erase(), [""; 0]);
    assert_eq!((fs::read_dir(project.project_dir()).unwrap().count(), others_file.exists()), (0, true));
}
