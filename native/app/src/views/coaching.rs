//! Analytics against Coach Mode, from the traces of daily use.

use tooltime_core::compare::{Cohort, Comparison, Sides};
use tooltime_core::model::count::counted;
use tooltime_core::model::task::Task;
use tooltime_core::model::vocabulary::{Arm, Mode};
use tooltime_files::formats::Details;
use tooltime_report::comparison_words::TITLE;
use tooltime_report::text::comparison;
use tooltime_report::{Document, Style};

use super::Output;
use crate::filter::describe;
use crate::query::{Query, QueryError};
use crate::reader::Reader;

const HOLDOUT_HINT: &str =
    "For a randomized comparison, use Coach Mode and set coachHoldoutPercent in tooltime.json.";

/// Uses the drawn sessions if there are any, since only they make a fair comparison.
pub fn show(query: &Query, reader: &mut Reader<'_>) -> Result<Output, QueryError> {
    let mut traces = Vec::new();
    reader.read(&query.source, &query.filter, Details::default(), |task| traces.push(task))?;
    let live = || traces.iter().filter(|trace| trace.mode != Mode::Off);
    let is_drawn = live().any(|trace| trace.arm.is_some());
    let cohort = |arm, mode| -> Cohort {
        // What was spent between tasks has no arm, and counts on the side where its session has a task.
        let is_of_arm = |task: &Task| task.arm == Some(arm) || task.between_tasks;
        live().filter(|task| if is_drawn { is_of_arm(task) } else { task.mode == mode }).collect()
    };
    let (baseline, candidate) = (cohort(Arm::Holdout, Mode::Analytics), cohort(Arm::Coach, Mode::Coach));
    let names = Sides { baseline: if is_drawn { "Holdout" } else { "Analytics" }, candidate: "Coach" };
    let (figures, scope) =
        (Comparison::new(&baseline, &candidate), describe(&query.source, &query.filter).unwrap_or_default());
    let title = format!("{TITLE}: {scope}");
    let advice = advice(baseline.task_count(), candidate.task_count(), is_drawn);
    let mut document = match &advice {
        Some(_) => Document::titled(title),
        None => comparison::document(&figures, &title, names),
    };
    advice.into_iter().for_each(|advice| document.text(Style::Plain, advice));

    let others = traces.iter().map(Task::count).sum::<u64>() - baseline.task_count() - candidate.task_count();
    if others > 0 {
        let reason = if is_drawn { "from outside the draw" } else { "imported from Pi's sessions" };
        document.text(Style::Dim, format!("In neither cohort: {} {reason}.", counted(others, "task")));
    }
    if !is_drawn {
        document.text(Style::Dim, HOLDOUT_HINT);
    }
    Ok(Output::new(document, &figures))
}

/// What to do about an empty cohort, if there is one.
fn advice(uncoached: u64, coached: u64, is_drawn: bool) -> Option<String> {
    let remedy = match (uncoached, coached, is_drawn) {
        (1.., 1.., _) => return None,
        (0, _, true) => {
            "Each session is drawn to one side, so start more sessions with /new, or raise coachHoldoutPercent."
        }
        (_, _, true) => "Each session is drawn to one side, so start more sessions with /new.",
        (0, 0, false) => "Run some tasks as you do now, then some after /tooltime mode coach.",
        (0, _, false) => "Run some tasks after /tooltime mode analytics.",
        (_, _, false) => "Run some tasks after /tooltime mode coach.",
    };
    let (with, without) = (counted(coached, "task"), counted(uncoached, "task"));
    Some(format!("Nothing to compare yet: {with} with Coach Mode, and {without} without. {remedy}"))
}
