//! One line of a Pi session file, versions 1 to 3, or of what `pi --mode json` prints. Only the fields that
//! tell time, kind or cost are read.

use serde::de::MapAccess;
use serde_json::value::RawValue;
use tooltime_core::classify::{ClassifiedResult, Classifier};
use tooltime_core::json::{self, Fields, Object, Raw, RawList, whole};
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::ModelName;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::vocabulary::{Mode, Purpose, StopReason, ThinkingLevel};
use tooltime_core::record::{Change, PiUsage, Size, pi_model, pi_stop_reason};

use super::child_usage::Details;
use super::system_prompt::SystemPrompt;
use super::usage;
use crate::formats::content::{Content, MAX_BLOCKS, unescaped_length};

/// What a line is to a replay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Header,
    Prompt,
    /// An extension's message to the model.
    CustomMessage,
    Response,
    Result,
    Compaction,
    /// In JSON mode, the run has ended because it was aborted.
    Abort,
    /// In JSON mode, it has ended in any other way.
    Settled,
    Other,
}

/// One line of the file.
#[derive(Default)]
pub struct Entry<'a> {
    pub kind: Raw<'a>,
    pub id: Raw<'a>,
    pub parent_id: Raw<'a>,
    custom_type: Raw<'a>,
    data: CustomData<'a>,
    timestamp: Raw<'a>,
    pub cwd: Raw<'a>,
    pub parent_session: Raw<'a>,
    thinking_level: Raw<'a>,
    usage: Option<PiUsage>,
    /// What a `usage` entry was for, and which model it went to.
    usage_kind: Raw<'a>,
    model: Raw<'a>,
    /// What a custom message says.
    content: Content<'a>,
    summary: Option<&'a RawValue>,
    /// What an event of JSON mode carries: a compaction's `result`, or an `entry` of the session.
    payload: Payload,
    aborted: Raw<'a>,
    pub message: Message<'a>,
    /// Only traces and envelopes have one.
    schema_version: Raw<'a>,
}

/// What an extension keeps in a custom entry.
#[derive(Default)]
struct CustomData<'a> {
    mode: Raw<'a>,
}

/// The part of an event that can hold usage.
#[derive(Default)]
struct Payload {
    is_there: bool,
    model: Option<ModelName>,
    usage: Option<PiUsage>,
}

/// A prompt, a response or a result.
#[derive(Default)]
pub struct Message<'a> {
    pub role: Raw<'a>,
    timestamp: Raw<'a>,
    pub content: Content<'a>,
    stop_reason: Raw<'a>,
    error_message: Raw<'a>,
    api: Raw<'a>,
    provider: Raw<'a>,
    model: Raw<'a>,
    response_model: Raw<'a>,
    tool_name: Raw<'a>,
    pub details: Details,
    thinking_level: Raw<'a>,
    pub usage: Option<PiUsage>,
    pub tool_call_id: Raw<'a>,
    pub is_error: Raw<'a>,
    duration_ms: Raw<'a>,
    pub nested_calls: Vec<NestedCall<'a>>,
    /// What a system message sets.
    system_prompt: SystemPrompt<'a>,
}

/// A call that another call made.
#[derive(Default)]
pub struct NestedCall<'a> {
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub arguments: Option<&'a RawValue>,
    pub status: Raw<'a>,
    duration_ms: Raw<'a>,
    pub error: Raw<'a>,
}

