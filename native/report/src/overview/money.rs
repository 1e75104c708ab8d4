//! The sentences about money.

use jiff::tz::TimeZone;
use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::bill::{Bill, Item};
use tooltime_core::analyze::context_curve::Outline;
use tooltime_core::model::text::RateLimit;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::MissCause;
use tooltime_core::prices::PriceList;

use crate::format::{counted, day_and_time, money, tokens};

/// What the tasks cost, with all that a reader must know to trust that: `$42.10 at list prices`.
pub fn cost(analysis: &Analysis) -> Option<String> {
    let (cost, listed, unpriced) =
        (analysis.totals.cost()?, analysis.money.list_priced, analysis.totals.unpriced_tokens);
    let origin = match listed {
        _ if listed == Usd::default() => String::new(),
        _ if listed == cost => " at list prices".to_owned(),
        _ => format!(" ({} of it at list prices)", money(listed)),
    };
    let rest = if unpriced > 0 {
        format!(", leaving out {} tokens with no price", tokens(unpriced))
    } else {
        String::new()
    };
    Some(format!("{}{origin}{rest}", money(cost)))
}

/// Why a list price is not a bill, if any was used.
pub fn list_prices(analysis: &Analysis) -> Option<String> {
    of_list_priced(analysis.money.list_priced)
}

/// The same, given the part of a cost that comes from the list.
pub fn of_list_priced(usd: Usd) -> Option<String> {
    (usd > Usd::default())
        .then(|| format!("List prices are of {}; a subscription costs otherwise.", PriceList::date()))
}

/// Why there is no money to show, and what to do about that.
pub fn no_prices(analysis: &Analysis) -> Option<String> {
    (analysis.totals.cost().is_none() && analysis.totals.unpriced_tokens > 0).then(|| {
        "These models have no known price. \"prices\" in tooltime.json can give them one.".to_owned()
    })
}

/// For a view that has money in it, but no headline to say where that comes from.
pub fn origin(analysis: &Analysis) -> Option<String> {
    let is_in_doubt = analysis.money.list_priced > Usd::default() || analysis.totals.unpriced_tokens > 0;
    let bill = cost(analysis).filter(|_| is_in_doubt).map(|cost| format!("These tasks cost {cost}."));
    bill.or_else(|| no_prices(analysis))
}

/// What a subscriber watches in place of the money.
pub fn rate_limit(analysis: &Analysis, zone: &TimeZone) -> Option<String> {
    let RateLimit { at, used_percent, window_minutes } = analysis.rate_limit?;
    let window = [("day", 1_440), ("hour", 60), ("minute", 1)].into_iter().find_map(|(unit, minutes)| {
        (window_minutes % minutes == 0).then(|| format!("{}-{unit}", window_minutes / minutes))
    })?;
    Some(format!("Codex's {window} limit was {used_percent:.0}% used at {}.", day_and_time(at, zone)))
}

/// What most of the bill is for, in one sentence.
pub fn context_share(bill: &Bill) -> Option<String> {
    let earlier = Some(&bill.earlier).filter(|it| it.percent > 0).map(Item::percent_text);
    match (bill.input.size > 0, earlier) {
        (true, None) => Some(format!(
            "{} paid for the context, which each turn is sent again.",
            bill.input.percent_text()
        )),
        (true, Some(earlier)) => Some(format!(
            "{} paid for resending the context, {earlier} for what earlier tasks left in it.",
            bill.input.percent_text()
        )),
        (false, earlier) => earlier.filter(|_| !bill.has_prices).map(|earlier| {
            format!("{earlier} of the tokens were what earlier tasks had left in the context.")
        }),
    }
}

/// How large one task's context was and, if it had several turns, how it grew.
pub fn context_outline(outline: &Outline) -> (String, Option<String>) {
    let earlier = Some(outline.earlier_tokens).filter(|&earlier| earlier > 0);
    let earlier =
        earlier.map(|earlier| format!(" ({} from earlier tasks)", tokens(earlier))).unwrap_or_default();
    let first = tokens(outline.first_tokens);
    if outline.turn_count == 1 {
        return (format!("{first} tokens{earlier}"), None);
    }
    let (turns, mean) = (counted(outline.turn_count, "turn"), tokens(outline.mean_tokens));
    let growth = format!("It began at {first}{earlier}, and was {} at most.", tokens(outline.largest_tokens));
    (format!("{turns} were sent {mean} tokens each, on average"), Some(growth))
}

/// An item's money, or its tokens where the bill has no money.
pub fn amount(item: &Item, bill: &Bill) -> String {
    match bill.has_prices {
        false => tokens(item.amount.tokens),
        true if item.size == 0 => "-".to_owned(),
        true => money(item.amount.usd),
    }
}

/// To follow "mostly" or "missed the cache".
pub fn miss_cause(cause: MissCause) -> &'static str {
    match cause {
        MissCause::Idle => "after a pause",
        MissCause::Model => "on a change of model",
        MissCause::Thinking => "on a change of thinking",
        MissCause::Prefix => "on a change of tools",
        MissCause::Unknown => "for no known cause",
    }
}
