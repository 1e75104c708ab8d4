//! A session is a tree: after `/tree`, an entry's parent is not the line before it. What holds at an entry
//! is what was set among its ancestors.

use std::collections::HashMap;

use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::vocabulary::{Mode, ThinkingLevel};
use tooltime_core::record::CacheHistory;

use super::entry::Entry;

/// What holds at one entry.
#[derive(Clone, Copy, Default)]
pub struct BranchState {
    pub mode: Option<Mode>,
    pub thinking_level: Option<ThinkingLevel>,
    pub cache: CacheHistory,
}

/// The state at each entry so far.
#[derive(Default)]
pub struct Branches {
    /// At the entry that is being read.
    pub current: BranchState,
    current_id: Option<Digest>,
    /// Before the first entry. The oldest files have their first thinking level in the header.
    root: BranchState,
    earlier: HashMap<Digest, BranchState>,
}

impl Branches {
    pub fn new(header: &Entry<'_>) -> Self {
        let thinking_level = header.chosen_thinking_level().and_then(ThinkingLevel::parse);
        let root = BranchState { thinking_level, ..BranchState::default() };
        Self { current: root, root, ..Self::default() }
    }

    /// Makes `entry` the current one. With no known parent, as in the oldest files or after a damaged line,
    /// it follows the entry before it.
    pub fn move_to(&mut self, entry: &Entry<'_>) {
        if let Some(id) = std::mem::replace(&mut self.current_id, entry.id.text().map(Digest::of)) {
            self.earlier.insert(id, self.current);
        }
        if entry.is_root() {
            self.current = self.root;
        } else if let Some(state) = entry.parent_id.text().and_then(|id| self.earlier.get(&Digest::of(id))) {
            self.current = *state;
        }
        self.current.mode = entry.chosen_mode().or(self.current.mode);
        if let Some(level) = entry.chosen_thinking_level() {
            self.current.thinking_level = ThinkingLevel::parse(level);
        }
    }
}
