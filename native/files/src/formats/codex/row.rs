//! One line of a Codex log, with only the fields that tell time or kind.

use tooltime_core::json::{Raw, Unparsed};
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::text::RateLimit;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::usage::Usage;

use crate::formats::content::Content;
use crate::formats::draft::DraftTask;
use crate::formats::draft::fields::row_part;

row_part! {
    /// One line of the file.
    Row<'a> {
        kind: Raw<'a> = value("type"),
        timestamp: Raw<'a> = value("timestamp"),
        payload: Payload<'a> = fields("payload"),
    }
}

row_part! {
    /// A header, a task's settings, an event, or an item of the conversation.
    Payload<'a> {
        kind: Raw<'a> = value("type"),
        id: Raw<'a> = value("id"),
        cwd: Raw<'a> = value("cwd"),
        forked_from_id: Raw<'a> = value("forked_from_id"),
        source: Origin<'a> = fields("source"),
        /// Codex calls a task a turn.
        task_id: Raw<'a> = value("turn_id"),
        model: Raw<'a> = value("model"),
        effort: Raw<'a> = value("effort"),
        settings: ThreadSettings<'a> = fields("thread_settings"),
        role: Raw<'a> = value("role"),
        message: Option<Unparsed<'a>> = unparsed("message"),
        content: Content<'a> = value("content"),
        summary: Content<'a> = value("summary"),
        error: Option<Unparsed<'a>> = unparsed("error"),
        /// Whether a message of the model's is its answer, or only a remark on the way.
        phase: Raw<'a> = value("phase"),
        /// When a task began, in seconds. Unlike its row's time, a copy keeps it.
        started_at: Raw<'a> = value("started_at"),
        /// These three are of a `token_usage_record`.
        response_id: Raw<'a> = value("response_id"),
        usage: Tokens<'a> = fields("usage"),
        thread_usage: Tokens<'a> = fields("thread_token_usage"),
        info: TokenInfo<'a> = fields("info"),
        rate_limits: RateLimits<'a> = fields("rate_limits"),
        call_id: Raw<'a> = value("call_id"),
        namespace: Raw<'a> = value("namespace"),
        name: Raw<'a> = value("name"),
        /// An object, or JSON in a string.
        arguments: Option<Unparsed<'a>> = unparsed("arguments" | "action"),
        input: Raw<'a> = value("input"),
        output: Content<'a> = value("output"),
        status: Raw<'a> = value("status"),
        item: Item<'a> = fields("item"),
        started_at_ms: Raw<'a> = value("started_at_ms"),
        completed_at_ms: Raw<'a> = value("completed_at_ms"),
        // The rest is what the events that came before `item` say of a patch or an MCP call.
        success: Raw<'a> = value("success"),
        changes: Option<Unparsed<'a>> = unparsed("changes"),
        invocation: Item<'a> = fields("invocation"),
        duration: Duration<'a> = fields("duration"),
        result: McpOutcome<'a> = fields("result"),
    }
}

row_part! {
    /// One of a subscription's allowances.
    RateLimits<'a> { id: Raw<'a> = value("limit_id"), primary: LimitWindow<'a> = fields("primary") }
}

row_part! {
    /// How much of an allowance is used in one period.
    LimitWindow<'a> { used_percent: Raw<'a> = value("used_percent"), minutes: Raw<'a> = value("window_minutes") }
}

row_part! {
    /// What holds for a session from here on.
    ThreadSettings<'a> { service_tier: Raw<'a> = value("service_tier") }
}

row_part! {
    /// What started a session. For most it is a plain word.
    Origin<'a> { subagent: Option<Unparsed<'a>> = unparsed("subagent") }
}

row_part! {
    /// What kind of subagent a session is.
    Subagent<'a> { thread_spawn: Option<Unparsed<'a>> = unparsed("thread_spawn") }
}