impl<'a> Entry<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        json::parse(line)
    }

    /// There is none for a line that Pi can't have written.
    pub fn line_kind(&self) -> Option<LineKind> {
        Some(match self.kind.text().filter(|_| self.schema_version.is_absent())? {
            "session" => LineKind::Header,
            "message" | "message_end" => match self.message.role.text()? {
                "user" => LineKind::Prompt,
                "custom" | "hookMessage" => LineKind::CustomMessage,
                "assistant" if self.message.is_bookkeeping() => LineKind::Other,
                "assistant" => LineKind::Response,
                "toolResult" => LineKind::Result,
                _ => LineKind::Other,
            },
            "custom_message" => LineKind::CustomMessage,
            "compaction" => LineKind::Compaction,
            "compaction_end" if self.payload.is_there => LineKind::Compaction,
            "agent_settled" if self.aborted.boolean() == Some(true) => LineKind::Abort,
            "agent_settled" => LineKind::Settled,
            _ => LineKind::Other,
        })
    }

    pub fn is_message(&self) -> bool {
        self.kind.text() == Some("message") || self.is_event()
    }

    /// Whether it is a message of JSON mode, which has no id and doesn't say when it was written.
    pub fn is_event(&self) -> bool {
        self.kind.text() == Some("message_end")
    }

    /// What it says was used, unless it is a response.
    pub fn usage_outside_turns(&self) -> Vec<LedgerRow> {
        let (usage, purpose) = match self.kind.text().unwrap_or_default() {
            "usage" if self.warms_the_cache() => (self.usage, Purpose::CacheWarming),
            "usage" | "model_usage" => (self.usage, Purpose::Other),
            "compaction" | "branch_summary" => (self.usage, Purpose::Compaction),
            "compaction_end" => (self.payload.usage, Purpose::Compaction),
            "entry_appended" => (self.payload.usage, Purpose::Other),
            _ if self.line_kind() == Some(LineKind::Result) => {
                let Message { details, usage, tool_name, .. } = &self.message;
                return details.rows(*usage, tool_name.text().unwrap_or_default());
            }
            _ => return Vec::new(),
        };
        let model = self.model.text().and_then(ModelName::of).or_else(|| self.payload.model.clone());
        Vec::from_iter(
            usage.filter(|usage| usage.usage().is_known()).map(|usage| usage.as_row(purpose, model)),
        )
    }

    /// What it does to the context or the cache, unless it is a response or a result.
    pub fn change(&self) -> Option<Change> {
        let summary = || Size::of_text(self.summary.map_or(0, unescaped_length) as u64);
        Some(match self.line_kind()? {
            LineKind::Prompt | LineKind::CustomMessage if self.is_message() => {
                Change::Prompt(self.message.content.size())
            }
            LineKind::CustomMessage => Change::Prompt(self.content.size()),
            LineKind::Compaction => Change::Compaction { summary: summary(), keeps_newest: true },
            LineKind::Other if self.message.role.text() == Some("system") => {
                Change::SystemPrompt(self.message.system_prompt.pieces(self.message.content.prose_chars()))
            }
            LineKind::Other if self.kind.text() == Some("branch_summary") => Change::Summary(summary()),
            LineKind::Other if self.warms_the_cache() => Change::CacheWarmed(self.written_at()?),
            _ => return None,
        })
    }

    fn warms_the_cache(&self) -> bool {
        self.usage_kind.text() == Some("cache_warm")
    }

    /// The level that holds from here on, if it sets one.
    pub fn chosen_thinking_level(&self) -> Option<&str> {
        self.thinking_level.text()
    }

    /// Whether its parent is null, as that of a tree's first entry is.
    pub fn is_root(&self) -> bool {
        self.parent_id == Raw::Other
    }

    /// The mode, if this is the entry that `/tooltime mode` writes.
    pub fn chosen_mode(&self) -> Option<Mode> {
        let is_ours =
            self.kind.text() == Some("custom") && self.custom_type.text() == Some("pi-tooltime-mode");
        Mode::parse(self.data.mode.text().filter(|_| is_ours)?)
    }

    /// When Pi wrote the entry.
    pub fn written_at(&self) -> Option<Moment> {
        moment(&self.timestamp).or_else(|| {
            // A response is stamped when it begins, and every other message when it is complete.
            let is_response = self.message.role.text() == Some("assistant");
            let length_ms = self.message.duration_ms().filter(|_| is_response).unwrap_or(0);
            Moment::from_epoch_ms(moment(&self.message.timestamp)?.epoch_ms() as f64 + length_ms as f64)
        })
    }

    /// When its message began: a prompt was submitted, or the model was asked.
    pub fn begun_at(&self) -> Option<Moment> {
        moment(&self.message.timestamp).or_else(|| moment(&self.timestamp))
    }
}

fn moment(raw: &Raw<'_>) -> Option<Moment> {
    raw.text().map_or_else(|| Moment::from_epoch_ms(raw.number()?), Moment::parse)
}

fn duration(raw: &Raw<'_>) -> Option<Ms> {
    whole(raw.number()?.round())
}

