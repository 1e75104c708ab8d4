//! The figures in Pi's footer.

use tooltime_core::model::time::Ms;
use tooltime_core::model::trace::Trace;
use tooltime_core::record::Progress;
use tooltime_report::format::{duration, money};

/// A call is named once it has run this long.
const LONG_CALL_MS: Ms = 30_000;

/// A running task so far. The long call comes first, as a narrow terminal cuts the end off.
pub fn while_running(progress: &Progress) -> String {
    let long_call = progress.longest_running.as_ref().filter(|(_, ms)| *ms >= LONG_CALL_MS);
    let parts = [
        long_call.map(|(label, ms)| format!("{label} running {}", in_seconds(*ms))),
        Some(format!("model {}, tools {}", in_seconds(progress.model_ms), in_seconds(progress.tool_ms))),
        progress.cost.map(money),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// A task that has ended.
pub fn in_brief(trace: &Trace) -> String {
    let parts = [
        trace.model_wall_ms.map(|ms| format!("model {}", duration(ms))),
        Some(format!("tools {}", duration(trace.tool_wall_ms))),
        (trace.avoidable_ms() > 0).then(|| format!("avoidable {}", duration(trace.avoidable_ms()))),
    ];
    let times = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    trace.cost().map_or(times.clone(), |cost| format!("{times} · {}", money(cost)))
}

/// Fractions of a second would only flicker.
fn in_seconds(ms: Ms) -> String {
    if ms < 60_000 { format!("{}s", ms / 1_000) } else { duration(ms / 1_000 * 1_000) }
}
