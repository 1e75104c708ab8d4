//! What `pi-tooltime` does once its arguments are parsed.

mod compare;
mod input;
mod page_file;
mod since;
mod stream;

use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

pub use input::Input;
use input::Reader;
use jiff::tz::TimeZone;
use page_file::PageFile;
use serde::{Deserialize, Serialize};
pub use stream::{Piece, TraceStream};
use tooltime_core::analyze::{Analysis, AnalysisJson};
use tooltime_core::coach::Guidance;
use tooltime_core::page::{self, Digest};
use tooltime_core::registry::Registry;
use tooltime_core::report::diff::Diff;
use tooltime_core::report::findings::{CostliestFindings, DEFAULT_LIMIT};
use tooltime_core::report::promotion::{self, Standing};
use tooltime_core::report::summary::{self, SlowestCommands};
use tooltime_core::report::text::counted;
use tooltime_core::report::{Document, Style, detectors};

use crate::scan::Progress;

#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Command {
    Report { html: Option<PathBuf> },
    Findings { limit: Option<usize> },
    Prompt,
    Detectors { code: Option<String> },
    Diff { from: String, to: String },
    Compare { html: Option<PathBuf> },
}

/// One result, for people and for programs.
#[derive(Serialize)]
pub struct Output {
    document: Document,
    json: String,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "message", rename_all = "camelCase")]
pub enum Failure {
    WrongCall(String),
    NothingUsable(String),
}

impl Output {
    fn new(document: Document, json: &impl Serialize) -> Self {
        Self { document, json: serde_json::to_string_pretty(json).expect("our results are plain data") }
    }
}

impl Command {
    pub fn run(
        &self,
        input: &Input,
        registry: &'static Registry,
        progress: Progress<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Output, Failure> {
        let mut reader = Reader::new(input, registry, progress, warnings)?;
        match self {
            Self::Report { html } => report(&mut reader, html.as_deref()),
            Self::Findings { limit } => findings(&mut reader, limit.unwrap_or(DEFAULT_LIMIT)),
            Self::Prompt => prompt(&mut reader),
            Self::Detectors { code } => describe_detectors(&reader, code.as_deref()),
            Self::Diff { from, to } => diff(&mut reader, from, to),
            Self::Compare { html } => compare::run(&mut reader, html.as_deref()),
        }
    }
}

fn report(reader: &mut Reader<'_>, html: Option<&Path>) -> Result<Output, Failure> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Json<'a> {
        #[serde(flatten)]
        analysis: AnalysisJson<'a>,
        skipped_line_count: u64,
    }

    let page_file = html.map(|path| PageFile::check(path, reader.paths())).transpose()?;
    let (mut digest, mut slowest) = (Digest::new(TimeZone::system()), SlowestCommands::default());
    reader.replay.keeps_commands = true;
    let read = reader.read(|task| {
        digest.add(&task.trace);
        for (sequence, command) in &task.commands {
            slowest.offer(task.trace.call(*sequence), command);
        }
        Continue(())
    })?;
    digest.analysis.rejected_trace_count = read.rejected_trace_count;
    let analysis = &digest.analysis;

    let mut document = summary::report(&reader.title(), analysis, &slowest, &TimeZone::system());
    if read.envelope_count > 0 {
        let envelopes = counted(read.envelope_count, "Remote Export envelope");
        let lack = "no programs, no waiting time, and only its findings";
        document.text(Style::Dim, format!("Read {envelopes}, which hold only the Core v1 view: {lack}."));
    }
    let analysis = analysis.to_json(true).map_err(|error| Failure::NothingUsable(error.to_string()))?;
    if let Some(file) = page_file {
        file.write(&page::report(&reader.title(), &digest))?;
    }
    Ok(Output::new(document, &Json { analysis, skipped_line_count: read.skipped_line_count }))
}

fn findings(reader: &mut Reader<'_>, limit: usize) -> Result<Output, Failure> {
    let mut costliest = CostliestFindings::new(limit);
    reader.replay.keeps_commands = true;
    reader.read(|task| {
        costliest.add(&task.trace, |sequence| task.command(sequence));
        Continue(())
    })?;
    Ok(Output::new(costliest.document(&TimeZone::system()), &costliest.cases()))
}

fn prompt(reader: &mut Reader<'_>) -> Result<Output, Failure> {
    #[derive(Serialize)]
    struct Json<'a> {
        #[serde(flatten)]
        guidance: &'a Guidance,
        standings: &'a [Standing],
    }

    let mut analysis = Analysis::default();
    reader.read(|task| {
        analysis.add(&task.trace);
        Continue(())
    })?;
    let (selection, thresholds) = (&reader.config.judging.selection, &reader.config.thresholds);
    let guidance = &Guidance::build(&analysis, selection, thresholds);
    let standings = &promotion::standings(&analysis, selection, thresholds);
    Ok(Output::new(promotion::document(guidance, standings, thresholds), &Json { guidance, standings }))
}

fn describe_detectors(reader: &Reader<'_>, code: Option<&str>) -> Result<Output, Failure> {
    let document = detectors::document(reader.registry, &reader.config.judging.selection, code);
    Ok(Output::new(document.map_err(Failure::WrongCall)?, &detectors::to_json(reader.registry, code)))
}

fn diff(reader: &mut Reader<'_>, from: &str, to: &str) -> Result<Output, Failure> {
    let select =
        |sets| reader.registry.select(&[sets]).map_err(|error| Failure::WrongCall(error.to_string()));
    let (from, to) = (select(from)?, select(to)?);
    let mut diff = Diff::new(&from, &to);
    (reader.replay.judging.selection, reader.replay.second_selection) = (from, Some(to));
    let read = reader.read(|task| {
        if let Some(rejudged) = &task.rejudged {
            diff.add(&task.trace, rejudged);
        }
        Continue(())
    })?;
    if read.replayed_count == 0 {
        let reason = "diff needs Pi's session files: a trace lacks the facts that detectors judge";
        return Err(Failure::NothingUsable(reason.to_owned()));
    }
    Ok(Output::new(diff.document(), &diff))
}
