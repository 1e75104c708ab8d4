use crate::prelude::*;

pub static DETECTOR: Detector = Detector {
    code: "route.explicit-web-local-search",
    title: "A local search when asked to look online",
    confidences: &[High],
    rule: &rules::SOURCE_ROUTING,
    finds: "When the prompt asks for the web and no other source: the repository searches and analyses \
            before the first web call, or all of them if there is none. One finding per task.",
    why: "The user said where the answer is, so time spent elsewhere first is a detour.",
    example: "Asked to check the official docs, the agent first greps `node_modules`.",
    quiet_on: "Calls after the first web call, and prompts that name no source or several.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    Flag::together(High, patterns::detours(task, Intent::Web))
}

#[test]
fn cases() {
    let (detour, source) = (|| bash("rg fix"), || bash("curl https://example.com"));
    Tester::new(&DETECTOR)
        .quiet("no source asked for", &[detour(), source()])
        .prompt("Look online for the fix")
        .fires("before the source", &[detour(), detour(), source(), detour()], &[1, 2])
        .fires("instead of the source", &[detour()], &[1])
        .quiet("a read", &[read("a.ts"), source()])
        .quiet("the source first", &[source(), detour()]);
}
