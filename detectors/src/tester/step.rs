//! The steps that a case is written in.

use std::fmt;

use serde_json::{Value, json};
use tooltime_core::model::time::Ms;
use tooltime_core::model::vocabulary::StopReason;

/// One thing that happens in a case: a call, a turn, a compaction, a pause or the next prompt.
///
/// Unless told otherwise a call takes 100 ms and succeeds with the result `ok`. It belongs to the latest turn
/// before it, and a case without turns is a task that was recorded without them.
#[derive(Clone, Debug)]
pub struct Step {
    pub(super) event: Event,
    pub(super) ms: Ms,
}

#[derive(Clone, Debug)]
pub(super) enum Event {
    Call(Call),
    Turn(Turn),
    Compaction,
    Pause,
    NextTask,
}

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub tool: String,
    pub input: Value,
    pub result: String,
    pub is_error: bool,
    pub never_ran: bool,
    pub waits_for_user: bool,
    pub is_batched: bool,
    pub is_estimated: bool,
    /// The length of a turn that makes this call, if it starts one.
    pub turn_ms: Option<Ms>,
    pub held_ms: Ms,
    pub tokens: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    pub stop_reason: StopReason,
    pub output_tokens: Option<u64>,
    /// Its uncached and its cached input tokens.
    pub context: Option<(u64, u64)>,
    pub price_factor: Option<f64>,
}

/// `input` is JSON.
pub fn tool(name: &str, input: &str) -> Step {
    call(name, serde_json::from_str(input).expect("a case's input is JSON"))
}

pub fn bash(command: &str) -> Step {
    call("bash", json!({ "command": command }))
}

pub fn read(path: &str) -> Step {
    call("read", json!({ "path": path }))
}

pub fn edit(path: &str) -> Step {
    call("edit", json!({ "path": path }))
}

pub fn write(path: &str) -> Step {
    call("write", json!({ "path": path }))
}

/// A response of the model that takes 5 s. For one that makes a call, [`Step::after`] is shorter.
pub fn turn() -> Step {
    Step { event: Event::Turn(Turn::ending(StopReason::ToolUse)), ms: 5_000 }
}

/// A response that the provider ends with an error after 5 s.
pub fn failed_turn() -> Step {
    Step { event: Event::Turn(Turn::ending(StopReason::Error)), ms: 5_000 }
}

/// The context is compacted, for 30 s.
pub fn compaction() -> Step {
    Step { event: Event::Compaction, ms: 30_000 }
}

/// Nothing happens for a second, as in the back-off before a retry.
pub fn pause() -> Step {
    Step { event: Event::Pause, ms: 1_000 }
}

/// The task ends, and the session's next one begins.
pub fn next_task() -> Step {
    Step { event: Event::NextTask, ms: 0 }
}

fn call(tool: &str, input: Value) -> Step {
    let (tool, result) = (tool.into(), "ok".into());
    let call = Call {
        tool,
        input,
        result,
        is_error: false,
        never_ran: false,
        waits_for_user: false,
        is_batched: false,
        is_estimated: false,
        turn_ms: None,
        held_ms: 0,
        tokens: None,
    };
    Step { event: Event::Call(call), ms: 100 }
}

fn in_ms(seconds: impl Into<f64>) -> Ms {
    (seconds.into() * 1_000.0).round() as Ms
}

impl Turn {
    pub fn ending(stop_reason: StopReason) -> Self {
        Self { stop_reason, output_tokens: None, context: None, price_factor: None }
    }
}

impl Step {
    pub fn secs(self, seconds: impl Into<f64>) -> Self {
        Self { ms: in_ms(seconds), ..self }
    }

    pub fn gives(self, result: &str) -> Self {
        self.with_call(|call| call.result = result.into())
    }

    pub fn fails(self, result: &str) -> Self {
        self.gives(result).with_call(|call| call.is_error = true)
    }

    /// A new turn of this many seconds makes the call. With under eight turns a round trip is the shortest
    /// of them, and at most 2 s.
    pub fn after(self, seconds: impl Into<f64>) -> Self {
        self.with_call(|call| call.turn_ms = Some(in_ms(seconds)))
    }

