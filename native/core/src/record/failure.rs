//! Why a call failed, from all that is known of it as it ends.

use super::billing::{Span, working_ms};
use crate::classify::agents::ToolKind;
use crate::classify::{ClassifiedCall, ClassifiedResult};
use crate::model::time::Ms;
use crate::model::vocabulary::Failure;

/// The exit code of the `timeout` program when it has ended its command.
const TIMED_OUT: i32 = 124;
/// A hook refuses a command at once, so a failure that took longer than this was the command's own.
const LONGEST_REFUSAL_MS: Ms = 1_000;

/// The `failure` that a call is stored with. It is absent if the call succeeded.
pub fn failure_of(call: &ClassifiedCall, result: &ClassifiedResult, span: &Span) -> Option<Failure> {
    if !result.is_error() {
        return None;
    }
    let changes_a_file = call.kind.is_some_and(ToolKind::changes_a_file);
    let reached_time_limit = call.time_limit_ms.is_some_and(|limit| working_ms(span) >= limit);
    let gave_no_status =
        call.always_gives_status && result.chars.is_some() && span.interval.length() < LONGEST_REFUSAL_MS;
    let cause = match result.edit_failure.filter(|_| changes_a_file).or(result.failure) {
        _ if reached_time_limit && result.exit_code == Some(TIMED_OUT) => Failure::Timeout,
        Some(Failure::Other) if changes_a_file && span.never_ran && result.failure.is_none() => {
            Failure::Refused
        }
        Some(cause) => cause,
        None if span.never_ran || gave_no_status => Failure::Refused,
        None => Failure::Other,
    };
    // A guard can stand in for the edit tool, and so refuse from within it. Any other call that was executed has
    // done its work, and only had its result rewritten.
    let was_rewritten = cause == Failure::Refused && span.was_executed && !changes_a_file;
    Some(if was_rewritten { Failure::Other } else { cause })
}
