//! One line of a Claude Code log, with only the fields that tell time or kind.

use tooltime_core::json::{Raw, Unparsed, whole};
use tooltime_core::model::time::Ms;
use tooltime_core::model::usage::Usage;
use tooltime_core::model::vocabulary::{MissCause, ServiceTier};

use crate::formats::content::Content;
use crate::formats::draft::fields::row_part;

row_part! {
    /// One line of the file.
    Row<'a> {
        kind: Raw<'a> = value("type"),
        subtype: Raw<'a> = value("subtype"),
        timestamp: Raw<'a> = value("timestamp"),
        uuid: Raw<'a> = value("uuid"),
        leaf_uuid: Raw<'a> = value("leafUuid"),
        session_id: Raw<'a> = value("sessionId"),
        agent_id: Raw<'a> = value("agentId"),
        /// The shell's folder, which follows every `cd`.
        cwd: Raw<'a> = value("cwd"),
        is_sidechain: Raw<'a> = value("isSidechain"),
        is_meta: Raw<'a> = value("isMeta"),
        is_compact_summary: Raw<'a> = value("isCompactSummary"),
        is_api_error: Raw<'a> = value("isApiErrorMessage"),
        effort: Raw<'a> = value("effort"),
        /// The call that a `call-started` row is about.
        call_id: Raw<'a> = value("toolUseId"),
        request_id: Raw<'a> = value("requestId"),
        /// The id of an `api-request` row, and the one that a response answers.
        id: Raw<'a> = value("id"),
        request_ref: Raw<'a> = value("requestRef"),
        retry_in_ms: Raw<'a> = value("retryInMs"),
        compaction: Compaction<'a> = fields("compactMetadata"),
        /// These three are of a `cost-state` row. Its start is also that of the session's resumes and forks.
        start_time: Raw<'a> = value("startTime"),
        total_duration: Raw<'a> = value("totalDuration"),
        model_usage: Option<Unparsed<'a>> = unparsed("modelUsage"),
        message: Message<'a> = fields("message"),
        details: ResultDetails<'a> = fields("toolUseResult"),
        attachment: Attachment<'a> = fields("attachment"),
    }
}

row_part! {
    /// Something that Claude Code adds to the conversation, such as what a hook printed.
    Attachment<'a> {
        kind: Raw<'a> = value("type"),
        hook_event: Raw<'a> = value("hookEvent" | "hookName"),
        call_id: Raw<'a> = value("toolUseID"),
        duration_ms: Raw<'a> = value("durationMs"),
    }
}

row_part! {
    /// What is known of a compaction.
    Compaction<'a> { duration_ms: Raw<'a> = value("durationMs") }
}

row_part! {
    /// A prompt, some results, or one block of a response.
    Message<'a> {
        id: Raw<'a> = value("id"),
        model: Raw<'a> = value("model"),
        stop_reason: Raw<'a> = value("stop_reason"),
        content: Content<'a> = value("content"),
        usage: Tokens<'a> = fields("usage"),
        diagnostics: Diagnostics<'a> = fields("diagnostics"),
    }
}

row_part! {
    /// What the provider has noticed of a request.
    Diagnostics<'a> { cache_miss: MissReason<'a> = fields("cache_miss_reason") }
}

row_part! {
    /// Why a request did not find its context in the cache.
    MissReason<'a> { kind: Raw<'a> = value("type") }
}

row_part! {
    /// What a response has used so far.
    Tokens<'a> {
        input: Raw<'a> = value("input_tokens"),
        output: Raw<'a> = value("output_tokens"),
        cache_read: Raw<'a> = value("cache_read_input_tokens"),
        cache_write: Raw<'a> = value("cache_creation_input_tokens"),
        details: OutputTokens<'a> = fields("output_tokens_details"),
        writes: CacheWrites<'a> = fields("cache_creation"),
        service_tier: Raw<'a> = value("service_tier"),
        speed: Raw<'a> = value("speed"),
        /// The requests that it was made of, each as this with a type and perhaps a model.
        iterations: Vec<Tokens<'a>> = items("iterations"),
        kind: Raw<'a> = value("type"),
        model: Raw<'a> = value("model"),
    }
}

row_part! {
    /// A response's cache writes, by how long they are kept.
    CacheWrites<'a> { for_an_hour: Raw<'a> = value("ephemeral_1h_input_tokens") }
}

row_part! {
    /// The parts of a response's output.
    OutputTokens<'a> { thinking: Raw<'a> = value("thinking_tokens") }
}

row_part! {
    /// What a tool told Claude Code beside its result.
    ResultDetails<'a> {
        total_duration_ms: Raw<'a> = value("totalDurationMs"),
        duration_ms: Raw<'a> = value("durationMs"),
        duration_seconds: Raw<'a> = value("durationSeconds"),
        /// The handle of the command or the subagent that it left running.
        background_id: Raw<'a> = value("backgroundTaskId" | "agentId"),
    }
}

row_part! {
    /// The input of a shell call or of a poll.
    Input<'a> {
        command: Raw<'a> = value("command"),
        timeout: Raw<'a> = value("timeout"),
        run_in_background: Raw<'a> = value("run_in_background"),
        background_id: Raw<'a> = value("task_id" | "bash_id"),
    }
}

impl Row<'_> {
    pub fn is_message(&self) -> bool {
        matches!(self.kind.text(), Some("user" | "assistant"))
    }
}

impl MissReason<'_> {
    /// The other reasons only say that the provider could not tell.
    pub fn cause(&self) -> Option<MissCause> {
        match self.kind.text()? {
            "tools_changed" | "system_changed" => Some(MissCause::Prefix),
            "model_changed" => Some(MissCause::Model),
            _ => None,
        }
    }
}

impl Tokens<'_> {
    pub fn long_write_tokens(&self) -> u64 {
        self.writes.for_an_hour.whole().min(self.cache_write.whole()).unwrap_or(0)
    }

    pub fn service_tier(&self) -> Option<ServiceTier> {
        [&self.speed, &self.service_tier].into_iter().find_map(|word| ServiceTier::parse(word.text()?))
    }

    pub fn usage(&self) -> Usage {
        Usage {
            input_tokens: self.input.whole(),
            output_tokens: self.output.whole(),
            reasoning_tokens: self.details.thinking.whole(),
            cache_read_tokens: self.cache_read.whole(),
            cache_write_tokens: self.cache_write.whole(),
            cost: None,
        }
    }
}

impl ResultDetails<'_> {
    /// How long the tool says that it ran. Few do.
    pub fn stated_ms(&self) -> Option<Ms> {
        let in_ms = self.total_duration_ms.number().or(self.duration_ms.number());
        whole(in_ms.or_else(|| Some(self.duration_seconds.number()? * 1_000.0))?.round())
    }
}

/// A length that need not be whole.
pub fn milliseconds(raw: &Raw<'_>) -> Option<Ms> {
    whole(raw.number()?.round())
}
