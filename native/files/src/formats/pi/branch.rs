//! A session is a tree: after `/tree`, an entry's parent is not the line before it. What holds at an entry
//! is what was set among its ancestors.

use foldhash::{HashMap, HashSet};
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::vocabulary::{Mode, ThinkingLevel};
use tooltime_core::record::Change;

use super::entry::Entry;

/// What holds at one entry.
#[derive(Clone, Copy, Default)]
pub struct BranchState {
    pub mode: Option<Mode>,
    pub thinking_level: Option<ThinkingLevel>,
    /// The id of the latest turn.
    turn: Option<u64>,
    /// The index of the latest change since that turn.
    change: Option<u32>,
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
    /// Each with the index of the one before it on its branch.
    changes: Vec<(Change, Option<u32>)>,
    /// The id of the latest turn, on whichever branch.
    latest_turn: Option<u64>,
    /// The ids of the turns that a later one has gone back to.
    pub branch_points: HashSet<u64>,
}

impl Branches {
    /// Begins the tree of another session.
    pub fn restart(&mut self, header: &Entry<'_>) {
        let thinking_level = header.chosen_thinking_level().and_then(ThinkingLevel::parse);
        let root = BranchState { thinking_level, ..BranchState::default() };
        *self = Self {
            current: root,
            root,
            branch_points: std::mem::take(&mut self.branch_points),
            ..Self::default()
        };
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
        if let Some(change) = entry.change() {
            self.changes.push((change, self.current.change.replace(self.changes.len() as u32)));
        }
    }

    /// Makes the entry with this id the current one again. Without an id, that is the place before the first.
    pub fn return_to(&mut self, id: Option<&str>) {
        let earlier = |id| self.earlier.get(&id).filter(|_| Some(id) != self.current_id);
        self.current = id.map_or(self.root, |id| *earlier(Digest::of(id)).unwrap_or(&self.current));
    }

    /// Makes the current entry the turn with this id, and gives all that leads to it from the turn before it in
    /// the file.
    pub fn add_turn(&mut self, id: u64) -> Vec<Change> {
        let places =
            std::iter::successors(self.current.change.take(), |&place| self.changes[place as usize].1);
        let mut changes: Vec<_> = places.map(|place| self.changes[place as usize].0.clone()).collect();
        let parent = self.current.turn.replace(id);
        if parent != self.latest_turn.replace(id) {
            self.branch_points.extend(parent);
            changes.push(Change::Branch(parent));
        }
        changes.reverse();
        changes
    }
}