impl Message<'_> {
    pub fn duration_ms(&self) -> Option<Ms> {
        duration(&self.duration_ms)
    }

    pub fn model(&self) -> Option<ModelName> {
        pi_model(self.response_model.text(), self.model.text())
    }

    /// The model as Pi's settings name it.
    pub fn route(&self) -> Option<String> {
        Some([self.provider.text()?, self.model.text()?].join("/"))
    }

    /// OpenClaw writes what it has delivered or injected in the form of a response, though no model was asked.
    fn is_bookkeeping(&self) -> bool {
        matches!(self.model.text(), Some("delivery-mirror" | "gateway-injected"))
            || self.api.text() == Some("openclaw-transcript")
    }

    pub fn stop_reason(&self) -> StopReason {
        pi_stop_reason(self.stop_reason.text(), self.error_message.text())
    }

    pub fn thinking_level(&self) -> Option<ThinkingLevel> {
        ThinkingLevel::parse(self.thinking_level.text()?)
    }

    /// Whether a failed result is Pi's word that it never tried the call, whatever tool it named.
    pub fn tells_of_skipped_call(&self) -> bool {
        let text = self.content.text();
        text.starts_with("Skipped due to ")
            || (text.starts_with("Tool call ") && text.contains(" was not executed"))
    }

    pub fn result(&self, classifier: &Classifier) -> ClassifiedResult {
        let is_error = self.is_error.boolean() == Some(true);
        self.content.as_result(classifier, is_error)
    }
}

impl NestedCall<'_> {
    pub fn duration_ms(&self) -> Option<Ms> {
        duration(&self.duration_ms)
    }
}

impl<'de> Fields<'de> for Entry<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "type" => self.kind = json::value(object)?,
            "id" => self.id = json::value(object)?,
            "timestamp" => self.timestamp = json::value(object)?,
            "parentId" => self.parent_id = json::value(object)?,
            "customType" => self.custom_type = json::value(object)?,
            "data" => self.data = json::fields(object)?,
            "parentSession" => self.parent_session = json::value(object)?,
            "thinkingLevel" => self.thinking_level = json::value(object)?,
            "usage" => self.usage = usage::read(object)?,
            "kind" => self.usage_kind = json::value(object)?,
            "model" => self.model = json::value(object)?,
            "content" => self.content = json::value(object)?,
            "summary" => self.summary = object.next_value()?,
            "result" | "entry" => self.payload = json::fields(object)?,
            "aborted" => self.aborted = json::value(object)?,
            "cwd" => self.cwd = json::value(object)?,
            "message" => json::fill(&mut self.message, object)?,
            "schemaVersion" => self.schema_version = json::value(object)?,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for CustomData<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "mode" => self.mode = json::value(object)?,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for Payload {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        self.is_there = true;
        match key {
            "usage" => self.usage = usage::read(object)?,
            "model" => self.model = json::value::<Raw<'de>, A>(object)?.text().and_then(ModelName::of),
            _ => json::skip(object)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for Message<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "role" => self.role = json::value(object)?,
            "timestamp" => self.timestamp = json::value(object)?,
            "content" => self.content = json::value(object)?,
            "stopReason" => self.stop_reason = json::value(object)?,
            "errorMessage" => self.error_message = json::value(object)?,
            "model" => self.model = json::value(object)?,
            "thinkingLevel" => self.thinking_level = json::value(object)?,
            "usage" => self.usage = usage::read(object)?,
            "api" => self.api = json::value(object)?,
            "provider" => self.provider = json::value(object)?,
            "responseModel" => self.response_model = json::value(object)?,
            "toolName" => self.tool_name = json::value(object)?,
            "details" => self.details = json::fields(object)?,
            "toolCallId" => self.tool_call_id = json::value(object)?,
            "isError" => self.is_error = json::value(object)?,
            "durationMs" => self.duration_ms = json::value(object)?,
            "nestedCalls" => self.nested_calls = json::fields::<NestedCalls, A>(object)?.0,
            _ => self.system_prompt.read(key, object)?,
        }
        Ok(())
    }
}

#[derive(Default)]
struct NestedCalls<'a>(Vec<NestedCall<'a>>);

impl<'de> Fields<'de> for NestedCalls<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        if key != "calls" {
            return json::skip(object);
        }
        if let RawList::Items { items, .. } = json::list::<Object<_>, MAX_BLOCKS, A>(object)? {
            self.0 = items;
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for NestedCall<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "id" => self.id = json::value(object)?,
            "name" => self.name = json::value(object)?,
            "arguments" => self.arguments = object.next_value()?,
            "status" => self.status = json::value(object)?,
            "durationMs" => self.duration_ms = json::value(object)?,
            "error" => self.error = json::value(object)?,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}
