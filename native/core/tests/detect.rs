//! The catalog on made-up sets: clashes, selection, and what the engine makes of a detector's flags.

use tooltime_core::classify::agents::PI;
use tooltime_core::classify::{Classifier, ClassifierSettings, Tool, ToolInput, ToolResult};
use tooltime_core::detect::Status::{self, Experimental, Stable};
use tooltime_core::detect::{
    Catalog, Detector, DetectorKind, DetectorSet, Flag, Registration, Rule, SetEntry, TaskFacts, detect,
};
use tooltime_core::model::interval::Interval;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::Trace;
use tooltime_core::model::vocabulary::Confidence::{High, Medium};
use tooltime_core::model::vocabulary::{Mode, Outcome};
use tooltime_core::record::{Ending, Limits, Span, TaskHeader, TimelineBuilder};

static RULE: Rule = Rule { id: "be-quick", text: "Be quick.", baseline: None };

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// Flags every call.
fn detector(code: &'static str) -> Detector {
    Detector {
        code,
        title: "",
        confidences: &[High],
        rule: &RULE,
        finds: "",
        why: "",
        example: "",
        quiet_on: "",
        check: |task| Flag::together(High, task.calls),
    }
}

fn advising(code: &'static str, rule: Rule) -> Detector {
    Detector { rule: leak(rule), ..detector(code) }
}

fn set(name: &'static str, version: u32, status: Status) -> DetectorSet {
    DetectorSet { name, version, status, default: false, summary: "" }
}

fn default_set(name: &'static str, version: u32) -> DetectorSet {
    DetectorSet { default: true, ..set(name, version, Stable) }
}

fn registrations(sets: Vec<(DetectorSet, Vec<Detector>)>) -> Vec<Registration> {
    let mut all = Vec::new();
    for (set, detectors) in sets {
        let set = leak(set);
        all.push(Registration::Set(set));
        all.extend(detectors.into_iter().map(|detector| Registration::Member(set, leak(detector))));
    }
    all
}

/// The same message in whichever order the linker gives the registrations.
#[track_caller]
fn assert_clash(sets: Vec<(DetectorSet, Vec<Detector>)>, message: &str) {
    let mut all = registrations(sets);
    assert_eq!(Catalog::new(&all).unwrap_err().to_string(), message);
    all.reverse();
    assert_eq!(Catalog::new(&all).unwrap_err().to_string(), message);
}

#[test]
fn two_sets_with_one_name_and_version_clash() {
    assert_clash(
        vec![(set("a", 1, Stable), vec![detector("x.y")]), (set("a", 1, Experimental), vec![])],
        "two detector sets are both called a@1",
    );
}

#[test]
fn one_code_with_two_rules_clashes() {
    let other = advising("x.y", Rule { id: "be-slow", ..RULE });
    assert_clash(
        vec![(set("a", 1, Stable), vec![detector("x.y")]), (set("a", 2, Stable), vec![other])],
        "the code x.y maps to two rules, be-quick and be-slow",
    );
}

#[test]
fn one_rule_with_two_texts_or_places_clashes() {
    for rule in [Rule { text: "Hurry.", ..RULE }, Rule { baseline: Some(1), ..RULE }] {
        assert_clash(
            vec![
                (set("a", 1, Stable), vec![detector("x.y")]),
                (set("b", 1, Stable), vec![advising("z", rule)]),
            ],
            "the rule be-quick has two texts, or two places in the baseline",
        );
    }
}

#[test]
fn one_code_in_two_differently_named_sets_clashes() {
    assert_clash(
        vec![(set("a", 1, Stable), vec![detector("x.y")]), (set("b", 1, Stable), vec![detector("x.y")])],
        "the code x.y is in two differently named sets, a and b",
    );
}

#[test]
fn one_code_twice_in_a_set_clashes() {
    assert_clash(
        vec![(set("a", 1, Stable), vec![detector("x.y"), detector("z"), detector("x.y")])],
        "the code x.y occurs twice in a@1",
    );
}

#[test]
fn two_default_versions_clash() {
    assert_clash(
        vec![(default_set("a", 1), vec![]), (set("a", 2, Stable), vec![]), (default_set("a", 3), vec![])],
        "a@1 and a@3 are versions of one set, so only one can be a default",
    );
}

#[test]
fn a_detector_needs_a_registered_set() {
    let orphan = Registration::Member(leak(set("a", 1, Stable)), leak(detector("x.y")));
    let clash = Catalog::new(&[orphan]).unwrap_err();
    assert_eq!(clash.to_string(), "the code x.y is in a@1, a set that is not registered");
}

