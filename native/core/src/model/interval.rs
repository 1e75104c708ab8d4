//! Stretches of time, so that calls which overlap are not counted twice.

use crate::model::time::Ms;

/// Offsets from the start of a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval {
    pub start: Ms,
    pub end: Ms,
}

impl Interval {
    pub fn new(start: Ms, end: Ms) -> Self {
        Self { start, end: end.max(start) }
    }

    pub fn length(self) -> Ms {
        self.end - self.start
    }

    /// The part of this interval that lies inside `bounds`.
    pub fn within(self, bounds: Self) -> Self {
        Self::new(self.start.clamp(bounds.start, bounds.end), self.end.min(bounds.end))
    }
}

/// The time covered by at least one of some intervals.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Union(Vec<Interval>);

impl FromIterator<Interval> for Union {
    fn from_iter<I: IntoIterator<Item = Interval>>(intervals: I) -> Self {
        let mut parts: Vec<_> = intervals.into_iter().filter(|part| part.length() > 0).collect();
        parts.sort_unstable();
        parts.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Self(parts)
    }
}

impl Union {
    pub fn parts(&self) -> impl Iterator<Item = Interval> {
        self.0.iter().copied()
    }

    pub fn insert(&mut self, new: Interval) {
        let first = self.0.partition_point(|part| part.end < new.start);
        let touched = first..self.0.partition_point(|part| part.start <= new.end);
        let join =
            |all: Interval, part: &Interval| Interval::new(all.start.min(part.start), all.end.max(part.end));
        let joined = self.0[touched.clone()].iter().fold(new, join);
        self.0.splice(touched, (joined.length() > 0).then_some(joined));
    }

    pub fn length(&self) -> Ms {
        self.0.iter().map(|part| part.length()).sum()
    }

    /// The pieces of `whole` that this union leaves uncovered.
    pub fn gaps_in(&self, whole: Interval) -> impl Iterator<Item = Interval> {
        let first = self.0.partition_point(|part| part.end <= whole.start);
        let covered = self.0[first..].iter().copied().take_while(move |part| part.start < whole.end);
        let mut from = whole.start;
        covered.chain([Interval::new(whole.end, whole.end)]).filter_map(move |part| {
            let gap = Interval::new(from, part.start);
            from = part.end;
            (gap.length() > 0).then_some(gap)
        })
    }

    /// The time in this union that is not in `other`.
    pub fn length_outside(&self, other: &Self) -> Ms {
        self.0.iter().flat_map(|&part| other.gaps_in(part)).map(Interval::length).sum()
    }
}
