//! A task counts once, however many files hold it.

mod support;

use serde_json::json;
use support::{HOUR, START, Script, folder, moment, run, scan_of};
use tooltime_core::model::names::Id;
use tooltime_core::model::trace::Trace;
use tooltime_files::scan::{ScannedTask, SeenTasks, TaskIdentity};

fn session() -> Script {
    Script::new("s").user("First").bash("make", 5_000).answer(5).wait(HOUR).user("Second").bash("ls", 10)
}

fn traces_of(script: &Script) -> Vec<Trace> {
    script.replay().into_iter().map(|task| task.trace).collect()
}

/// The session's first task, as the extension would have recorded it.
fn live() -> Trace {
    let replayed = traces_of(&session()).remove(0);
    let task_id = Id::parse("live").unwrap();
    Trace {
        task_id,
        source: None,
        started_at: moment(START + 3),
        completed_at: moment(START + 6_020),
        ..replayed
    }
}

fn lines(traces: &[Trace]) -> String {
    traces.iter().map(Trace::to_line).collect()
}

fn origin(task: &ScannedTask) -> &'static str {
    match task {
        ScannedTask::Replayed(_) => "log",
        ScannedTask::Stored(trace) if trace.source.is_some() => "imported",
        ScannedTask::Stored(..) => "live",
    }
}

fn origins(contents: &[&str]) -> Vec<&'static str> {
    let files: Vec<_> = ["a.jsonl", "b.jsonl", "c.jsonl"].into_iter().zip(contents.iter().copied()).collect();
    let (tasks, summary) = run(&scan_of(folder(&files).path()));
    assert_eq!(summary.task_count, tasks.len() as u64);
    tasks.iter().map(origin).collect()
}

#[test]
fn two_traces_are_one_task_only_if_their_ids_and_times_are_equal() {
    assert_eq!(origins(&[&lines(&[live(), live()]), &lines(&[live()])]), ["live"]);
    let other = Id::parse("other").unwrap();
    let different = [
        live(),
        Trace { task_id: other.clone(), ..live() },
        Trace { session_id: other, ..live() },
        Trace { started_at: moment(START + 4), ..live() },
        Trace { completed_at: moment(START + 6_021), ..live() },
    ];
    assert_eq!(origins(&[&lines(&different)]).len(), 5);
}

#[test]
fn a_session_counts_in_place_of_the_traces_that_were_made_of_it() {
    let (made, grown) = (lines(&traces_of(&session())), session().answer(5));
    assert_eq!(origins(&[&made, &grown.text()]), ["log", "log"]);
}

#[test]
fn a_replayed_task_yields_to_a_live_one_in_any_order() {
    let (live, imported) = (lines(&[live()]), lines(&traces_of(&session())));
    assert_eq!(origins(&[&session().text(), &live]), ["log", "live"]);
    assert_eq!(origins(&[&imported, &live]), ["imported", "live"]);
    assert_eq!(origins(&[&live, &imported]), ["live", "imported"]);
    assert_eq!(origins(&[&(imported + &live)]), ["imported", "live"]);
}

#[test]
fn it_does_not_yield_to_another_session_nor_to_a_task_that_only_touches_it() {
    let stranger = Trace { session_id: Id::parse("other").unwrap(), ..live() };
    let later = Trace { started_at: moment(START + 6_005), completed_at: moment(START + 20_000), ..live() };
    assert_eq!(origins(&[&session().text(), &lines(&[stranger, later])]), ["log", "log", "live", "live"]);
}

#[test]
fn the_live_trace_takes_the_words_of_its_log_if_their_calls_match() {
    let without_calls = Trace { calls: Vec::new(), dropped_call_count: 1, ..live() };
    for (trace, command) in [(live(), Some("make")), (without_calls, None)] {
        let files = folder(&[("a.jsonl", &lines(&[trace])), ("b.jsonl", &session().text())]);
        let ScannedTask::Stored(task) = &run(&scan_of(files.path())).0[1] else { panic!("no trace") };
        let text = &task.text;
        assert_eq!((text.prompt.as_deref(), text.label(1)), (Some("First"), command));
    }
}

#[test]
fn whoever_judges_anew_can_have_the_log_instead() {
    let files = folder(&[("a.jsonl", &lines(&[live()])), ("b.jsonl", &session().text())]);
    let mut scan = scan_of(files.path());
    scan.replay.details.timelines = true;
    assert_eq!(run(&scan).0.iter().map(origin).collect::<Vec<_>>(), ["log", "log"]);
}

#[test]
fn a_run_in_json_mode_and_its_session_file_are_one_task() {
    let script = Script::new("s").user("Go").bash("make", 5).answer(5);
    let mut events = script.clone();
    for entry in &mut events.entries[1..] {
        *entry = json!({"type": "message_end", "message": entry["message"]});
    }
    assert_eq!(origins(&[&events.text(), &script.text()]), ["log"]);
}

#[test]
fn a_long_live_task_is_not_hidden_by_a_short_one_inside_it() {
    let between =
        |start, end| Trace { started_at: moment(START + start), completed_at: moment(START + end), ..live() };
    let mut seen = SeenTasks::default();
    for trace in [between(0, 2 * HOUR), between(10, 20_000)] {
        assert!(seen.insert(TaskIdentity::of(&trace)));
    }
    assert!(session().replay().iter().all(|task| !seen.insert(TaskIdentity::of(&task.trace))));
}

#[test]
fn an_entry_that_is_written_again_counts_once_but_one_that_only_shares_an_id_does_not() {
    let log = Script::new("s").user("Go").bash("ls", 5).answer(10).wait(HOUR).user("Go on").answer(10);
    let turns = |log: &Script| Vec::from_iter(log.replay().iter().map(|task| task.trace.turns.len()));
    for (from, to) in [(4, 5), (4, 7), (1, 3), (2, 4)] {
        let mut repeating = log.clone();
        repeating.entries.insert(to, log.entries[from].clone());
        assert_eq!(turns(&repeating), [2, 1], "{from} again at {to}");
    }
    let mut one_id = log.clone();
    one_id.entries[1..].iter_mut().for_each(|entry| entry["id"] = "e".into());
    assert_eq!(turns(&one_id), [2, 1]);
}

#[test]
fn whole_records_that_share_a_line_are_all_read() {
    let [first, second] =
        [("a", START), ("b", START + HOUR)].map(|(id, at)| Script::at(id, at).user("Go").answer(10));
    let joined = first.text().trim_end().to_owned() + &second.text().replacen('\n', " ", 2);
    let tasks = support::replay(folder(&[("log.jsonl", &joined)]).path());
    assert_eq!(Vec::from_iter(tasks.iter().map(|task| task.trace.session_id.as_str())), ["a", "b"]);
}
