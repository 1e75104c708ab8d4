//! What a part of a command does, and how parts add up.

use crate::model::Program;
use crate::model::vocabulary::Scope;

/// What a command can be classified as, lowest first. A compound command takes its highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Neutral,
    Sleep,
    Read,
    Search(Breadth),
    Command,
    Query,
    Request,
    TestTargeted,
    TestFull,
}

/// A search's scopes, narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    Targeted,
    Unknown,
    Project,
    Outside,
    Root,
}

impl From<Breadth> for Scope {
    fn from(breadth: Breadth) -> Self {
        match breadth {
            Breadth::Targeted => Self::Targeted,
            Breadth::Unknown => Self::Unknown,
            Breadth::Project => Self::Project,
            Breadth::Outside => Self::Outside,
            Breadth::Root => Self::Root,
        }
    }
}

impl From<Scope> for Breadth {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Targeted => Self::Targeted,
            Scope::Unknown => Self::Unknown,
            Scope::Project | Scope::Full => Self::Project,
            Scope::Outside => Self::Outside,
            Scope::Root => Self::Root,
        }
    }
}

/// How much of a test suite is left out, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Narrowing {
    None,
    /// All the tests of one package or directory.
    Package,
    /// Chosen files or names.
    Filter,
}

/// A program and how long it is likely to hold up the call.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub program: Program,
    pub ms: u64,
}

impl Cost {
    pub const NONE: Self = Self { program: Program::Other, ms: 0 };

    pub fn max(self, other: Self) -> Self {
        if other.ms > self.ms { other } else { self }
    }
}

/// Facts that hold of a whole command as soon as they hold of one part, a bit for each.
#[derive(Clone, Copy, Debug)]
pub struct Marks(u8);

impl Marks {
    pub const NONE: Self = Self(0);
    pub const CHANGES_SOURCES: Self = Self(1);
    pub const WATCHES: Self = Self(1 << 1);
    pub const SERVES: Self = Self(1 << 2);
    pub const SLEEPS: Self = Self(1 << 3);
    /// It asks whether a program is there.
    pub const PROBES: Self = Self(1 << 4);
    /// It does something that is neither neutral nor a probe.
    pub const WORKS: Self = Self(1 << 5);
    /// A `check` script or its like, a commit or a push, any of which makes a test run a gate.
    pub const GATES: Self = Self(1 << 6);
    /// It sends output to a log or a temporary file.
    pub const LOGS: Self = Self(1 << 7);
}

/// What a command or a part of one does.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    pub rank: Rank,
    pub mutates: bool,
    pub whole_suite: bool,
    pub slept_ms: u64,
    pub slowest: Cost,
    pub marks: Marks,
}

/// How many rounds to assume of a loop whose count is not known.
const LIKELY_ROUNDS: u64 = 10;

impl Effect {
    pub const NOTHING: Self = Self {
        rank: Rank::Neutral,
        mutates: false,
        whole_suite: false,
        slept_ms: 0,
        slowest: Cost::NONE,
        marks: Marks::NONE,
    };

    pub fn new(rank: Rank, program: Program) -> Self {
        Self { rank, ..Self::NOTHING }
            .writing_if(rank == Rank::Command)
            .marked_if(rank != Rank::Neutral, Marks::WORKS)
            .named(program)
    }

    pub fn neutral() -> Self {
        Self::new(Rank::Neutral, Program::Builtin)
    }

    pub fn read(program: Program) -> Self {
        Self::new(Rank::Read, program)
    }

    pub fn command(program: Program) -> Self {
        Self::new(Rank::Command, program)
    }

    pub fn unknown() -> Self {
        Self::command(Program::Other)
    }

    pub fn read_if(only_looks: bool, program: Program) -> Self {
        Self::new(if only_looks { Rank::Read } else { Rank::Command }, program)
    }

    pub fn test(program: Program, narrowing: Narrowing) -> Self {
        Self { whole_suite: true, ..Self::new(Rank::TestFull, program) }.narrowed(narrowing)
    }

    /// A sleep of unknown length is taken to be long enough to matter, but adds nothing to the time slept.
    pub fn sleep(ms: Option<u64>) -> Self {
        let slowest = Cost { program: Program::Sleep, ms: ms.unwrap_or(7_000).max(2) };
        Self { rank: Rank::Sleep, slept_ms: ms.unwrap_or(0), slowest, ..Self::NOTHING }
            .marked(Marks::SLEEPS)
            .marked(Marks::WORKS)
    }

