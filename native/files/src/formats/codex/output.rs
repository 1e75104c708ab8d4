//! Reads a call's output. The times of rows mislead, since the outputs of parallel calls are all written
//! when the slowest has ended, so a call's length and status are taken from the header of its output.

use tooltime_core::classify::agents::ToolKind;
use tooltime_core::classify::{ClassifiedResult, Classifier, ToolResult};
use tooltime_core::json::{self, Raw, whole};
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::Ms;

use super::request::{Handle, Manner};
use crate::formats::content::Content;
use crate::formats::draft::fields::row_part;
use crate::formats::draft::{DraftCall, RunningCommands};

/// Codex states a length of 0 for a command that ended before it began to time it, which is within this.
const LONGEST_UNTIMED_MS: Ms = 150;

row_part! {
    /// An output in the form of the older tools.
    JsonOutput<'a> { output: Raw<'a> = value("output"), metadata: Metadata<'a> = fields("metadata") }
}

row_part! {
    /// What stands for the header there.
    Metadata<'a> { exit_code: Raw<'a> = value("exit_code"), seconds: Raw<'a> = value("duration_seconds") }
}

/// What Codex says of a call, and what the call itself printed.
#[derive(Default)]
struct Output<'a> {
    seconds: Option<f64>,
    exit_code: Option<i32>,
    left_running: Option<Handle<'a>>,
    script_failed: bool,
    was_aborted: bool,
    body: &'a str,
}

/// A call that awaits its output.
pub struct Unanswered {
    pub index: usize,
    pub manner: Manner,
    /// An event has said that it failed, which the output of an MCP call does not.
    pub has_failed: bool,
}

impl<'a> Output<'a> {
    fn parse(text: &'a str) -> Self {
        // Some versions echo the command first, and a command can hold any line.
        let echoed = text.strip_prefix("Command: ").and_then(|rest| rest.split_once("\nChunk ID: "));
        let mut rest = echoed.map_or(text, |(_, rest)| rest);
        let mut output =
            Self { script_failed: rest.starts_with("Script failed"), body: text, ..Self::default() };
        while !rest.is_empty() {
            let line;
            (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
            let after = |start| line.strip_prefix(start);
            if line == "Output:" {
                output.body = rest;
                break;
            } else if let Some(length) = after("Wall time") {
                let seconds = length.trim_start_matches([':', ' ']).split_once(" seconds");
                output.seconds = output.seconds.or_else(|| seconds?.0.parse().ok());
            } else if let Some(code) = after("Process exited with code ").or(after("Exit code: ")) {
                output.exit_code = code.trim().parse().ok();
            } else if let Some(id) = after("Process running with session ID ") {
                output.left_running = Some(Handle::Session(id.trim()));
            } else if let Some(id) = after("Script running with cell ID ") {
                output.left_running = Some(Handle::Cell(id.trim()));
            }
            output.was_aborted |= line.starts_with("aborted by user");
        }
        output
    }

    fn of_json(json: &'a JsonOutput<'_>) -> Self {
        Self {
            seconds: json.metadata.seconds.number(),
            exit_code: json.metadata.exit_code.number().map(|code| code as i32),
            body: json.output.text().unwrap_or_default(),
            ..Self::default()
        }
    }
}

impl Unanswered {
    /// `at_ms` is the time of the output's row.
    pub fn answer(
        &self,
        call: &mut DraftCall,
        content: &Content<'_>,
        at_ms: Ms,
        classifier: &Classifier,
        running: &mut RunningCommands,
    ) {
        let text = content.text();
        let json = text.starts_with('{').then(|| json::parse::<JsonOutput>(&text)).flatten();
        let json = json.filter(|json| json.metadata.seconds.number().is_some());
        let output = json.as_ref().map_or_else(|| Output::parse(&text), Output::of_json);
        let stated_ms = output.seconds.and_then(|seconds| whole((seconds * 1_000.0).round()));
        let never_began = self.manner.has_header && stated_ms.is_none();

        let kind = call.request.call.kind;
        let mut result = if output.was_aborted || output.script_failed || never_began || self.has_failed {
            classifier.read_result(ToolResult::text(&text), true)
        } else if self.manner.has_header {
            result_of(&output, kind, classifier)
        } else if output.seconds.is_some() && content.blocks().len() <= 1 {
            classifier.read_result(ToolResult::text(output.body), false)
        } else {
            content.as_result(classifier, false)
        };
        call.request.keep_error(&result, || if output.script_failed { &*text } else { output.body });
        if kind == Some(ToolKind::Poll) {
            // A poll shows only the end of what its command printed.
            (result.digest, result.found_nothing) = (None, false);
        } else if let Some(handle) = output.left_running {
            running.add(Digest::of(handle), &call.request);
        }

        let between_rows = Interval::new(call.span.interval.start, at_ms);
        let is_untimed = output.seconds == Some(0.0);
        let length_ms = match stated_ms {
            _ if is_untimed => between_rows.length().min(LONGEST_UNTIMED_MS),
            Some(stated_ms) => stated_ms,
            None => between_rows.length(),
        };
        let Interval { start, end } = between_rows;
        if length_ms > between_rows.length() {
            call.answer(result, Interval::new(end.saturating_sub(length_ms), end));
        } else if self.manner.needs_approval {
            call.answer(result, between_rows);
            call.span.waits = vec![Interval::new(start, if never_began { end } else { end - length_ms })];
        } else {
            call.answer(result, Interval::new(start, start + length_ms));
        }
        call.span.never_ran |= never_began && result.aborted && !output.was_aborted;
        call.span.estimated = (is_untimed || stated_ms.is_none()) && !call.request.waits_for_user;
    }
}

fn result_of(output: &Output<'_>, kind: Option<ToolKind>, classifier: &Classifier) -> ClassifiedResult {
    match output.exit_code {
        // What it has printed so far says nothing of how it will end.
        _ if output.left_running.is_some() => classifier.read_result(ToolResult::Unreadable, false),
        Some(code) if kind != Some(ToolKind::Edit) => classifier.read_exit(output.body, code),
        code => classifier.read_result(ToolResult::text(output.body), code.is_some_and(|code| code != 0)),
    }
}
