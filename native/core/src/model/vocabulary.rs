//! The closed sets of words that a trace may hold in place of raw text.

/// Declares an enum whose variants are stored and shown as fixed words.
#[macro_export]
macro_rules! vocabulary {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, ts_rs::TS)]
        pub enum $name { $($(#[$doc])* #[ts(rename = $word)] $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn parse(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)+
                    _ => None,
                }
            }

            pub fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| {
                    serde::de::Error::custom(format_args!("expected one of {}", Self::WORDS.join(", ")))
                })
            }
        }
    };
}
pub use vocabulary;

vocabulary! {
    /// How a task ended.
    Outcome { Completed = "completed", Error = "error", Aborted = "aborted" }
}

vocabulary! {
    /// What Tooltime did while a task ran. The words are in code-point order, as an analysis lists them.
    Mode { Analytics = "analytics", Coach = "coach", Off = "off" }
}

vocabulary! {
    /// The one source that a prompt explicitly asks for.
    Intent { Repository = "repository", Web = "web", Database = "database" }
}

vocabulary! {
    /// What a call works on.
    Family {
        Repository = "repository",
        Web = "web",
        Database = "database",
        Issues = "issues",
        Process = "process",
        Test = "test",
        Shell = "shell",
        Other = "other",
    }
}

impl Family {
    /// The label that stands in for a tool name which may not be stored or shown.
    pub fn coarse_tool_name(self) -> &'static str {
        match self {
            Self::Test | Self::Shell => Self::Other.as_str(),
            family => family.as_str(),
        }
    }
}

vocabulary! {
    /// What a call does.
    Operation {
        Read = "read",
        Search = "search",
        Analyze = "analyze",
        Mutate = "mutate",
        Interact = "interact",
        Query = "query",
        Request = "request",
        Command = "command",
        TestTargeted = "test-targeted",
        TestFull = "test-full",
        Report = "report",
        Unknown = "unknown",
    }
}

impl Operation {
    pub fn always_mutates(self) -> bool {
        matches!(self, Self::Mutate | Self::Interact | Self::Command | Self::Unknown)
    }
}

vocabulary! {
    /// How far a search, a file tool or a test run reaches.
    Scope {
        Targeted = "targeted",
        Project = "project",
        Outside = "outside",
        Root = "root",
        Full = "full",
        Unknown = "unknown",
    }
}

vocabulary! {
    /// All that a trace keeps of a result.
    ResultKind { Nonempty = "nonempty", Empty = "empty", Error = "error", Unknown = "unknown" }
}

vocabulary! {
    /// How sure a detector is. Only `High` findings can promote a Guidance Rule.
    Confidence { High = "high", Medium = "medium" }
}

vocabulary! {
    /// Where a trace came from, when it was not recorded live.
    Source { PiSession = "pi-session", ClaudeCodeSession = "claude-code-session", CodexSession = "codex-session" }
}

vocabulary! {
    /// The side of a randomised draw that a session fell on.
    Arm { Coach = "coach", Holdout = "holdout" }
}

vocabulary! {
    /// Why a response ended.
    StopReason { ToolUse = "tool-use", Stop = "stop", Length = "length", Error = "error", Aborted = "aborted" }
}

vocabulary! {
    /// How hard the model was asked to think.
    ThinkingLevel {
        Off = "off",
        Minimal = "minimal",
        Low = "low",
        Medium = "medium",
        High = "high",
        ExtraHigh = "xhigh",
        Max = "max",
    }
}

vocabulary! {
    /// Why a call failed.
    Failure {
        /// An edit did not find the text that it was to replace.
        TextNotFound = "text-not-found",
        TextNotUnique = "text-not-unique",
        /// The file had changed since the agent read it.
        FileChanged = "file-changed",
        /// The agent had not read the file that it was to change.
        FileNotRead = "file-not-read",
        NoChange = "no-change",
        InvalidInput = "invalid-input",
        ProgramMissing = "program-missing",
        PathMissing = "path-missing",
        Timeout = "timeout",
        Aborted = "aborted",
        /// A hook, a guard or the user would not let it run.
        Refused = "refused",
        /// A command ran, and its exit code was not zero.
        Exit = "exit",
        Other = "other",
    }
}

vocabulary! {
    /// What a file is to its project, as far as its path tells.
    FileKind {
        Source = "source",
        Test = "test",
        Docs = "docs",
        Config = "config",
        /// A lock file, a dependency, or the output of a build.
        Generated = "generated",
        Other = "other",
    }
}

vocabulary! {
    /// Who put something into the context.
    ContextSource {
        /// What the first turn held before its prompt: the system prompt and the tools.
        Start = "start",
        /// What a compaction wrote in place of the conversation.
        Summary = "summary",
        /// What the user or an extension said.
        Prompt = "prompt",
        /// The model's earlier responses.
        OwnOutput = "own-output",
        /// What a tool gave back.
        Result = "result",
    }
}

vocabulary! {
    /// What the model was used for, outside the turns of a task.
    Purpose {
        /// A summary of the context, or of a branch that was left.
        Compaction = "compaction",
        CacheWarming = "cache-warming",
        /// A tool asked a model of its own, as a subagent does.
        Tool = "tool",
        Other = "other",
    }
}

vocabulary! {
    /// A way of being served that has a price of its own.
    ServiceTier { Priority = "priority", Flex = "flex", Fast = "fast" }
}

vocabulary! {
    /// Why a turn may not have found its context in the cache.
    MissCause {
        /// The cache had run out during a pause.
        Idle = "idle",
        Model = "model",
        Thinking = "thinking",
        /// The tools or the system prompt had changed.
        Prefix = "prefix",
        Unknown = "unknown",
    }
}

impl Failure {
    /// As a view says it of a call.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::TextNotFound => "failed: text not found",
            Self::TextNotUnique => "failed: text not unique",
            Self::FileChanged => "failed: the file had changed",
            Self::FileNotRead => "failed: file not read yet",
            Self::NoChange => "failed: it changed nothing",
            Self::InvalidInput => "failed: invalid input",
            Self::ProgramMissing => "failed: no such program",
            Self::PathMissing => "failed: no such path",
            Self::Timeout => "failed: timed out",
            Self::Aborted => "aborted",
            Self::Refused => "refused",
            Self::Exit => "failed: non-zero exit",
            Self::Other => "failed",
        }
    }
}
