//! Pi says when a dialog is open, but not who opened it. This works out which call was waiting for it.

use crate::model::interval::{Interval, Union};
use crate::model::time::Ms;

/// Pi tells of a dialog a moment after the fact, so its ends and a call's can be this far out of order.
const LAG_MS: Ms = 100;
/// A hook that wants permission for a call asks this soon after the call's turn has come.
const ASKING_MS: Ms = 1_000;

/// Where a call ran, if a hook ahead of ours held its end back with a dialog; else `span` itself.
///
/// Such a span ends with the dialog and overlaps it, though the call can't have been waiting for it.
pub(super) fn before_a_hooks_dialog(
    span: Interval,
    announced: Ms,
    may_ask: bool,
    dialogs: &[Interval],
) -> Interval {
    let held_it_back = |dialog: &&Interval| {
        dialog.end.abs_diff(span.end) <= LAG_MS
            && span.start + LAG_MS < dialog.end
            && announced + span.length() <= dialog.start
            && !(may_ask && holds(span, **dialog))
    };
    let dialog = dialogs.iter().find(held_it_back);
    dialog.map_or(span, |dialog| Interval::new(dialog.start - span.length(), dialog.start))
}

/// For each span, the dialogs that it waited for. `None` is a call that opens none.
///
/// Of the calls that ran all through a dialog, it goes to whichever end first after it.
pub(super) fn waits_of(spans: &[Option<Interval>], dialogs: &[Interval]) -> Vec<Vec<Interval>> {
    let mut waits = vec![Vec::new(); spans.len()];
    for &dialog in dialogs {
        let ends = || {
            let around = spans.iter().map(move |span| span.filter(|&span| holds(span, dialog)));
            around.enumerate().filter_map(|(index, span)| Some((index, span?.end)))
        };
        let first_end = ends().map(|(_, end)| end).min().unwrap_or(0);
        ends().filter(|&(_, end)| end <= first_end + LAG_MS).for_each(|(index, _)| waits[index].push(dialog));
    }
    waits
}

/// Where a call that has not ended seems to have run. It is taken to wait for the dialogs that opened as soon
/// as it was announced, one after another, and to run beside any later one.
pub(super) fn running_so_far(
    announced: Ms,
    closed: &[Interval],
    open_since: Option<Ms>,
    now: Ms,
) -> Interval {
    let dialogs = closed.iter().copied().chain(open_since.map(|start| Interval::new(start, now)));
    let after = |start: Ms, dialog: Interval| {
        if dialog.start <= start + ASKING_MS { start.max(dialog.end) } else { start }
    };
    Interval::new(dialogs.fold(announced, after), now)
}

/// Whether the model answered while a dialog was open. Such a dialog is a viewer, and held nothing up.
pub(super) fn is_a_viewer(dialog: Interval, turns: &Union) -> bool {
    dialog.length() - turns.gaps_in(dialog).map(Interval::length).sum::<Ms>() > LAG_MS
}

fn holds(span: Interval, dialog: Interval) -> bool {
    span.start <= dialog.start + LAG_MS && dialog.end <= span.end + LAG_MS && dialog.within(span).length() > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_running_call_waits_for_its_permission_but_not_for_a_viewer() {
        let (permission, viewer) = (Interval::new(1_010, 5_000), Interval::new(32_000, 35_000));
        assert_eq!(running_so_far(1_000, &[], Some(1_010), 4_000).length(), 0);
        assert_eq!(running_so_far(1_000, &[permission], Some(32_000), 34_000).length(), 29_000);
        assert_eq!(running_so_far(1_000, &[permission, viewer], None, 38_000).length(), 33_000);
    }

    #[test]
    fn a_dialog_is_a_viewer_only_if_the_model_answered_under_it() {
        let turns: Union = [Interval::new(0, 3_000)].into_iter().collect();
        assert!(is_a_viewer(Interval::new(1_000, 9_000), &turns));
        assert!(!is_a_viewer(Interval::new(2_950, 9_000), &turns));
    }
}
