//! Tells the user of the tasks that the store lacks.

use jiff::tz::TimeZone;
use tooltime_core::model::count::counted;
use tooltime_files::store::{Gap, GapCause};
use tooltime_report::format::day_and_time;

/// A sentence for each cause that the gaps have.
pub fn in_words(gaps: &[Gap]) -> Vec<String> {
    let latest = |cause| {
        let until = gaps.iter().filter(|gap| gap.cause == cause).map(|gap| gap.until).max()?;
        Some(day_and_time(until, &TimeZone::system()))
    };
    let cuts = [
        (GapCause::RetentionDays, "retentionDays has deleted"),
        (GapCause::MaxTasks, "maxTasks has deleted"),
        (GapCause::Import, "retentionDays or maxTasks made import leave out"),
    ];
    let cuts = cuts.into_iter().filter_map(|(cause, deed)| {
        Some(format!("This period is cut: {deed} tasks from up to {}.", latest(cause)?))
    });
    cuts.chain(crashes_in_words(gaps)).collect()
}

pub fn crashes_in_words(gaps: &[Gap]) -> Option<String> {
    let count = gaps.iter().filter(|gap| gap.cause == GapCause::Crash).count() as u64;
    let (tasks, them) = (counted(count, "task"), if count == 1 { "it" } else { "them" });
    (count > 0).then(|| {
        format!("Pi crashed or was killed before it stored {tasks}. /tooltime import can recover {them}.")
    })
}
