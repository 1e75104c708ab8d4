//! The table of a task's steps.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tooltime_core::analyze::spans::Spans;
use tooltime_core::analyze::steps::{Step, steps};
use tooltime_core::model::interval::Interval;
use tooltime_core::model::program::is_command;
use tooltime_core::model::task::Task;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::{Call, Trace};
use tooltime_core::model::turn::Turn;
use tooltime_core::model::vocabulary::StopReason;

use crate::Align::{Left, Right};
use crate::format::{counted, duration};
use crate::{Cell, Document, Style};

/// A shorter pause between two steps is not worth a row.
const NOTABLE_PAUSE_MS: Ms = 10_000;
/// From here on, a time is set in bold.
const LONG_MS: Ms = 30_000;
const TOOL_COLUMN: usize = 2;
const CALL_COLUMN: usize = 3;

/// A turn with its first call, or either of them alone, or a pause.
#[derive(Clone, Copy, Default)]
struct Line<'a> {
    pause: Option<Interval>,
    turn: Option<&'a Turn>,
    call: Option<&'a Call>,
}

/// The short names, such as `!2`, that lead from calls and turns to the findings and overheads below.
#[derive(Default)]
pub(super) struct Marks {
    calls: BTreeMap<u64, Vec<String>>,
    turns: BTreeMap<u64, Vec<String>>,
}

impl Marks {
    pub fn add(&mut self, mark: &str, calls: &[u64], turns: &[u64]) {
        for (marks, sequences) in [(&mut self.calls, calls), (&mut self.turns, turns)] {
            sequences.iter().for_each(|&sequence| marks.entry(sequence).or_default().push(mark.to_owned()));
        }
    }

    fn of(&self, step: Line<'_>) -> BTreeSet<&str> {
        let of_call = step.call.and_then(|call| self.calls.get(&call.sequence));
        let of_turn = step.turn.and_then(|turn| self.turns.get(&turn.sequence));
        of_call.into_iter().chain(of_turn).flatten().map(String::as_str).collect()
    }
}

impl Line<'_> {
    fn start_ms(self) -> Ms {
        self.turn
            .map(Turn::interval)
            .or(self.call.map(Call::interval))
            .or(self.pause)
            .unwrap_or_default()
            .start
    }

    fn model_ms(self) -> Ms {
        self.turn.map_or(0, |turn| turn.duration_ms)
    }

    fn tool_ms(self) -> Ms {
        self.call.map_or(0, |call| call.duration_ms)
    }
}

fn lines_of(trace: &Trace) -> Vec<Line<'_>> {
    // Without turns, a pause is only the model at work.
    let shortest_pause_ms = if trace.turns.is_empty() { Ms::MAX } else { NOTABLE_PAUSE_MS };
    let mut lines: Vec<Line<'_>> = Vec::new();
    for step in steps(trace, &Spans::of(trace), shortest_pause_ms) {
        match (step, lines.last_mut()) {
            (Step::Call(call), Some(Line { turn: Some(turn), call: first @ None, .. }))
                if call.turn == Some(turn.sequence) =>
            {
                *first = Some(call)
            }
            (Step::Call(call), _) => lines.push(Line { call: Some(call), ..Line::default() }),
            (Step::Turn(turn), _) => lines.push(Line { turn: Some(turn), ..Line::default() }),
            (Step::Pause(pause), _) => lines.push(Line { pause: Some(pause), ..Line::default() }),
        }
    }
    lines
}

/// The rows of the table, as they are written from the top down.
struct Table<'a> {
    text: &'a TaskText,
    marks: &'a Marks,
    rows: Vec<[Cell; 5]>,
    /// The model of the latest turn that was shown.
    model: Option<String>,
}

/// Adds the table, and gives the number of steps that it has folded. The `limit` that it keeps are the long
/// ones, then those with a mark, and then the longest of the rest.
pub(super) fn add(
    document: &mut Document,
    Task { trace, text, .. }: &Task,
    marks: &Marks,
    limit: usize,
) -> usize {
    let steps = lines_of(trace);
    let mut ranked: Vec<_> = (0..steps.len()).collect();
    ranked.sort_by_cached_key(|&at| {
        let (ms, is_marked) = (steps[at].model_ms() + steps[at].tool_ms(), !marks.of(steps[at]).is_empty());
        Reverse((ms >= LONG_MS, is_marked, ms))
    });
    ranked.retain(|&at| steps[at].pause.is_none());
    let pauses = (0..steps.len()).filter(|&at| steps[at].pause.is_some());
    let kept: BTreeSet<_> = ranked.into_iter().take(limit).chain(pauses).collect();

    let headings = ["Turn", "Model", "Tool", "Call", "At"].map(|text| Cell::new(Style::Strong, text));
    let model = trace.turns.iter().find_map(model_of);
    let mut table = Table { text, marks, rows: vec![headings], model };
    let (mut at, mut folded_count) = (0, 0);
    while at < steps.len() {
        let next_kept = kept.range(at..).next().map_or(steps.len(), |&next| next);
        let run = &steps[at..next_kept.max(at + 1)];
        match run {
            [Line { pause: Some(pause), .. }] => table
                .add_note(Style::Dim, format!("{} with no turn or tool at work", duration(pause.length()))),
            [step] => table.add_step(*step),
            _ => {
                table.add_folded(run);
                folded_count += run.len();
            }
        }

        at += run.len();
    }

    // A narrow screen loses columns from the right, so the one that matters least is there.
    let first_column = if trace.turns.is_empty() { TOOL_COLUMN } else { 0 };
    let rows = table.rows.iter().map(|row| row[first_column..].to_vec());
    document.table(&[Right, Right, Right, Left, Right][first_column..], rows);
    folded_count
}

