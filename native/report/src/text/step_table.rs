//! The table of a task's steps.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Add;

use tooltime_core::analyze::spans::Spans;
use tooltime_core::analyze::steps::{Step, steps};
use tooltime_core::model::interval::Interval;
use tooltime_core::model::program::is_command;
use tooltime_core::model::task::Task;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::{Call, Trace};
use tooltime_core::model::turn::Turn;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::StopReason;

use crate::Align::{Left, Right};
use crate::format::{counted, duration, money};
use crate::{Cell, Document, Style};

/// A shorter pause between two steps is not worth a row.
const NOTABLE_PAUSE_MS: Ms = 10_000;
/// From here on, a time is set in bold.
const LONG_MS: Ms = 30_000;
const CALL_COLUMN: usize = 4;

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

    fn cost(self) -> Option<Usd> {
        self.turn?.cost()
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
    rows: Vec<[Cell; 6]>,
    /// The model of the latest turn that was shown.
    model: Option<String>,
}

/// A task's steps, and the order in which they win a row.
pub(super) struct Steps<'a> {
    task: &'a Task,
    marks: &'a Marks,
    lines: Vec<Line<'a>>,
    ranked: Vec<usize>,
}

impl<'a> Steps<'a> {
    /// A step counts by its larger share of the task's time and of its cost, and twice if it has a mark.
    pub fn new(task: &'a Task, marks: &'a Marks) -> Self {
        let lines = lines_of(task);
        let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        let weights = lines.iter().map(|&line| {
            let ms = line.pause.map_or(line.model_ms() + line.tool_ms(), Interval::length);
            let [usd, all] = [line.cost(), task.cost()].map(|usd| usd.map_or(0, Usd::billionths));
            share(ms, task.task_wall_ms).max(share(usd, all))
                * if marks.of(line).is_empty() { 1.0 } else { 2.0 }
        });
        let weights: Vec<_> = weights.collect();
        let mut ranked: Vec<_> = (0..lines.len()).collect();
        ranked.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        Self { task, marks, lines, ranked }
    }

    /// Adds a table in which `limit` steps keep a row, and gives the number that it has folded.
    pub fn add_to(&self, document: &mut Document, limit: usize) -> usize {
        let Self { task: Task { trace, text, .. }, marks, lines: steps, ranked } = self;
        let kept: BTreeSet<_> = ranked.iter().copied().take(limit).collect();
        let headings =
            ["Turn", "Model", "Tool", "Cost", "Call", "At"].map(|text| Cell::new(Style::Strong, text));
        let model = trace.turns.iter().find_map(model_of);
        let mut table = Table { text, marks, rows: vec![headings], model };
        let (mut at, mut folded_count) = (0, 0);
        while at < steps.len() {
            let next_kept = kept.range(at..).next().map_or(steps.len(), |&next| next);
            let run = &steps[at..next_kept.max(at + 1)];
            match run {
                [Line { pause: Some(pause), .. }] => table.add_note(
                    Style::Dim,
                    format!("{} with no turn or tool at work", duration(pause.length())),
                ),
                [step] => table.add_step(*step),
                _ => {
                    table.add_folded(run);
                    folded_count += run.len();
                }
            }

            at += run.len();
        }

        // A narrow screen loses columns from the right, so the one that matters least is there.
        let has_turns = !trace.turns.is_empty();
        let is_shown =
            [has_turns, has_turns, true, steps.iter().any(|step| step.cost().is_some()), true, true];
        document.table(
            &chosen([Right, Right, Right, Right, Left, Right], is_shown),
            table.rows.into_iter().map(|row| chosen(row, is_shown)),
        );
        folded_count
    }
}

fn chosen<T>(columns: [T; 6], is_shown: [bool; 6]) -> Vec<T> {
    columns.into_iter().zip(is_shown).filter_map(|(column, is_shown)| is_shown.then_some(column)).collect()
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
            Cell::plain(step.cost().map(money).unwrap_or_default()),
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
            steps.iter().filter_map(|step| step.cost()).reduce(Usd::add).map(money).unwrap_or_default(),
            format!("… {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", ")),
            clock(steps[0].start_ms()),
        ];
        self.rows.push(texts.map(Cell::dim));
    }

    fn add_note(&mut self, style: Style, note: String) {
        let mut row = [""; 6].map(Cell::plain);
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
