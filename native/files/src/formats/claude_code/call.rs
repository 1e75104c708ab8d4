//! Reads a call, and works out when it ran. Claude Code logs no permission prompts, so the time from a call to
//! its result can be mostly the user's.

use tooltime_core::classify::Tool;
use tooltime_core::classify::agents::ToolKind;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::time::Ms;

use super::row::Input;
use crate::formats::calls::Request;
use crate::formats::content::Block;
use crate::formats::draft::{DraftCall, Drafts, RunningCommands, ShellInput};

/// No read, edit or write really takes longer than this.
const LONGEST_FILE_CALL_MS: Ms = 5_000;
const DEFAULT_TIMEOUT_MS: Ms = 120_000;
/// A command that is stopped at its timeout is answered within this.
const STOPPING_MS: Ms = 15_000;
/// How far back a call's queue is looked for, so that a response with thousands of calls stays quick to read.
const LONGEST_QUEUE: usize = 256;

/// Gives the call, and the longest that it can have run.
pub fn read(
    block: &Block<'_>,
    cwd: Option<&str>,
    drafts: &Drafts<'_>,
    running: &RunningCommands,
) -> (Request, Option<Ms>) {
    let name = block.name.text().unwrap_or_default().to_ascii_lowercase();
    let (tool, id) = (Tool::named(&name), block.id.text());
    let as_it_is = || drafts.call_reader().request_to(tool, id, block.arguments);
    let input = || block.arguments.map(|input| input.fields::<Input>()).unwrap_or_default();
    match drafts.classifier.agent().kind_of(&name) {
        Some(kind) if kind.is_shell() => {
            let input = input();
            let timeout = input.timeout.whole();
            let is_set_apart = input.run_in_background.boolean() == Some(true);
            let request = input.command.text().map_or_else(as_it_is, |command| {
                drafts.shell_request(tool, id, ShellInput { command, workdir: cwd, timeout, is_set_apart })
            });
            (request, Some(timeout.unwrap_or(DEFAULT_TIMEOUT_MS) + STOPPING_MS))
        }
        Some(ToolKind::Poll) => {
            let mut request = as_it_is();
            // A call that stops a command takes none of that command's time.
            if name.ends_with("output") {
                running.bill(Digest::of(input().background_id.text()), &mut request);
            }
            (request, None)
        }
        kind => (as_it_is(), kind.is_some_and(ToolKind::is_instant).then_some(LONGEST_FILE_CALL_MS)),
    }
}

/// What the log has said of a call's time. A hook's row can follow the result, so the call is placed last.
#[derive(Default)]
pub struct Timing {
    pub asked_ms: Ms,
    longest_ms: Option<Ms>,
    /// Only new versions say when a call began, and only some tools how long they ran.
    pub logged_start_ms: Option<Ms>,
    pub stated_ms: Option<Ms>,
    pub was_rejected: bool,
    /// When the last hook before it ended, and when the first after it began.
    hooks_until_ms: Ms,
    hooks_from_ms: Option<Ms>,
    /// When the hooks ran that ask nobody.
    hooks: Vec<Interval>,
}

impl Timing {
    pub fn new(asked_ms: Ms, longest_ms: Option<Ms>) -> Self {
        Self { asked_ms, longest_ms, ..Self::default() }
    }

    /// A colon and the name of the tool can follow `event`.
    pub fn add_hook(&mut self, event: &str, hook: Interval) {
        self.hooks.extend(event.contains("ToolUse").then_some(hook));
        if event.starts_with("PostToolUse") {
            self.hooks_from_ms = Some(self.hooks_from_ms.map_or(hook.start, |ms| ms.min(hook.start)));
        } else if event.starts_with("PreToolUse") || event.starts_with("PermissionRequest") {
            self.hooks_until_ms = self.hooks_until_ms.max(hook.end);
        }
    }

    /// Until now the call's span has run from its place in the queue to its result.
    pub fn place(&self, call: &mut DraftCall) {
        let Interval { start: queued_ms, end: answered_ms } = call.span.interval;
        let end_ms = self.hooks_from_ms.unwrap_or(answered_ms).clamp(self.asked_ms, answered_ms);
        let known_start = self.logged_start_ms.or_else(|| Some(end_ms.saturating_sub(self.stated_ms?)));
        let start_ms = known_start.unwrap_or(queued_ms).max(self.hooks_until_ms);
        let interval = Interval::new(start_ms.clamp(self.asked_ms, end_ms), end_ms);

        // A subagent's stated length includes every permission prompt inside it.
        let is_subagent = call.request.call.kind == Some(ToolKind::Subagent);
        let is_too_long = known_start.is_none() && self.longest_ms.is_some_and(|ms| interval.length() > ms);
        call.span.interval = interval;
        (call.span.holds, call.span.sees_prompts) = (self.hooks.clone(), true);
        call.span.estimated = (known_start.is_none() || is_subagent) && !call.request.waits_for_user;
        call.span.never_ran |= self.was_rejected;
        if self.was_rejected || is_too_long {
            call.span.waits = vec![interval];
        }
    }
}

/// The likeliest start of the last of a response's `calls`, which ended at `end_ms`. Calls that may change something
/// wait for the earlier ones.
pub fn estimated_start(calls: &[DraftCall], end_ms: Ms) -> Ms {
    let Some((call, earlier)) = calls.split_last() else { return end_ms };
    let asked_ms = call.span.interval.start;
    if matches!(call.request.call.kind, Some(ToolKind::Subagent | ToolKind::WebFetch | ToolKind::WebSearch)) {
        return asked_ms;
    }
    let queue = earlier.iter().rev().take(LONGEST_QUEUE);
    let ends = queue.filter(|other| other.is_answered).map(|other| other.span.interval.end);
    ends.filter(|&other_end_ms| other_end_ms <= end_ms).fold(asked_ms, Ms::max)
}

/// Whether the user said no at a permission prompt.
pub fn was_rejected(result: &Block<'_>) -> bool {
    result.is_error.boolean() == Some(true) && result.content.text().starts_with("The user doesn't want to")
}
