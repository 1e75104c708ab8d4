//! The table of groups.

use std::cmp::Reverse;

use tooltime_core::analyze::UNKNOWN;
use tooltime_core::analyze::groups::{Group, Grouping, TaskGroups, TurnFigures};
use tooltime_core::model::time::Ms;

use crate::Align::{Left, Right};
use crate::format::{count, counted, duration, money, percent, tokens};
use crate::{Cell, Document, Style};

/// A heading, and what stands under it for a group. A dash stands for what isn't known.
type Column = (&'static str, fn(&Group) -> Option<String>);

const TASKS: Column = ("Tasks", |group| Some(count(group.totals.task_count)));
const ACTIVE: Column = ("Active", |group| Some(duration(active_ms(group))));
const PER_TASK: Column = ("Per task", |group| Some(duration(group.totals.per_task(active_ms(group))?)));
const MODEL: Column =
    ("Model", |group| (group.totals.model_wall_ms > 0).then(|| duration(group.totals.model_wall_ms)));
const TOOLS: Column = ("Tools", |group| Some(duration(group.totals.tool_wall_ms)));
const AVOIDABLE: Column = ("Avoidable", |group| Some(duration(group.totals.avoidable_ms())));
const COST: Column = ("Cost", |group| group.totals.cost().map(money));
const OF_TURNS: &[Column] = &[
    ("Turns", |group| Some(count(group.turns.turn_count))),
    ("In model", MODEL.1),
    COST,
    ("A turn", |group| TurnFigures::of(&group.turns).cost_per_turn_usd.map(money)),
    ("Context", |group| TurnFigures::of(&group.turns).median_context_tokens.map(tokens)),
    ("Tokens/s", |group| TurnFigures::of(&group.turns).output_tokens_per_second.map(count)),
];

/// Shows the first `limit` groups, or the latest days or weeks. The last row covers all of them.
pub fn add_to(document: &mut Document, figures: &TaskGroups, limit: usize) {
    let (by, mut groups) = (figures.by, figures.in_order());
    // This table has no column for the active time, and its limit must not hide the costliest.
    if by.divides_tasks() {
        groups.sort_by_key(|(_, group)| Reverse((group.totals.cost(), group.totals.model_wall_ms)));
    }
    let Some(&(longest_key, longest)) = groups.iter().rev().max_by_key(|(_, group)| active_ms(group)) else {
        return document.text(Style::Plain, "No tasks.");
    };
    let (is_calendar, hidden) = (by.is_calendar(), groups.len().saturating_sub(limit));
    let shown = if is_calendar { &groups[hidden..] } else { &groups[..groups.len() - hidden] };

    let columns: &[Column] = match by {
        _ if by.divides_tasks() => OF_TURNS,
        _ if is_calendar => &[TASKS, ACTIVE, PER_TASK, MODEL, TOOLS, AVOIDABLE, COST],
        _ => &[TASKS, ACTIVE, MODEL, TOOLS, AVOIDABLE, COST],
    };
    let columns: Vec<_> = columns.iter().filter(|(_, text)| text(&figures.all).is_some()).collect();
    let line = |style, key: &str, group: &Group| -> Vec<_> {
        let texts = columns.iter().map(|(_, text)| text(group).unwrap_or_else(|| "-".to_owned()));
        [key.to_owned()].into_iter().chain(texts).map(|text| Cell::new(style, text)).collect()
    };
    let name = if by == Grouping::Week {
        "Week of".to_owned()
    } else {
        by.as_str()[..1].to_uppercase() + &by.as_str()[1..]
    };
    let headings = [name.as_str()].into_iter().chain(columns.iter().map(|&&(heading, _)| heading));
    let mut rows = vec![headings.map(|heading| Cell::new(Style::Strong, heading)).collect()];
    rows.extend(shown.iter().map(|&(key, group)| {
        let mut row = line(Style::Plain, key, group);
        row.extend(is_calendar.then(|| Cell::bar(Style::Accent, 0, active_ms(group), active_ms(longest))));
        row
    }));
    if groups.len() > 1 {
        rows.push(line(Style::Strong, &format!("All {}", count(groups.len() as u64)), &figures.all));
    }
    document.gap();
    document.table(
        &[&[Left], &vec![Right; columns.len()][..], &[Left][..usize::from(is_calendar)]].concat(),
        rows,
    );

    let mut notes = Vec::new();
    if is_calendar && groups.len() > 1 {
        let which = if by == Grouping::Day { "day," } else { "week, from" };
        notes.push(format!("The longest {which} {longest_key}, took {}.", duration(active_ms(longest))));
    }
    if hidden > 0 {
        let groups =
            counted(hidden as u64, &format!("{} {by}", if is_calendar { "earlier" } else { "more" }));
        notes.push(format!("The last row includes {groups}, which --limit can show."));
    }
    notes.extend(caveats(figures, &groups));
    if !notes.is_empty() {
        document.gap();
        document.text(Style::Dim, notes.join(" "));
    }
}

fn active_ms(group: &Group) -> Ms {
    group.totals.wall().active_ms()
}

fn caveats(figures: &TaskGroups, groups: &[(&str, &Group)]) -> impl Iterator<Item = String> {
    let (by, all) = (figures.by, &figures.all.totals);
    let by_grouping = match by {
        _ if by.divides_tasks() => {
            Some(format!("Each turn counts for its own {by}. Context is the median of what a turn was sent."))
        }
        Grouping::Project if groups.iter().any(|&(key, _)| key == UNKNOWN) => {
            Some("Only a session's log names its project; a trace doesn't.".to_owned())
        }
        _ => None,
    };
    let waits = (all.user_wait_ms > 0 && !by.divides_tasks())
        .then(|| format!("Active time leaves out {} of waiting for you.", duration(all.user_wait_ms)));
    let subagents = (figures.subagent_count > 0).then(|| {
        format!(
            "The time of {} counts only where the parent was idle.",
            counted(figures.subagent_count, "subagent task")
        )
    });
    let unpriced = (all.cost().is_some() && all.unpriced_tokens > 0)
        .then(|| format!("The cost leaves out {} tokens that have no price.", tokens(all.unpriced_tokens)));
    [by_grouping, waits, subagents, unpriced, estimates(groups).filter(|_| by == Grouping::Agent)]
        .into_iter()
        .flatten()
}

/// Agents differ in what they log, which can outweigh any difference in their speed.
fn estimates(groups: &[(&str, &Group)]) -> Option<String> {
    let shares = groups.iter().filter(|(_, group)| group.estimated_ms > 0);
    let shares = shares
        .map(|(key, group)| format!("{} for {key}", percent(group.estimated_ms, group.totals.tool_call_ms)));
    let shares: Vec<_> = shares.collect();
    (!shares.is_empty()).then(|| {
        format!("Some of the calls' time is estimated, and may hide a wait for you: {}.", shares.join(", "))
    })
}
