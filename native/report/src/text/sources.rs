//! The whole bill: by who put the tokens into the context, and by the price that was paid.

use tooltime_core::analyze::bill::{Bill, Item};
use tooltime_core::analyze::money::Money;

use super::shares::Shares;
use crate::format::tokens;
use crate::overview::money::context_share;
use crate::{Document, Style};

/// `limit` is the most rows that one source divides into.
pub fn add_to(document: &mut Document, money: &Money, limit: usize) {
    let Some(bill) = &Bill::of(money) else {
        return document.text(Style::Plain, "No tokens were counted.");
    };
    let detail = |item: &Item| {
        let hint = if item.is_folded { " (--limit)" } else { "" };
        if bill.has_prices {
            format!("{} tokens{hint}", tokens(item.amount.tokens))
        } else {
            hint.trim_start().to_owned()
        }
    };
    let mut shares = Shares::default();
    shares.heading("By source", "");
    for item in &bill.by_source {
        shares.item(1, item, bill, &detail(item));
        Item::at_most(limit, item.parts.clone())
            .iter()
            .for_each(|part| shares.item(2, part, bill, &detail(part)));
    }
    shares.item(1, &bill.total, bill, &detail(&bill.total));
    if bill.has_prices {
        shares.heading("By price", "");
        bill.by_price.iter().for_each(|item| shares.item(1, item, bill, ""));
    }
    shares.add_to(document);
    document.gap();
    let notes = [
        context_share(bill),
        Some("A token counts again for each turn that is sent it. --by file and --by command name the results.".to_owned()),
    ];
    document.text(Style::Dim, notes.into_iter().flatten().collect::<Vec<_>>().join(" "));
}
