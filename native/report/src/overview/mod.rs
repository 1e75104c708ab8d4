//! What the text report and the page both say of an analysis, before either has given it a form.

mod advice;
pub mod money;
mod notes;

pub use advice::{ASSUMPTION, WordedAdvice, advice};
use jiff::tz::TimeZone;
use tooltime_core::analyze::Analysis;

use crate::format::{count, counted, day, duration, percent, tokens};

pub use notes::{caveats, missing_sets, overlap};

/// How many tasks, turns and calls there are, and from when.
pub fn extent(analysis: &Analysis, zone: &TimeZone) -> Option<String> {
    let (first, last) = analysis.period?;
    let (first, last) = (day(first, zone), day(last, zone));
    let period = if first == last { first } else { format!("{first} to {last}") };
    let tasks = counted(analysis.totals.task_count, "task");
    let (calls, failed) = (counted(analysis.call_count(), "tool call"), count(analysis.calls.failure_count));
    Some(format!("{tasks} · {calls} ({failed} failed) · {period}"))
}

/// The time that the agent worked, and what it cost.
pub fn headline(analysis: &Analysis) -> String {
    let worked = format!("The agent worked {}", duration(analysis.totals.wall().active_ms()));
    money::cost(analysis).map_or(worked.clone(), |cost| format!("{worked} and cost {cost}"))
}

/// The time that is set apart from the headline's.
pub fn waiting(analysis: &Analysis) -> Option<String> {
    let (all, longest) = (analysis.totals.user_wait_ms, analysis.longest_user_wait_ms);
    let in_one_task = match longest {
        _ if analysis.totals.task_count == 1 || longest <= all / 2 => String::new(),
        _ if longest == all => ", all in one task".to_owned(),
        _ => format!(", {} of it in one task", duration(longest)),
    };
    let waited = (all >= 1_000).then(|| format!("It also waited {} for you{in_one_task}.", duration(all)));
    let set_aside = Some(analysis.set_aside_ms()).filter(|&ms| ms > 0);
    let set_aside = set_aside.map(|ms| format!("{} that cannot have been work was set aside.", duration(ms)));
    waited.into_iter().chain(set_aside).reduce(|first, second| format!("{first} {second}"))
}

/// The tokens that it read and wrote.
pub fn token_use(analysis: &Analysis) -> Option<String> {
    let usage = analysis.totals.usage?;
    let (input, cached) = (usage.context_tokens(), usage.cache_read_tokens.unwrap_or(0));
    let cached =
        if cached > 0 { format!(" ({} from the cache)", percent(cached, input)) } else { String::new() };
    let read = (input > 0).then(|| format!("read {} tokens{cached}", tokens(input)));
    let unit = if read.is_some() { "" } else { " tokens" };
    let wrote = usage.output_tokens.map(|output| format!("wrote {}{unit}", tokens(output)));
    let both: Vec<_> = read.into_iter().chain(wrote).collect();
    (!both.is_empty()).then(|| format!("It {}.", both.join(" and ")))
}
