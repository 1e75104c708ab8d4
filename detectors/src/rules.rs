//! The guidance rules of the bundled sets. A rule is one line that the model can act on at its next
//! call, and names no tool that a default Pi lacks. A new detector may keep its rule in its own file.

use tooltime_core::detect::Rule;

pub static SOURCE_ROUTING: Rule = Rule {
    id: "source-routing",
    text: "When the user names a source (the web, a database, this repository), go there before searching elsewhere.",
    baseline: Some(1),
};

pub static TARGETED_VALIDATION: Rule = Rule {
    id: "targeted-validation",
    text: "While iterating, run only the tests for what you changed; run the whole suite once, at the end.",
    baseline: Some(2),
};

pub static REASSESS_AFTER_EMPTY: Rule = Rule {
    id: "reassess-after-empty",
    text: "When a search finds nothing, check the name and the place that you assumed before searching again.",
    baseline: Some(3),
};

pub static AVOID_REPEAT: Rule = Rule {
    id: "avoid-repeat",
    text: "Reuse the results you have; repeat a slow call only after something it depends on has changed.",
    baseline: None,
};

pub static TARGET_FIRST: Rule = Rule {
    id: "target-first",
    text: "Search the likeliest directory first and widen step by step; never scan / or the home directory.",
    baseline: None,
};

pub static CAPTURE_ONCE: Rule = Rule {
    id: "capture-once",
    text: "Save a slow command's output to a file, then grep or tail that file instead of running it again.",
    baseline: None,
};

pub static FIX_BEFORE_RETRY: Rule = Rule {
    id: "fix-before-retry",
    text: "When a call fails, read the error and change its cause before you run that call again.",
    baseline: None,
};

pub static BOUND_LONG_COMMANDS: Rule = Rule {
    id: "bound-long-commands",
    text: "Start servers and long jobs in the background with a log file; give network commands a short time limit.",
    baseline: None,
};

pub static WAIT_ON_CONDITION: Rule = Rule {
    id: "wait-on-condition",
    text: "Wait with one blocking command that ends when ready, such as a time-limited until loop, not a fixed sleep.",
    baseline: None,
};

pub static BREAK_THE_CYCLE: Rule = Rule {
    id: "break-the-cycle",
    text: "When the same steps give the same results twice, stop and test a different explanation.",
    baseline: None,
};

pub static REREAD_BEFORE_EDIT: Rule = Rule {
    id: "reread-before-edit",
    text: "Copy an edit's old text from a read of those lines; read them again if anything may have changed them.",
    baseline: None,
};

pub static BATCH_EDITS: Rule = Rule {
    id: "batch-edits",
    text: "When you know several edits or new files, make them all in one response, across files, not one per turn.",
    baseline: None,
};

pub static BATCH_READS: Rule = Rule {
    id: "batch-reads",
    text: "Read all the files that you know you need in one response, and a long file in one large range.",
    baseline: None,
};

pub static FOLLOW_THE_SCHEMA: Rule = Rule {
    id: "follow-the-schema",
    text: "Call only the tools that you were given, with every required argument named as in the tool's schema.",
    baseline: None,
};

pub static CHECK_PROGRAMS: Rule = Rule {
    id: "check-programs",
    text: "Until you have seen a program such as rg or python work here, give it a fallback in the same command.",
    baseline: None,
};
