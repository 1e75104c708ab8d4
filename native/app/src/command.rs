//! A query from outside Pi: from the command line, or from lab's `readTraces`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tooltime_core::detect::Catalog;
use tooltime_files::config::{Config, Environment, Purpose};
use tooltime_files::scan::Progress;
use tooltime_report::Line;
use ts_rs::TS;

use crate::query::{Query, QueryError};
use crate::reader::{Asker, Lack, Reader};
use crate::views::{self, GateResult};

/// Where a query's config comes from.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Setup {
    environment: Environment,
    /// Detector sets, in place of the config's.
    sets: Option<String>,
    /// The sets of `--detectors`, which join the config's unless there is `sets`.
    added_sets: Option<Vec<String>>,
    /// What is known to be missing before anything is read.
    lacks: Option<Vec<Lack>>,
    /// Config keys that stand in for the user's file and variables, since a library reads neither.
    #[ts(optional, type = "object")]
    settings: Option<Map<String, Value>>,
}

/// One call of the command line.
#[derive(Deserialize, TS)]
pub struct Command {
    setup: Setup,
    query: Query,
    format: OutputFormat,
}

/// How the output is wanted.
#[derive(Clone, Copy, Deserialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum OutputFormat {
    Text { width: usize },
    Json,
    Csv,
}

/// What came of a command.
#[derive(Default, Serialize, TS)]
pub struct CommandResult {
    /// What goes to standard output, if it is text.
    lines: Vec<Line>,
    /// What goes there if it is JSON or CSV, with no last line end.
    data: Option<String>,
    warnings: Vec<String>,
    gate: GateResult,
    error: Option<QueryError>,
}

impl Setup {
    pub(crate) fn reader<'a>(
        &self,
        catalog: &Catalog,
        is_a_program: bool,
        progress: Progress<'a>,
        warnings: &'a mut Vec<String>,
    ) -> Result<Reader<'a>, QueryError> {
        let mut config = match &self.settings {
            Some(settings) => Config::of_settings(&self.environment, settings, catalog)
                .map_err(|refused| QueryError::Usage(refused.message))?,
            None => Config::load(&self.environment, Purpose::Reading, catalog),
        };
        warnings.append(&mut config.warnings);
        let added = self.added_sets.as_deref().unwrap_or_default();
        config.selection =
            config.selection.with(catalog.hosted().filter(|set| added.iter().any(|id| set.id == **id)));
        if let Some(sets) = &self.sets {
            config.selection = catalog.select(&[sets]).map_err(QueryError::usage)?;
        }
        let asker = Asker {
            has_chosen_sets: self.sets.is_some() || !added.is_empty(),
            is_a_program,
            ..Asker::default()
        };
        let mut reader = Reader::new(config, asker, progress, warnings);
        reader.lacks.extend(self.lacks.iter().flatten());
        Ok(reader)
    }
}

impl Command {
    pub fn run(&self, catalog: &Catalog, progress: Progress<'_>) -> CommandResult {
        let mut warnings = Vec::new();
        let is_a_program = !matches!(self.format, OutputFormat::Text { .. });
        let reader = self.setup.reader(catalog, is_a_program, progress, &mut warnings);
        let output = reader.and_then(|mut reader| views::show(&self.query, &mut reader));
        let result = output.and_then(|output| output.into_result(self.format));
        let result = result.unwrap_or_else(|error| match error {
            QueryError::NoTasks(why) if self.query.view.has_gate() => {
                CommandResult { gate: GateResult::unjudged(why), ..CommandResult::default() }
            }
            error => CommandResult { error: Some(error), ..CommandResult::default() },
        });
        CommandResult { warnings, ..result }
    }
}

impl views::Output {
    fn into_result(self, format: OutputFormat) -> Result<CommandResult, QueryError> {
        let mut result = CommandResult { gate: self.gate, ..CommandResult::default() };
        match format {
            OutputFormat::Text { width } => result.lines = self.document.lay_out(width),
            OutputFormat::Json => result.data = Some(self.json),
            OutputFormat::Csv => {
                let mut csv =
                    self.csv.ok_or_else(|| QueryError::usage("This result has no table for CSV."))?;
                csv.pop();
                result.data = Some(csv);
            }
        }
        Ok(result)
    }
}
