//! The tasks that took most.

use tooltime_core::analyze::top_tasks::{TaskOrder, TopTasks};
use tooltime_core::model::count::{count, counted};
use tooltime_files::formats::Details;
use tooltime_report::csv;
use tooltime_report::text::tasks;

use super::Output;
use crate::filter::describe;
use crate::query::{Query, QueryError, TaskSource};
use crate::reader::Reader;

const ROWS_FOR_PEOPLE: usize = 10;
/// A list for a program is whole, up to what fits well in memory.
const ROWS_FOR_PROGRAMS: usize = 5_000;

pub fn list(
    query: &Query,
    reader: &mut Reader<'_>,
    order: Option<TaskOrder>,
    limit: Option<usize>,
) -> Result<Output, QueryError> {
    let default_limit = if reader.asker.is_a_program { ROWS_FOR_PROGRAMS } else { ROWS_FOR_PEOPLE };
    let mut top = TopTasks::new(order.unwrap_or(TaskOrder::Time), limit.unwrap_or(default_limit));
    reader.read(&query.source, &query.filter, Details::TEXT, |task| top.add(&task))?;
    top.rank();

    if reader.asker.is_a_program {
        if limit.is_none() && top.all.task_count > default_limit as u64 {
            let (listed, all) = (count(default_limit as u64), counted(top.all.task_count, "task"));
            reader.warnings.push(format!("Only the top {listed} of {all} are listed. --limit gives more."));
        }
        return Ok(Output {
            csv: Some(csv::table(&TopTasks::headings(), top.rows())),
            ..Output::new(Default::default(), &top.rows())
        });
    }
    let scope = describe(&query.source, &query.filter);
    let mut document = tasks::document(&top, scope.as_deref(), &reader.context);
    if let Some(id) = tasks::first_id(&top) {
        let (command, source) = match query.source {
            _ if reader.asker.inside_pi.is_some() => ("/tooltime", String::new()),
            TaskSource::Paths { .. } => ("pi-tooltime", " PATH...".to_owned()),
            TaskSource::Store { .. } => ("pi-tooltime", " --stored".to_owned()),
            TaskSource::Sessions { agent: Some(ref agent), .. } => {
                ("pi-tooltime", format!(" --agent {agent}"))
            }
            _ => ("pi-tooltime", String::new()),
        };
        document.text(tooltime_report::Style::Dim, format!("To open one: {command} show {id}{source}"));
    }
    Ok(Output::new(document, &top.rows()))
}