    pub fn is_test(self) -> bool {
        self.rank >= Rank::TestTargeted
    }

    pub fn named(self, program: Program) -> Self {
        Self { slowest: Cost { program, ms: program.typical_ms() }, ..self }
    }

    /// Gives a wrapper's name to a program that has none of its own.
    pub fn or_named(self, program: Program) -> Self {
        if self.slowest.program == Program::Other { self.named(program) } else { self }
    }

    /// Makes a part lose to any other when the program is chosen, as befits `--version` or a filter.
    pub fn quick(self) -> Self {
        Self { slowest: Cost { ms: self.slowest.ms.min(4), ..self.slowest }, ..self }
    }

    pub fn writing_if(self, writes: bool) -> Self {
        self.leaving_output_if(writes).marked_if(writes, Marks::CHANGES_SOURCES)
    }

    /// Writing a log, a report or a build's products mutates, but changes no source.
    pub fn leaving_output_if(self, writes: bool) -> Self {
        Self { mutates: self.mutates || writes, ..self }
    }

    /// Takes on what another part writes, and nothing else of it.
    pub fn writing_as(self, other: Self) -> Self {
        self.leaving_output_if(other.mutates)
            .marked_if(other.has(Marks::CHANGES_SOURCES), Marks::CHANGES_SOURCES)
    }

    pub fn keeping_sources_if(self, keeps: bool) -> Self {
        if keeps { self.unmarked(Marks::CHANGES_SOURCES) } else { self }
    }

    /// It only asks whether a program is there.
    pub fn probing(self) -> Self {
        Self { marks: Marks::PROBES, ..self }
    }

    pub fn has(self, mark: Marks) -> bool {
        self.marks.0 & mark.0 != 0
    }

    pub fn marked(self, mark: Marks) -> Self {
        Self { marks: Marks(self.marks.0 | mark.0), ..self }
    }

    pub fn marked_if(self, holds: bool, mark: Marks) -> Self {
        if holds { self.marked(mark) } else { self }
    }

    pub fn unmarked(self, mark: Marks) -> Self {
        Self { marks: Marks(self.marks.0 & !mark.0), ..self }
    }

    /// A pipeline that would only look is a command once it writes. Higher rows stay what they are.
    pub fn settled(self) -> Self {
        if self.mutates && self.rank <= Rank::Read { Self { rank: Rank::Command, ..self } } else { self }
    }

    pub fn narrowed(self, narrowing: Narrowing) -> Self {
        if !self.is_test() || narrowing == Narrowing::None {
            return self;
        }
        Self {
            rank: Rank::TestTargeted,
            whole_suite: self.whole_suite && narrowing == Narrowing::Package,
            ..self
        }
    }

    /// Both parts run.
    pub fn and(self, other: Self) -> Self {
        let slept_ms = self.slept_ms.saturating_add(other.slept_ms);
        let sleeps = Cost { program: Program::Sleep, ms: slept_ms };
        Self {
            rank: self.rank.max(other.rank),
            mutates: self.mutates || other.mutates,
            whole_suite: self.whole_suite || other.whole_suite,
            slept_ms,
            slowest: self.slowest.max(other.slowest).max(sleeps),
            marks: self.marked(other.marks).marks,
        }
    }

    /// One of the two runs.
    pub fn or(self, other: Self) -> Self {
        let slept_ms = self.slept_ms.max(other.slept_ms);
        Self { slept_ms, ..self }.and(Self { slept_ms: 0, ..other })
    }

    /// The body of a loop. Its sleeps are blind only if it does nothing else, a known number of times.
    pub fn repeated(self, rounds: Option<u64>) -> Self {
        let blind_rounds = rounds.filter(|_| self.rank == Rank::Sleep).unwrap_or(0);
        let ms = self.slowest.ms.saturating_mul(rounds.unwrap_or(LIKELY_ROUNDS).max(1));
        Self {
            slept_ms: self.slept_ms.saturating_mul(blind_rounds),
            slowest: Cost { ms, ..self.slowest },
            ..self
        }
    }

    /// It still does what it does, but the call does not wait for it.
    pub fn in_background(self) -> Self {
        let rank = if self.rank == Rank::Sleep { Rank::Neutral } else { self.rank };
        Self { rank, slept_ms: 0, slowest: Cost::NONE, ..self }
            .unmarked(Marks::WATCHES)
            .unmarked(Marks::SERVES)
            .unmarked(Marks::SLEEPS)
    }
}
