//! The tester must fail a case that does not hold.

use tooltime_detectors::prelude::*;
use tooltime_detectors::shell_v2::call_timeout::DETECTOR;
use tooltime_detectors::tester::{Step, Tester, bash};

fn timeout() -> [Step; 1] {
    [bash("npm start").secs(5).fails("Command timed out after 5 seconds")]
}

#[test]
#[should_panic = "flagged calls in the case \"a timeout\""]
fn a_quiet_case_that_fires() {
    Tester::new(&DETECTOR).quiet("a timeout", &timeout());
}

#[test]
#[should_panic = "confidence in the case \"a timeout\""]
fn another_confidence() {
    Tester::new(&DETECTOR).confidence(Medium).fires("a timeout", &timeout(), &[1]);
}

#[test]
#[should_panic = "it panicked"]
fn a_panic_is_not_quiet() {
    static PANICS: Detector = Detector { check: |task| Flag::each(High, [&task.calls[9]]), ..DETECTOR };
    Tester::new(&PANICS).quiet("one call", &timeout());
}
