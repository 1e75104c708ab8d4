//! The analysis of a caller's list, as `analyzeTraces` makes it.

use super::{Analysis, Families};
use crate::model::task::Task;
use crate::model::trace::Trace;
use crate::prices::PriceList;

/// The most items that `analyzeTraces` takes. Files are streamed, and have no limit.
pub const MAX_ITEMS: u64 = 100_000;

/// An analysis was offered more than [`MAX_ITEMS`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("analyzeTraces takes at most 100,000 items")]
pub struct TooManyItems;

/// Takes a list's items one by one, in any order.
#[derive(Default)]
pub struct ListAnalysis {
    analysis: Analysis,
    families: Families,
    item_count: u64,
}

impl ListAnalysis {
    /// `None` is an item that the decoder refused.
    pub fn add(&mut self, item: Option<Trace>) -> Result<(), TooManyItems> {
        if self.item_count == MAX_ITEMS {
            return Err(TooManyItems);
        }
        self.item_count += 1;
        match item {
            Some(trace) => {
                self.families
                    .offer(Task::from(trace))
                    .into_iter()
                    .for_each(|task| self.analysis.add(&task.priced(&PriceList::default())));
            }
            None => self.analysis.rejected_trace_count += 1,
        }
        Ok(())
    }

    /// The figures, once the last item has been added.
    pub fn finish(&mut self) -> &Analysis {
        std::mem::take(&mut self.families)
            .finish()
            .for_each(|task| self.analysis.add(&task.priced(&PriceList::default())));
        &self.analysis
    }
}
