//! What lab's recorder takes beyond Core v1: a harness's own tool names, its cases, and the model's turns.

use std::collections::BTreeMap;

use serde::Deserialize;
use ts_rs::TS;

use super::RecordError::{self, Range, Type};
use super::recorder::BAD_OUTCOME;
use super::{TimedTurn, TimelineBuilder};
use crate::classify::agents::{HARNESS, ToolKind};
use crate::json::whole;
use crate::model::interval::Interval;
use crate::model::names::ModelName;
use crate::model::time::Ms;
use crate::model::usage::{Usage, Usd};
use crate::model::vocabulary::{Outcome, StopReason, ThinkingLevel};

/// Lab's own options, not yet checked.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct HarnessOptions {
    pub case_id: Option<String>,
    /// From the name of one of the harness's tools to the name of a known tool that does the same.
    #[ts(optional, type = "Record<string, string>")]
    pub tools: Option<BTreeMap<String, String>>,
    pub test_commands: Option<Vec<String>>,
    pub read_only_commands: Option<Vec<String>>,
    pub user_tools: Option<Vec<String>>,
}

/// An event that only lab takes.
#[derive(Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum TurnEvent {
    TurnStart,
    TurnFinish(TurnDetails),
    /// How the task ends, unless another turn follows.
    Outcome {
        outcome: String,
    },
}

/// What a harness knows of a finished turn, not yet checked.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct TurnDetails {
    pub model: Option<String>,
    pub stop_reason: Option<String>,
    pub thinking_level: Option<String>,
    pub usage: Option<UncheckedUsage>,
}

/// A turn's usage, not yet checked.
#[derive(Clone, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct UncheckedUsage {
    pub input_tokens: Option<f64>,
    pub output_tokens: Option<f64>,
    pub reasoning_tokens: Option<f64>,
    pub cache_read_tokens: Option<f64>,
    pub cache_write_tokens: Option<f64>,
    pub cost_usd: Option<f64>,
}

/// A harness's tools and turns.
pub(super) struct Harness {
    kinds: BTreeMap<String, ToolKind>,
    user_tools: Vec<String>,
    turns: Vec<HarnessTurn>,
    stated_outcome: Option<Outcome>,
}

struct HarnessTurn {
    span: TimedTurn,
    is_open: bool,
    /// If not, the reason follows from whether it made a call, which may come after its end.
    has_stated_reason: bool,
}

impl Harness {
    pub fn new(options: &HarnessOptions) -> Result<Self, RecordError> {
        let unknown = Type("tools must map names to known tools, such as bash, read, grep, edit or write");
        let kinds =
            options.tools.iter().flatten().map(|(own, known)| {
                Ok((snake_case(own), HARNESS.kind_of(&snake_case(known)).ok_or(unknown)?))
            });
        let user_tools = options.user_tools.iter().flatten().map(|name| snake_case(name)).collect();
        Ok(Self {
            kinds: kinds.collect::<Result<_, _>>()?,
            user_tools,
            turns: Vec::new(),
            stated_outcome: None,
        })
    }

    /// `name` is in snake case, here and in [`Self::waits_for_user`].
    pub fn kind_of(&self, name: &str) -> Option<ToolKind> {
        self.kinds.get(name).copied()
    }

    pub fn waits_for_user(&self, name: &str) -> bool {
        self.user_tools.iter().any(|tool| tool == name)
    }

    /// A refused event changes nothing.
    pub fn record(&mut self, event: TurnEvent, now: Ms) -> Result<(), RecordError> {
        let open = self.turns.last_mut().filter(|turn| turn.is_open);
        match (event, open) {
            (TurnEvent::TurnStart, open) => {
                // A harness that never reports the end of a turn has at least ended it by now.
                open.into_iter().for_each(|turn| turn.close(now));
                let span = TimedTurn::new(Interval::new(now, now), StopReason::Stop);
                self.turns.push(HarnessTurn { span, is_open: true, has_stated_reason: false });
                self.stated_outcome = None;
            }
            (TurnEvent::Outcome { outcome }, _) => {
                self.stated_outcome = Some(Outcome::parse(&outcome).ok_or(BAD_OUTCOME)?)
            }
            (TurnEvent::TurnFinish(_), None) => return Err(Type("turn-finish must follow a turn-start")),
            (TurnEvent::TurnFinish(details), Some(turn)) => {
                let unknown = Type("stopReason must be tool-use, stop, length, error or aborted");
                let stated =
                    details.stop_reason.map(|word| StopReason::parse(&word).ok_or(unknown)).transpose()?;
                turn.span.usage = details.usage.map(UncheckedUsage::check).transpose()?;
                turn.span.model = details.model.as_deref().and_then(ModelName::of);
                turn.span.thinking_level = details.thinking_level.as_deref().and_then(ThinkingLevel::parse);
                turn.span.stop_reason = stated.unwrap_or(turn.span.stop_reason);
                turn.has_stated_reason = stated.is_some();
                turn.close(now);
            }
        }
        Ok(())
    }

    /// Gives a call that starts now to the latest turn, and says which that is.
    pub fn claim_call(&mut self) -> Option<u64> {
        let turn = self.turns.last_mut()?;
        if !turn.has_stated_reason {
            turn.span.stop_reason = StopReason::ToolUse;
        }
        Some(self.turns.len() as u64)
    }

    /// How the task would end now. Unless the harness has said, it ends as its last turn did.
    pub fn outcome(&self) -> Outcome {
        self.stated_outcome.unwrap_or(match self.turns.last() {
            Some(turn) if turn.is_open || turn.span.stop_reason == StopReason::Aborted => Outcome::Aborted,
            Some(turn) if turn.span.stop_reason == StopReason::Error => Outcome::Error,
            _ => Outcome::Completed,
        })
    }

    /// A turn that is still open when its task ends was cut off.
    pub fn add_turns_to(self, builder: &mut TimelineBuilder, end: Ms) {
        for mut turn in self.turns {
            if turn.is_open {
                turn.close(end);
                turn.span.stop_reason = StopReason::Aborted;
            }
            builder.add_turn(turn.span);
        }
    }
}

impl HarnessTurn {
    fn close(&mut self, now: Ms) {
        self.span.extend_to(now);
        self.is_open = false;
    }
}

impl UncheckedUsage {
    fn check(self) -> Result<Usage, RecordError> {
        let refusal = Range("usage must hold whole numbers of tokens, and a costUsd of zero or more");
        let tokens = |count: Option<f64>| count.map(|count| whole(count).ok_or(refusal)).transpose();
        if self.cost_usd.is_some_and(|dollars| dollars < 0.0) {
            return Err(refusal);
        }
        Ok(Usage {
            input_tokens: tokens(self.input_tokens)?,
            output_tokens: tokens(self.output_tokens)?,
            reasoning_tokens: tokens(self.reasoning_tokens)?,
            cache_read_tokens: tokens(self.cache_read_tokens)?,
            cache_write_tokens: tokens(self.cache_write_tokens)?,
            cost: self.cost_usd.and_then(Usd::from_dollars),
        })
    }
}

/// `runCommand` and `RunCommand` become `run_command`. Underscores stay as they are, since those in
/// `mcp__server__tool` mean something.
pub(super) fn snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len() + 4);
    let letters = name.as_bytes();
    for (at, letter) in name.char_indices() {
        let before = at.checked_sub(1).map_or(b'_', |before| letters[before]);
        let ends_an_acronym =
            before.is_ascii_uppercase() && letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if letter.is_ascii_uppercase()
            && (before.is_ascii_lowercase() || before.is_ascii_digit() || ends_an_acronym)
        {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
