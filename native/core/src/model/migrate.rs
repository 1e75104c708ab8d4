//! Gives a trace that was stored without a ledger the one that its turns allow. It has no sources.

use std::collections::BTreeMap;

use super::count::apportion;
use super::ledger::LedgerRow;
use super::trace::Trace;
use super::usage::Usage;
use crate::json::Field;

pub(crate) fn add_ledger(trace: &mut Trace) {
    if !trace.ledger.is_empty() || (trace.turn_count.is_none() && trace.usage.is_none()) {
        return;
    }
    // The stored turns share out the whole of the model's time, though some may be missing.
    let weights: Vec<_> = trace.turns_with_own_time().into_iter().map(|(_, ms)| ms).collect();
    let shares = apportion(trace.wall().model_ms, &weights);
    let (mut places, mut counted) = (BTreeMap::new(), LedgerRow::blank());
    for (turn, model_ms) in trace.turns.iter_mut().zip(shares) {
        let (model, thinking_level) = (turn.model.clone(), turn.thinking_level);
        let place =
            *places.entry((model.clone(), thinking_level, turn.cost().is_some())).or_insert_with(|| {
                trace.ledger.push(LedgerRow { model, thinking_level, ..LedgerRow::blank() });
                trace.ledger.len() - 1
            });
        let own = LedgerRow { turn_count: 1, model_ms, usage: turn.usage, ..LedgerRow::blank() };
        trace.ledger[place].add(&own);
        counted.add(&own);
        turn.ledger_row = place as u64;
    }

    // A program may have changed the total without the turns. The total then stands alone.
    let in_turns = counted.usage.unwrap_or_default();
    if in_turns.without(&trace.usage.unwrap_or_default()).is_known() {
        trace.ledger.iter_mut().chain([&mut counted]).for_each(|row| row.usage = None);
    }
    let rest = LedgerRow {
        turn_count: trace.turn_count.unwrap_or(0) - counted.turn_count,
        model_ms: trace.wall().model_ms - counted.model_ms,
        model: trace.main_model().cloned(),
        usage: trace.usage.map(|all| all.without(&counted.usage.unwrap_or_default())).filter(Usage::is_known),
        ..LedgerRow::blank()
    };
    if rest.turn_count > 0 || rest.model_ms > 0 || rest.usage.is_some() {
        trace.ledger.push(rest);
    }
}
