//! A session is a tree: after `/tree`, an entry's parent is not the line before it. What holds at an entry
//! is what was set among its ancestors.

use std::collections::HashMap;

use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::vocabulary::Mode;

use super::entry::Entry;

/// What holds at one entry.
#[derive(Clone, Copy, Default)]
pub struct BranchState {
    pub mode: Option<Mode>,
}

/// The state at each entry so far.
#[derive(Default)]
pub struct Branches {
    /// At the entry that is being read.
    pub current: BranchState,
    current_id: Option<Digest>,
    earlier: HashMap<Digest, BranchState>,
}

impl Branches {
    /// Makes `entry` the current one. With no known parent, as in the oldest files or after a damaged line,
    /// it follows the entry before it.
    pub fn move_to(&mut self, entry: &Entry<'_>) {
        if let Some(id) = std::mem::replace(&mut self.current_id, entry.id.text().map(Digest::of)) {
            self.earlier.insert(id, self.current);
        }
        if entry.is_root() {
            self.current = BranchState::default();
        } else if let Some(state) = entry.parent_id.text().and_then(|id| self.earlier.get(&Digest::of(id))) {
            self.current = *state;
        }
    }
}