    /// Its result adds this many tokens to the context. The turns of such a case are counted and priced as by
    /// [`Self::context`]: each reads what is new, and finds the rest in the cache.
    pub fn adds(self, tokens: u64) -> Self {
        self.with_call(|call| call.tokens = Some(tokens))
    }

    /// It is held for so long before it runs, in a log that doesn't show by whom.
    pub fn held(self, seconds: impl Into<f64>) -> Self {
        self.with_call(|call| call.held_ms = in_ms(seconds))
    }

    /// A hook would not let the call run.
    pub fn refused(self) -> Self {
        self.secs(0).fails("Not allowed here").with_call(|call| call.never_ran = true)
    }

    /// The user was asked, and after 10 s said no.
    pub fn declined(self) -> Self {
        self.refused().secs(10).with_call(|call| call.waits_for_user = true)
    }

    /// The call's length is its share of a batch, as in a log that gives only the total. Batched calls that
    /// follow one another in a turn are one batch.
    pub fn batched(self) -> Self {
        self.with_call(|call| call.is_batched = true)
    }

    /// The log gives only the time from the request until the result, which may hold a permission prompt.
    pub fn estimated(self) -> Self {
        self.with_call(|call| call.is_estimated = true)
    }

    /// The turn wrote this many tokens.
    pub fn tokens(self, output_tokens: u64) -> Self {
        self.with_turn(|turn| turn.output_tokens = Some(output_tokens))
    }

    /// The turn read this many tokens anew, at $10 a million, and this many from the cache, at $1 a million.
    pub fn context(self, uncached: u64, cached: u64) -> Self {
        self.with_turn(|turn| turn.context = Some((uncached, cached)))
    }

    /// The turn paid this many times the usual prices.
    pub fn dearer(self, factor: f64) -> Self {
        self.with_turn(|turn| turn.price_factor = Some(factor))
    }

    /// The user cut the turn off.
    pub fn interrupted(self) -> Self {
        self.with_turn(|turn| turn.stop_reason = StopReason::Aborted)
    }

    fn with_call(mut self, change: impl FnOnce(&mut Call)) -> Self {
        let Event::Call(call) = &mut self.event else { panic!("only a call can be told that") };
        change(call);
        self
    }

    fn with_turn(mut self, change: impl FnOnce(&mut Turn)) -> Self {
        let Event::Turn(turn) = &mut self.event else { panic!("only a turn can be told that") };
        change(turn);
        self
    }

    /// Only calls have places in a case.
    pub fn is_call(&self) -> bool {
        matches!(self.event, Event::Call(_))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = self.ms;
        match &self.event {
            Event::Call(Call {
                tool,
                input,
                result,
                is_error,
                never_ran,
                is_batched,
                is_estimated,
                turn_ms,
                ..
            }) => {
                turn_ms.iter().try_for_each(|ms| write!(formatter, "after a turn of {ms} ms, "))?;
                let ending = match (never_ran, is_error) {
                    (true, _) => "is refused",
                    (_, true) => "fails",
                    _ => "gives",
                };
                let share = match (is_batched, is_estimated) {
                    (true, _) => " of a batch",
                    (_, true) => " at most",
                    _ => "",
                };
                write!(formatter, "{tool} {input}, {ms} ms{share}, {ending} {result:?}")
            }
            Event::Turn(Turn { stop_reason, output_tokens, context, .. }) => {
                write!(formatter, "turn, {ms} ms, {stop_reason}")?;
                output_tokens.iter().try_for_each(|tokens| write!(formatter, ", writes {tokens}"))?;
                context
                    .iter()
                    .try_for_each(|(new, cached)| write!(formatter, ", reads {new} and {cached} cached"))
            }
            Event::Compaction => write!(formatter, "compaction, {ms} ms"),
            Event::Pause => write!(formatter, "pause, {ms} ms"),
            Event::NextTask => write!(formatter, "the next task"),
        }
    }
}
