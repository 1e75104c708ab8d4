//! Any text is classified, and what follows a deletion can't make the command harmless.

#![no_main]

use tooltime_core::classify::{Project, shell};

libfuzzer_sys::fuzz_target!(|command: &str| {
    let project =
        Project::new("/project", Some("/home/me")).with_commands(&["./qa run".into()], &["peek".into()]);
    let call = shell::classify(command, &project);
    assert!(call.mutates || !call.operation.always_mutates());
    assert!(shell::classify(&format!("rm a\n{command}"), &project).mutates);
});