impl Table<'_> {
    fn add_step(&mut self, step: Line<'_>) {
        if let Some(model) = step.turn.and_then(model_of).filter(|model| self.model.as_ref() != Some(model)) {
            self.add_note(Style::Accent, format!("now {model}"));
            self.model = Some(model);
        }
        let time = |ms: Option<Ms>, prefix: &str| {
            let style = if ms >= Some(LONG_MS) { Style::Strong } else { Style::Plain };
            Cell::new(style, ms.map(|ms| format!("{prefix}{}", duration(ms))).unwrap_or_default())
        };
        let is_estimated = step.call.is_some_and(|call| call.estimated);
        let trouble =
            step.turn.and_then(|turn| Step::Turn(turn).trouble()).map(|trouble| format!("turn {trouble}"));
        let marks: String = self.marks.of(step).into_iter().map(|mark| format!("{mark} ")).collect();
        let (style, subject) = match (step.call, &trouble) {
            (Some(call), _) => {
                let nesting = if call.parent.is_some() { "  " } else { "" };
                (Style::Plain, format!("{nesting}#{} {marks}{}", call.sequence, call_text(call, self.text)))
            }
            (None, Some(trouble)) => (Style::Warning, format!("{marks}{trouble}")),
            (None, None) if step.turn.is_some_and(|turn| turn.stop_reason == StopReason::Stop) => {
                (Style::Dim, format!("{marks}the model answered"))
            }
            (None, None) => (Style::Dim, format!("{marks}no call recorded")),
        };
        self.rows.push([
            Cell::dim(step.turn.map(|turn| turn.sequence.to_string()).unwrap_or_default()),
            time(step.turn.map(|turn| turn.duration_ms), ""),
            time(step.call.map(|call| call.duration_ms), if is_estimated { "~" } else { "" }),
            Cell::new(if marks.is_empty() { style } else { Style::Warning }, subject),
            Cell::dim(clock(step.start_ms())),
        ]);
        let failure = step.call.and_then(|call| Step::Call(call).trouble()).map(str::to_owned);
        for note in trouble.filter(|_| step.call.is_some()).into_iter().chain(failure) {
            self.add_note(Style::Warning, format!("  ↳ {note}"));
        }
    }

    fn add_folded(&mut self, steps: &[Line<'_>]) {
        let turn_count = steps.iter().filter(|step| step.turn.is_some()).count() as u64;
        let calls: Vec<_> = steps.iter().filter_map(|step| step.call).collect();
        let failure_count = calls.iter().filter(|call| call.is_error).count();
        let parts = [
            (turn_count > 0).then(|| counted(turn_count, "turn")),
            (!calls.is_empty()).then(|| counted(calls.len() as u64, "call")),
            (failure_count > 0).then(|| format!("{failure_count} failed")),
        ];
        let sum = |part: fn(Line<'_>) -> Ms| {
            duration(steps.iter().map(|&step| part(step)).fold(0, Ms::saturating_add))
        };
        let texts = [
            String::new(),
            sum(|step| step.model_ms()),
            sum(|step| step.tool_ms()),
            format!("… {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", ")),
            clock(steps[0].start_ms()),
        ];
        self.rows.push(texts.map(Cell::dim));
    }

    fn add_note(&mut self, style: Style, note: String) {
        let mut row = [""; 5].map(Cell::plain);
        row[CALL_COLUMN] = Cell::new(style, note);
        self.rows.push(row);
    }
}

/// `4:07`, `1:04:07`: a place in the task, which looks unlike a length.
pub(super) fn clock(ms: Ms) -> String {
    let (hours, minutes, seconds) = (ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60);
    if hours > 0 { format!("{hours}:{minutes:02}:{seconds:02}") } else { format!("{minutes}:{seconds:02}") }
}

/// A command as typed, or a tool with what it was given. Without a log, it is the program or the tool alone.
pub(crate) fn call_text(call: &Call, text: &TaskText) -> String {
    match text.short_label(call.sequence).filter(|&label| label != call.tool_name.as_str()) {
        None => call.label().to_owned(),
        Some(command) if is_command(call.program) => {
            format!("$ {command}")
        }
        Some(label) => format!("{} {label}", call.tool_name),
    }
}

/// Its model, with the level of thinking.
pub(super) fn model_of(turn: &Turn) -> Option<String> {
    let model = turn.model.as_ref()?;
    Some(turn.thinking_level.map_or_else(|| model.to_string(), |level| format!("{model} (thinking {level})")))
}