row_part! {
    /// Something that has been completed: a prompt, a command, a patch or an MCP call.
    Item<'a> {
        kind: Raw<'a> = value("type"),
        id: Raw<'a> = value("id"),
        status: Raw<'a> = value("status"),
        content: Content<'a> = value("content"),
        command: Option<Unparsed<'a>> = unparsed("command"),
        /// A `file:` URL.
        cwd: Raw<'a> = value("cwd"),
        exit_code: Raw<'a> = value("exit_code"),
        output: Raw<'a> = value("aggregated_output"),
        changes: Option<Unparsed<'a>> = unparsed("changes"),
        server: Raw<'a> = value("server"),
        tool: Raw<'a> = value("tool"),
        arguments: Option<Unparsed<'a>> = unparsed("arguments"),
    }
}

row_part! {
    /// A length of time.
    Duration<'a> { seconds: Raw<'a> = value("secs"), nanoseconds: Raw<'a> = value("nanos") }
}

row_part! {
    /// How an MCP call ended.
    McpOutcome<'a> { error: Raw<'a> = value("Err"), reply: McpReply<'a> = fields("Ok") }
}

row_part! {
    /// An MCP server's answer.
    McpReply<'a> { is_error: Raw<'a> = value("isError") }
}

row_part! {
    /// The tokens of the session so far, and of its last response.
    TokenInfo<'a> {
        total: Tokens<'a> = fields("total_token_usage"),
        last: Tokens<'a> = fields("last_token_usage"),
    }
}

row_part! {
    /// What a response used. Its input includes what was read from the cache and written to it.
    Tokens<'a> {
        input: Raw<'a> = value("input_tokens"),
        cache_read: Raw<'a> = value("cached_input_tokens"),
        cache_write: Raw<'a> = value("cache_write_input_tokens"),
        output: Raw<'a> = value("output_tokens"),
        reasoning: Raw<'a> = value("reasoning_output_tokens"),
        all: Raw<'a> = value("total_tokens"),
    }
}

impl Payload<'_> {
    /// When a completed item ran, if it says.
    pub fn interval_in(&self, task: &DraftTask) -> Option<Interval> {
        let offset = |epoch_ms: &Raw<'_>| Some(task.offset(Moment::from_epoch_ms(epoch_ms.number()?)?));
        Some(Interval::new(offset(&self.started_at_ms)?, offset(&self.completed_at_ms)?))
    }
}

impl RateLimits<'_> {
    /// Some models have an allowance of their own, which is not the one that a subscriber watches.
    pub fn main(&self, at: Moment) -> Option<RateLimit> {
        let used_percent = self.primary.used_percent.number()?;
        let limit = RateLimit { at, used_percent, window_minutes: self.primary.minutes.whole()? };
        self.id.text().is_none_or(|id| id == "codex").then_some(limit)
    }
}

impl Duration<'_> {
    pub fn ms(&self) -> Ms {
        self.seconds.whole().unwrap_or(0) * 1_000 + self.nanoseconds.whole().unwrap_or(0) / 1_000_000
    }
}

impl Tokens<'_> {
    /// It is absent if there is no count at all.
    pub fn digest(&self) -> Option<Digest> {
        let counts =
            [&self.input, &self.cache_read, &self.output, &self.reasoning, &self.all].map(Raw::whole);
        counts.iter().any(Option::is_some).then(|| Digest::of(counts))
    }

    pub fn usage(&self) -> Usage {
        let (cache_read_tokens, cache_write_tokens) = (self.cache_read.whole(), self.cache_write.whole());
        let cached = cache_read_tokens.unwrap_or(0) + cache_write_tokens.unwrap_or(0);
        Usage {
            input_tokens: self.input.whole().map(|input| input.saturating_sub(cached)),
            output_tokens: self.output.whole(),
            reasoning_tokens: self.reasoning.whole(),
            cache_read_tokens,
            cache_write_tokens,
            cost: None,
        }
    }
}
