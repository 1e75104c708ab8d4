//! One line of a Pi session file, versions 1 to 3, or of what `pi --mode json` prints. Only the fields that
//! tell time, kind or cost are read.

use tooltime_core::classify::{ClassifiedResult, Classifier};
use tooltime_core::json::{self, Fields, Object, Raw, RawList, Reader, Unparsed, whole};
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::ModelName;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::vocabulary::{Mode, Purpose, StopReason, ThinkingLevel};
use tooltime_core::record::{Change, PiUsage, Size, pi_model, pi_stop_reason};

use super::child_usage::Details;
use super::system_prompt::SystemPrompt;
use super::usage;
use crate::formats::content::{Content, MAX_BLOCKS};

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
    summary: Option<Unparsed<'a>>,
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
    pub arguments: Option<Unparsed<'a>>,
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
        let summary = || Size::of_text(self.summary.map_or(0, Unparsed::text_length) as u64);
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
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "type" => self.kind = reader.value()?,
            "id" => self.id = reader.value()?,
            "timestamp" => self.timestamp = reader.value()?,
            "parentId" => self.parent_id = reader.value()?,
            "customType" => self.custom_type = reader.value()?,
            "data" => self.data = reader.fields()?,
            "parentSession" => self.parent_session = reader.value()?,
            "thinkingLevel" => self.thinking_level = reader.value()?,
            "usage" => self.usage = usage::read(reader)?,
            "kind" => self.usage_kind = reader.value()?,
            "model" => self.model = reader.value()?,
            "content" => self.content = reader.value()?,
            "summary" => self.summary = reader.optional()?,
            "result" | "entry" => self.payload = reader.fields()?,
            "aborted" => self.aborted = reader.value()?,
            "cwd" => self.cwd = reader.value()?,
            "message" => reader.fill(&mut self.message)?,
            "schemaVersion" => self.schema_version = reader.value()?,
            _ => reader.skip()?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for CustomData<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "mode" => self.mode = reader.value()?,
            _ => reader.skip()?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for Payload {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        self.is_there = true;
        match key {
            "usage" => self.usage = usage::read(reader)?,
            "model" => self.model = reader.value::<Raw<'de>>()?.text().and_then(ModelName::of),
            _ => reader.skip()?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for Message<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "role" => self.role = reader.value()?,
            "timestamp" => self.timestamp = reader.value()?,
            "content" => self.content = reader.value()?,
            "stopReason" => self.stop_reason = reader.value()?,
            "errorMessage" => self.error_message = reader.value()?,
            "model" => self.model = reader.value()?,
            "thinkingLevel" => self.thinking_level = reader.value()?,
            "usage" => self.usage = usage::read(reader)?,
            "api" => self.api = reader.value()?,
            "provider" => self.provider = reader.value()?,
            "responseModel" => self.response_model = reader.value()?,
            "toolName" => self.tool_name = reader.value()?,
            "details" => self.details = reader.fields()?,
            "toolCallId" => self.tool_call_id = reader.value()?,
            "isError" => self.is_error = reader.value()?,
            "durationMs" => self.duration_ms = reader.value()?,
            "nestedCalls" => self.nested_calls = reader.fields::<NestedCalls>()?.0,
            _ => self.system_prompt.read(key, reader)?,
        }
        Ok(())
    }
}

#[derive(Default)]
struct NestedCalls<'a>(Vec<NestedCall<'a>>);

impl<'de> Fields<'de> for NestedCalls<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        if key != "calls" {
            return reader.skip();
        }
        if let RawList::Items { items, .. } = reader.list::<Object<_>>(MAX_BLOCKS)? {
            self.0 = items;
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for NestedCall<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "id" => self.id = reader.value()?,
            "name" => self.name = reader.value()?,
            "arguments" => self.arguments = reader.optional()?,
            "status" => self.status = reader.value()?,
            "durationMs" => self.duration_ms = reader.value()?,
            "error" => self.error = reader.value()?,
            _ => reader.skip()?,
        }
        Ok(())
    }
}
