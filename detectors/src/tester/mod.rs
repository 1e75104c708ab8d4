//! Runs a detector on short tasks, through the real classifier and engine.
//!
//! A case is a list of [`Step`]s. Calls are [`bash`], [`read`], [`edit`], [`write`] and [`tool`]. A detector
//! that looks at turns needs cases that have them: `edit("a.ts").after(6)` is a turn of 6 s and the call that
//! it makes, and a call without `after` is one more call of the same turn. [`turn`], [`failed_turn`],
//! [`compaction`], [`pause`] and [`next_task`] are steps of their own. Places in a case count only its calls,
//! through all its tasks.
//!
//! ```
//! use tooltime_detectors::tester::{Tester, edit};
//! use tooltime_detectors::turns_v1::edit_one_at_a_time::DETECTOR;
//!
//! Tester::new(&DETECTOR)
//!     .fires("a turn each", &[edit("a").after(6), edit("b").after(6), edit("c").after(6)], &[2, 3])
//!     .relating(&[1])
//!     .costing(4.2)
//!     .quiet("one turn", &[edit("a").after(6), edit("b"), edit("c")]);
//! ```

mod record;
mod step;

pub use record::{Setting, record, record_session};
pub use step::{Step, bash, compaction, edit, failed_turn, next_task, pause, read, tool, turn, write};
use tooltime_core::detect::{
    Catalog, Detection, Detector, DetectorSet, NeedlessResults, Registration, Selection, Status, detect_after,
};
use tooltime_core::model::time::Ms;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::Confidence;

static SET: DetectorSet =
    DetectorSet { name: "under-test", version: 1, status: Status::Experimental, default: true, summary: "" };

/// A detector's cases, as one chain that reads as its specification.
pub struct Tester {
    selection: Selection,
    setting: Setting,
    confidence: Confidence,
    /// The name of the last case, and what was found in it.
    last: (String, Detection),
}

impl Tester {
    pub fn new(detector: &'static Detector) -> Self {
        Self::of(detector, Registration::Member(&SET, detector))
    }

    /// For a detector that is registered with `register_overhead!`. Its cases use [`Self::finds`].
    pub fn of_overheads(detector: &'static Detector) -> Self {
        Self::of(detector, Registration::OverheadMember(&SET, detector))
    }

    /// The detector gets a set of its own, apart from the real catalog.
    fn of(detector: &Detector, member: Registration) -> Self {
        let catalog = Catalog::new(&[Registration::Set(&SET), member]).expect("the detector is well named");
        Self {
            selection: catalog.default_selection(),
            setting: Setting::default(),
            confidence: detector.confidences[0],
            last: Default::default(),
        }
    }

    /// The prompt of the cases that follow.
    pub fn prompt(self, prompt: &'static str) -> Self {
        Self { setting: Setting { prompt, ..self.setting }, ..self }
    }

    /// The `slowCallMs` of the cases that follow.
    pub fn slow_call_ms(self, ms: Ms) -> Self {
        Self { setting: Setting { slow_call_ms: Some(ms), ..self.setting }, ..self }
    }

    /// The confidence expected of the cases that follow; until then, the detector's first.
    pub fn confidence(self, confidence: Confidence) -> Self {
        Self { confidence, ..self }
    }

    /// Exactly the calls at these places, counted from 1, must be flagged.
    #[track_caller]
    pub fn fires(self, case: &str, steps: &[Step], flagged: &[u64]) -> Self {
        let tester = self.run(case, steps);
        let findings = &tester.last.1.findings;
        let found = sorted(findings.iter().flat_map(|finding| &finding.call_sequences));
        assert_eq!(found, flagged, "flagged calls in the case {case:?}");
        for finding in findings {
            assert_eq!(finding.confidence, tester.confidence, "confidence in the case {case:?}");
        }
        tester
    }

    /// There must be overheads of exactly these lengths in seconds, the longest first.
    #[track_caller]
    pub fn finds(self, case: &str, steps: &[Step], seconds: &[f64]) -> Self {
        let tester = self.run(case, steps);
        let found: Vec<_> = tester.last.1.overheads.iter().map(|overhead| overhead.ms as f64 / 1e3).collect();
        assert_eq!(found, seconds, "overheads in the case {case:?}");
        tester
    }

    /// There must be no finding and no overhead.
    #[track_caller]
    pub fn quiet(self, case: &str, steps: &[Step]) -> Self {
        self.fires(case, steps, &[]).finds(case, steps, &[])
    }

    /// The findings of the last case must have exactly the calls at these places as their related calls.
    #[track_caller]
    pub fn relating(self, related: &[u64]) -> Self {
        let (case, Detection { findings, .. }) = &self.last;
        let found = sorted(findings.iter().flat_map(|finding| &finding.related_sequences));
        assert_eq!(found, related, "related calls in the case {case:?}");
        self
    }

    /// The findings of the last case must add up to this many seconds, in tools and in the model.
    #[track_caller]
    pub fn costing(self, seconds: impl Into<f64>) -> Self {
        let (case, Detection { findings, .. }) = &self.last;
        let ms: Ms = findings.iter().map(|finding| finding.avoidable_ms()).sum();
        assert_eq!(ms as f64 / 1e3, seconds.into(), "seconds in the case {case:?}");
        self
    }

    /// The findings and overheads of the last case must add up to this much money, at the prices of
    /// [`Step::context`].
    #[track_caller]
    pub fn paying(self, dollars: f64) -> Self {
        let (case, Detection { findings, overheads, carried_waste, .. }) = &self.last;
        let amounts = findings.iter().map(|it| it.waste_usd).chain(overheads.iter().map(|it| it.usd));
        let sum = amounts.flatten().chain(carried_waste.values().copied()).reduce(|sum, amount| sum + amount);
        assert_eq!(sum, Usd::from_dollars(dollars), "money in the case {case:?}");
        self
    }

    #[track_caller]
    fn run(self, case: &str, steps: &[Step]) -> Self {
        let (mut all, mut needless, mut call_count) = (Detection::default(), NeedlessResults::default(), 0);
        for timeline in record_session(self.setting, steps).expect("a case can be recorded") {
            let mut detection = detect_after(&mut needless, &timeline, &self.selection);
            assert_eq!(detection.faults, [], "the detector is at fault in the case {case:?}");
            for finding in &mut detection.findings {
                finding
                    .call_sequences
                    .iter_mut()
                    .chain(&mut finding.related_sequences)
                    .for_each(|place| *place += call_count);
            }
            call_count += timeline.calls.len() as u64;
            all.findings.append(&mut detection.findings);
            all.overheads.append(&mut detection.overheads);
            for (owner, usd) in detection.carried_waste {
                *all.carried_waste.entry(owner).or_default() += usd;
            }
        }
        Self { last: (case.to_owned(), all), ..self }
    }
}

fn sorted<'a>(sequences: impl Iterator<Item = &'a u64>) -> Vec<u64> {
    let mut sequences: Vec<_> = sequences.copied().collect();
    sequences.sort_unstable();
    sequences
}
