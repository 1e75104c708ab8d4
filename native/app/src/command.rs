//! A query from outside Pi: from the command line, or from lab's `readTraces`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tooltime_core::detect::Catalog;
use tooltime_files::config::{Config, Environment, Purpose};
use tooltime_files::scan::Progress;
use tooltime_report::Line;
use ts_rs::TS;

use crate::query::{Query, QueryError};
use crate::reader::Reader;
use crate::views;

/// Where a query's config comes from.
#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct Setup {
    environment: Environment,
    /// Detector sets, in place of the config's.
    sets: Option<String>,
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
}

/// What came of a command.
#[derive(Default, Serialize, TS)]
pub struct CommandResult {
    /// What goes to standard output.
    lines: Vec<Line>,
    warnings: Vec<String>,
    error: Option<QueryError>,
}

impl Setup {
    pub(crate) fn reader<'a>(
        &self,
        catalog: &Catalog,
        progress: Progress<'a>,
        warnings: &'a mut Vec<String>,
    ) -> Result<Reader<'a>, QueryError> {
        let mut config = match &self.settings {
            Some(settings) => Config::of_settings(&self.environment, settings, catalog)
                .map_err(|refused| QueryError::Usage(refused.message))?,
            None => Config::load(&self.environment, Purpose::Reading, catalog),
        };
        warnings.append(&mut config.warnings);
        if let Some(sets) = &self.sets {
            config.selection = catalog.select(&[sets]).map_err(QueryError::usage)?;
        }
        let mut reader = Reader::new(config, catalog, progress, warnings);
        reader.judges_anew = self.sets.is_some();
        Ok(reader)
    }
}

impl Command {
    pub fn run(&self, catalog: &Catalog, progress: Progress<'_>) -> CommandResult {
        let mut warnings = Vec::new();
        let output = (self.setup.reader(catalog, progress, &mut warnings))
            .and_then(|mut reader| views::show(&self.query, &mut reader));
        match output {
            Ok(output) => CommandResult { lines: output.lines(self.format), warnings, error: None },
            Err(error) => CommandResult { lines: Vec::new(), warnings, error: Some(error) },
        }
    }
}

impl views::Output {
    fn lines(&self, format: OutputFormat) -> Vec<Line> {
        match format {
            OutputFormat::Text { width } => self.document.lay_out(width),
            OutputFormat::Json => {
                self.json.lines().map(|line| vec![(tooltime_report::Style::Plain, line.to_owned())]).collect()
            }
        }
    }
}