#[test]
fn names_and_rules_have_a_fixed_form() {
    for (set_name, detector, start) in [
        ("a,b", detector("x.y"), "a,b is not a valid name"),
        ("a", detector("x..y"), "x..y is not a valid name"),
        ("a", advising("x.y", Rule { id: "Be_quick", ..RULE }), "Be_quick is not a valid name"),
        ("a", advising("x.y", Rule { text: "Be\nquick.", ..RULE }), "the rule be-quick must be one line"),
        ("a", advising("x.y", Rule { text: "", ..RULE }), "the rule be-quick must be one line"),
    ] {
        let clash =
            Catalog::new(&registrations(vec![(set(set_name, 1, Stable), vec![detector])])).unwrap_err();
        assert!(clash.to_string().starts_with(start), "{clash}");
    }
}

/// Versions of one set share a code, and all the sets share a rule: neither is a clash.
fn versions() -> &'static Catalog {
    let sets = vec![
        (set("b", 10, Experimental), vec![detector("b.x")]),
        (set("b", 9, Experimental), vec![detector("b.x")]),
        (set("a", 3, Experimental), vec![detector("a.z")]),
        (default_set("a", 1), vec![detector("a.y"), detector("a.x")]),
        (set("a", 2, Stable), vec![detector("a.x")]),
    ];
    leak(Catalog::new(&registrations(sets)).unwrap())
}

#[test]
fn a_selection_resolves_names_and_sorts_them() {
    for (names, ids) in [
        (&["a"][..], "a@2"),
        (&["b"], "b@10"),
        (&["a@3"], "a@3"),
        (&[" b@9 , a@1,"], "a@1, b@9"),
        (&["b", "a,a@2"], "a@2, b@10"),
    ] {
        assert_eq!(versions().select(names).unwrap().to_string(), ids);
    }
    let defaults = versions().default_selection();
    assert_eq!(defaults.to_string(), "a@1");
    assert_eq!(Vec::from_iter(defaults.detectors().map(|detector| detector.code.as_str())), ["a.x", "a.y"]);
}

#[test]
fn a_wrong_selection_lists_what_exists() {
    for (names, problem) in [
        ("a,c", "Unknown detector set \"c\""),
        ("a@4", "Unknown detector set \"a@4\""),
        ("a@1,b,a", "a@1 and a@2 are versions of one set: choose one"),
        (" , ", "No detector set is named"),
    ] {
        let error = versions().select(&[names]).unwrap_err();
        assert_eq!(error.to_string(), format!("{problem}. This build has: a@1, a@2, a@3, b@9, b@10"));
    }
}

#[test]
fn a_removed_version_gives_way_to_its_successor_only_where_it_was_stored() {
    let successor = leak(set("a", 2, Stable));
    let mut all = vec![Registration::Set(successor), Registration::Replaces(successor, 1)];
    let catalog = Catalog::new(&all).unwrap();
    let (selection, replacements) = catalog.select_stored(&["a@1,a"]).unwrap();
    assert_eq!(selection.to_string(), "a@2");
    let [replacement] = &replacements[..] else { panic!("{replacements:?}") };
    assert_eq!([replacement.removed.as_str(), replacement.successor.as_str()], ["a@1", "a@2"]);
    assert!(catalog.knows(&replacement.removed) && !Catalog::default().knows(&replacement.removed));
    let refusal = catalog.select(&["a@1"]).unwrap_err();
    assert_eq!(refusal.to_string(), "a@1 has been removed: use a@2. This build has: a@2");

    all.push(Registration::Set(leak(set("a", 1, Stable))));
    assert!(Catalog::new(&all).unwrap_err().to_string().starts_with("a@1 has been replaced by a@2"));
}

fn span(sequence: u64, start: Ms, end: Ms) -> Span {
    Span { sequence, interval: Interval::new(start, end), ..Span::default() }
}

fn judge(detectors: Vec<Detector>, spans: &[Span]) -> Trace {
    let catalog = leak(Catalog::new(&registrations(vec![(default_set("a", 1), detectors)])).unwrap());
    let moment = Moment::from_epoch_ms(0.0).unwrap();
    let limits = Limits { slow_call_ms: 0, max_calls: 9 };
    let header =
        TaskHeader { limits, ..TaskHeader::new(Id::random(), Id::random(), moment, Mode::Analytics) };
    let mut builder = TimelineBuilder::new(header);
    let classifier = Classifier::new(&PI, "/project", &ClassifierSettings::default());
    for span in spans {
        let call = classifier.classify(Tool::named("ls"), &ToolInput::from_json(None));
        builder.add_call(call, classifier.read_result(ToolResult::text("ok"), false), span.clone());
    }
    let timeline =
        builder.finish(Ending { outcome: Outcome::Completed, completed_at: moment, wall_ms: 1_000 });
    detect(&timeline, &catalog.default_selection()).into_task(timeline).trace
}

