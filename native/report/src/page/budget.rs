//! Decides which tasks are on the page, and in what detail, by the bytes that they take.

use std::cmp::Reverse;

use super::listing::Listing;
use super::tasks::Largest;
use super::{PageData, findings, tasks};

/// Brief tasks may take this many hundredths of the bytes. The rest is for listing tasks in full.
const BRIEF_PERCENT: usize = 75;
/// It has as many digits as any task's.
const TRIAL_NUMBER: usize = 999;

/// The tasks that fit in `bytes`, with the most active time first.
pub fn fit<'a>(data: &'a PageData, prefix: &'a str, bytes: usize) -> Vec<Listing<'a>> {
    let size = |listing: Listing<'_>| {
        let entries =
            (0..listing.task.marks.len()).map(|mark| findings::entry(listing, mark, &data.context).0.len());
        let own_scale = Largest::of([listing.task].into_iter());
        tasks::task(listing, own_scale, &data.context).0.len() + entries.sum::<usize>()
    };
    let mut used = 0;
    let mut takes = |more: usize, limit: usize| {
        let fits = used + more <= limit;
        used += if fits { more } else { 0 };
        fits
    };

    let wanted = data.shortlist.most_wanted_first();
    let mut listings: Vec<_> = wanted
        .map(|task| Listing { task, prefix, number: TRIAL_NUMBER, is_brief: true })
        .filter(|&brief| takes(size(brief), bytes / 100 * BRIEF_PERCENT))
        .collect();
    for listing in &mut listings {
        let more = size(Listing { is_brief: false, ..*listing }).saturating_sub(size(*listing));
        listing.is_brief = !takes(more, bytes);
    }

    listings.sort_by_key(|listing| (Reverse(listing.task.wall.active_ms()), listing.task.started_at));
    listings.iter_mut().zip(1..).for_each(|(listing, number)| listing.number = number);
    listings
}
