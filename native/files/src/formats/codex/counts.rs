//! Tells a response's count of tokens from the many repeats of it. Codex writes a count again whenever a rate limit
//! changes, each limit has a running total of its own, and a fork's first count repeats its parent's last.

use foldhash::HashSet;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::names::ModelName;
use tooltime_core::model::usage::Usage;

use super::row::Payload;

/// The counts of one session so far.
#[derive(Default)]
pub struct Counts {
    /// The running totals, and the ids of the responses that have a record.
    seen: HashSet<Digest>,
    last_total: Option<Digest>,
    /// The latest record, until a count has said the same. None does for a compaction at the provider.
    record: Option<Record>,
}

/// What new versions write of each response besides its count.
pub struct Record {
    /// The one that answered.
    pub model: Option<ModelName>,
    pub usage: Usage,
    total: Option<Digest>,
}

impl Counts {
    /// Takes any row, and says whether it holds a count that has not been seen.
    pub fn is_new(&mut self, row: &Payload<'_>) -> bool {
        let total = row.info.total.digest();
        self.last_total = total.or(self.last_total);
        total.is_some_and(|total| self.seen.insert(total))
    }

    /// A session that is resumed may repeat its last total, or count from zero again.
    pub fn resume(&mut self) {
        self.seen = self.last_total.into_iter().collect();
    }

    /// Takes a record, and gives the one before it if that was never counted.
    pub fn add_record(&mut self, row: &Payload<'_>) -> Option<Record> {
        let total = row.thread_usage.digest();
        let is_repeat = row.response_id.text().is_some_and(|id| !self.seen.insert(Digest::of(id)));
        if is_repeat || total.is_some_and(|total| self.seen.contains(&total)) {
            return None;
        }
        let uncounted = self.take_record();
        self.record =
            Some(Record { model: row.model.text().and_then(ModelName::of), usage: row.usage.usage(), total });
        uncounted
    }

    /// The record that no count has followed. One that comes after all is then a repeat.
    pub fn take_record(&mut self) -> Option<Record> {
        self.record.take().inspect(|record| self.seen.extend(record.total))
    }
}