fn verdicts(trace: &Trace) -> Vec<(&str, &[u64], Ms)> {
    let findings = trace.findings.iter();
    findings.map(|found| (found.code.as_str(), &found.call_sequences[..], found.suspected_waste_ms)).collect()
}

fn flags(sequences: &[&[u64]]) -> Vec<Flag> {
    sequences.iter().map(|sequences| Flag::new(High).calls(sequences.to_vec())).collect()
}

#[test]
fn a_faulty_detector_loses_only_its_own_findings() {
    let faults: [fn(&TaskFacts) -> Vec<Flag>; 3] =
        [|_| panic!("a fault"), |_| flags(&[&[1], &[3]]), |task| Flag::each(Medium, task.calls)];
    for check in faults {
        let detectors = vec![
            Detector { check: |_| flags(&[&[1]]), ..detector("a") },
            Detector { check, ..detector("b") },
            Detector { check: |_| flags(&[&[2]]), ..detector("c") },
        ];
        let trace = judge(detectors, &[span(1, 0, 100), span(2, 100, 200)]);
        assert_eq!(verdicts(&trace), [("a", &[1][..], 100), ("c", &[2], 100)]);
    }
}

#[test]
fn the_engine_times_and_sorts_the_findings_and_charges_each_call_once() {
    let check = |_: &TaskFacts| flags(&[&[3], &[], &[2, 1, 2], &[1]]);
    let detectors =
        vec![Detector { check, ..detector("b") }, Detector { check: |_| flags(&[&[3]]), ..detector("a") }];
    let trace = judge(detectors, &[span(1, 0, 100), span(2, 50, 150), span(3, 200, 300)]);
    assert_eq!(verdicts(&trace), [("b", &[1, 2][..], 150), ("a", &[3], 100)]);
    assert_eq!(trace.suspected_waste_ms, 250);
}

#[test]
fn no_finding_names_an_estimated_call() {
    let each = Detector { check: |task| Flag::each(High, task.calls), ..detector("each") };
    let spans = [span(1, 0, 100), Span { estimated: true, ..span(2, 100, 900) }];
    for (detector, code) in [(detector("all"), "all"), (each, "each")] {
        let trace = judge(vec![detector], &spans);
        assert_eq!(verdicts(&trace), [(code, &[1][..], 100)]);
        assert_eq!(trace.suspected_waste_ms, 100);
    }
}

#[test]
fn detectors_see_only_calls_that_ran() {
    let spans = [Span { never_ran: true, ..span(1, 0, 0) }, span(2, 0, 100)];
    assert_eq!(verdicts(&judge(vec![detector("all")], &spans)), [("all", &[2][..], 100)]);
}

#[test]
fn a_catalog_grows_at_run_time_under_the_same_rules() {
    let entry = |name, code| {
        SetEntry::of_plugin(&set(name, 1, Experimental), &[(leak(detector(code)), DetectorKind::Finding)])
            .unwrap()
    };
    let grown = versions().with_sets([entry("c", "c.x")]).unwrap();
    assert_eq!(grown.select(&["c,a"]).unwrap().to_string(), "a@2, c@1");
    assert!(grown.detector("c.x").is_some() && versions().detector("c.x").is_none());
    let clash = grown.with_sets([entry("d", "c.x")]).unwrap_err();
    assert_eq!(clash.to_string(), "the code c.x is in two differently named sets, c and d");
}

#[test]
fn every_kind_of_finding_is_stored_even_past_the_limit_on_calls() {
    fn nth<const N: u64>(_: &TaskFacts) -> Vec<Flag> {
        flags(&[&[N], &[N + 10]])
    }
    let checks =
        [nth::<1>, nth::<2>, nth::<3>, nth::<4>, nth::<5>, nth::<6>, nth::<7>, nth::<8>, nth::<9>, nth::<10>];
    let codes = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
    let detectors = codes.into_iter().zip(checks).map(|(code, check)| Detector { check, ..detector(code) });
    let spans: Vec<_> = (1..=20).map(|at| span(at, at * 10, at * 10 + 10)).collect();
    let trace = judge(detectors.collect(), &spans);
    let totals = trace.findings.iter().map(|it| (it.code.as_str(), it.count(), it.suspected_waste_ms));
    assert_eq!(totals.collect::<Vec<_>>(), codes.map(|code| (code, 2, 20)));
}
