// The Rust that new-detector.js writes.

/** @param {string} name @param {number} version */
export function setSource(name, version) {
  return `use crate::prelude::*;

pub static SET: DetectorSet = DetectorSet {
    name: "${name}",
    version: ${version},
    status: Status::Experimental,
    default: false,
    summary: "A new set of detectors.",
};
register_set!(SET);
`;
}

/**
 * @param {string} code
 * @param {string} ruleId
 * @param {string | undefined} inherited The module of this code in another version, whose rule it must keep.
 */
export function detectorSource(code, ruleId, inherited) {
  const ownRule = `static RULE: Rule = Rule {
    id: "${ruleId}",
    text: "Before a slow command, check what it needs with a quick one.",
    baseline: None,
};

`;
  // A module of one word may be a keyword, as in loop.rs.
  const rule = inherited ? `crate::${inherited.replace(/::(?=[a-z]+$)/, "::r#")}::DETECTOR.rule` : "&RULE";
  return `use crate::prelude::*;

${inherited ? "" : ownRule}pub static DETECTOR: Detector = Detector {
    code: "${code}",
    title: "A slow call that failed",
    confidences: &[High],
    rule: ${rule},
    finds: "A call of slowCallMs or more that fails. One finding per call.",
    why: "The agent waits, and has only an error to show for it.",
    example: "\`make deploy\` runs for 40 s, then stops at a missing variable.",
    quiet_on: "A quick failure, and a slow call that succeeds.",
    check,
};
register!(DETECTOR);

fn check(task: &TaskFacts) -> Vec<Flag> {
    let is_wasted = |call: &&CallFacts| call.is_error && call.duration_ms >= task.slow_call_ms;
    Flag::each(High, task.calls.iter().filter(is_wasted))
}

#[test]
fn cases() {
    let deploy = || bash("make deploy").secs(40);
    Tester::new(&DETECTOR)
        .fires("a slow failure", &[read("Makefile"), deploy().fails("REGION is not set")], &[2])
        .quiet("a quick failure", &[deploy().secs(1).fails("REGION is not set")])
        .quiet("a slow success", &[deploy()]);
}
`;
}
