//! What `/tooltime` shows of the traces in memory.

use std::sync::Arc;

use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Value, json};
use tooltime_core::analyze::Analysis;
use tooltime_core::compare::coaching_document;
use tooltime_core::model::time::{DAY, Moment};
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::Mode;
use tooltime_core::report::findings::{CostliestFindings, DEFAULT_LIMIT};
use tooltime_core::report::summary::{self, Audience, DEFAULT_TITLE, SlowestCommands};
use tooltime_core::report::text::counted;
use tooltime_core::report::{Document, Style, detectors, promotion, timeline};

use super::Archive;

const IMPORT_HINT: &str = "This project has earlier Pi sessions: /tooltime import reads them in.";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    topic: Topic,
    /// A scope, or a detector's code.
    argument: Option<String>,
    mode: Mode,
    session_dir: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Topic {
    Status,
    Report,
    Analyze,
    Findings,
    Prompt,
    Last,
    Detectors,
    Compare,
}

impl Archive {
    /// A document, except for `status`, which gives facts, and `analyze`, which gives the model's text.
    pub fn answer(&self, question: &Question, now: Moment) -> Result<Value, String> {
        let (all, zone, argument) = (self.traces(), TimeZone::system(), question.argument.as_deref());
        let import_hint = || {
            (all.is_empty() && self.has_earlier_tasks(question.session_dir.as_deref(), now))
                .then_some(IMPORT_HINT)
        };
        let (selection, thresholds) = (&self.config.judging.selection, &self.config.thresholds);
        Ok(match question.topic {
            Topic::Status => json!({
                "store": self.store.project_dir().to_string_lossy(),
                "taskCount": all.len(),
                "droppedCallCount": all.iter().fold(0, |sum, trace| trace.dropped_call_count.saturating_add(sum)),
                "arm": self.arm(question.mode),
                "importHint": import_hint(),
            }),
            Topic::Report => {
                let (scope, traces) = self.in_scope(&all, argument, now)?;
                let (title, analysis) = (format!("{DEFAULT_TITLE}: {scope}"), traces.into_iter().collect());
                let mut document = summary::report(&title, &analysis, &SlowestCommands::default(), &zone);
                import_hint().into_iter().for_each(|hint| document.text(Style::Accent, hint));
                json!(document)
            }
            Topic::Analyze => {
                let analysis: Analysis = self.in_scope(&all, argument, now)?.1.into_iter().collect();
                if analysis.totals.task_count == 0 {
                    return Err(format!(
                        "There are no tasks to analyze. {}",
                        import_hint().unwrap_or_default()
                    ));
                }
                json!(summary::format(&analysis, Audience::Model, None))
            }
            Topic::Findings => {
                let mut costliest = CostliestFindings::new(DEFAULT_LIMIT);
                self.in_scope(&all, argument, now)?
                    .1
                    .into_iter()
                    .for_each(|trace| costliest.add(trace, |_| None));
                json!(costliest.document(&zone))
            }
            Topic::Prompt => {
                let (guidance, evidence) = self.next_guidance(&all);
                let standings = promotion::standings(&evidence, selection, thresholds);
                json!(promotion::document(&guidance, &standings, thresholds))
            }
            Topic::Last => {
                let last = all.iter().rfind(|trace| trace.session_id == self.session_id).or(all.last());
                json!(last.map_or_else(
                    || Document::titled("No task yet"),
                    |trace| timeline::document(trace, &zone)
                ))
            }
            Topic::Detectors => json!(detectors::document(self.registry, selection, argument)?),
            Topic::Compare => {
                let (scope, traces) = self.in_scope(&all, argument, now)?;
                json!(coaching_document(&scope, &traces))
            }
        })
    }

    /// The scope in words, and its traces.
    fn in_scope<'a>(
        &self,
        all: &'a [Arc<Trace>],
        scope: Option<&str>,
        now: Moment,
    ) -> Result<(String, Vec<&'a Trace>), String> {
        let all = all.iter().map(Arc::as_ref);
        Ok(match scope {
            None | Some("project") => ("this project".to_owned(), all.collect()),
            Some("session") => {
                ("this session".to_owned(), all.filter(|trace| trace.session_id == self.session_id).collect())
            }
            Some(days) => {
                let days =
                    days.strip_suffix('d').and_then(|days| days.parse::<u32>().ok()).filter(|&days| days > 0);
                let days = u64::from(days.ok_or("A scope is session, project, or days such as 7d.")?);
                let since = now.minus(days * DAY);
                (
                    format!("the last {}", counted(days, "day")),
                    all.filter(|trace| trace.completed_at >= since).collect(),
                )
            }
        })
    }
}
