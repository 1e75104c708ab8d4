//! A stable set keeps its codes, rules and verdicts for good. Each has a snapshot of all three.

mod examples;
mod seeded;

use std::collections::BTreeSet;
use std::fmt::{Result, Write};
use std::fs;
use std::path::Path;

use tooltime_core::detect::{Catalog, Selection, SetEntry, Status, detect};
use tooltime_core::model::trace::Finding;
use tooltime_detectors::tester::{Setting, Step, record};

fn catalog() -> &'static Catalog {
    tooltime_detectors::catalog().unwrap_or_else(|clash| panic!("{clash}"))
}

fn stable_sets() -> impl Iterator<Item = (&'static SetEntry, Selection)> {
    let stable = catalog().sets().iter().filter(|set| set.status == Status::Stable);
    stable.map(|set| (&**set, catalog().select(&[set.id.as_str()]).unwrap()))
}

fn findings(selection: &Selection, setting: Setting, steps: &[Step]) -> Vec<Finding> {
    detect(&record(setting, steps).unwrap(), selection).findings
}

fn verdict(finding: &Finding) -> String {
    let Finding { code, confidence, call_sequences, suspected_waste_ms, .. } = finding;
    format!("{code} {confidence} {call_sequences:?} {suspected_waste_ms} ms")
}

fn write_contract(text: &mut String, set: &SetEntry, selection: &Selection) -> Result {
    writeln!(text, "# Codes and rules")?;
    for detector in &set.detectors {
        let rule = &detector.rule;
        writeln!(text, "\n{} {:?}", detector.code, detector.confidences)?;
        writeln!(text, "  {} (baseline {:?}): {}", rule.id, rule.baseline, rule.text)?;
    }
    writeln!(text, "\n# Examples")?;
    for (prompt, steps) in examples::of(&set.id) {
        writeln!(text, "\n{prompt}")?;
        for (sequence, step) in (1..).zip(&steps) {
            writeln!(text, "  {sequence}. {step}")?;
        }
        for finding in findings(selection, Setting { prompt, slow_call_ms: None }, &steps) {
            writeln!(text, "  => {}", verdict(&finding))?;
        }
    }
    writeln!(text, "\n# Seeded tasks with findings\n")?;
    for seed in 0..seeded::TASK_COUNT {
        let (setting, steps) = seeded::task(seed);
        let verdicts: Vec<_> = findings(selection, setting, &steps).iter().map(verdict).collect();
        if !verdicts.is_empty() {
            writeln!(text, "{seed}: {}", verdicts.join("; "))?;
        }
    }
    Ok(())
}

#[test]
fn each_stable_set_is_as_released() {
    for (set, selection) in stable_sets() {
        let mut contract = String::new();
        write_contract(&mut contract, set, &selection).unwrap();
        insta::with_settings!({
            description => "A released set must not change: make a new version. For a new stable set, write its \
                            snapshot with `INSTA_UPDATE=unseen cargo test -p tooltime-detectors`.",
            omit_expression => true,
            prepend_module_to_snapshot => false,
        }, { insta::assert_snapshot!(set.id.as_str(), contract) });
    }
}

#[test]
fn each_stable_detector_fires_in_its_snapshot() {
    for (set, selection) in stable_sets() {
        let fired: BTreeSet<_> = examples::of(&set.id)
            .iter()
            .flat_map(|(prompt, steps)| findings(&selection, Setting { prompt, slow_call_ms: None }, steps))
            .map(|finding| (finding.code, finding.confidence))
            .collect();
        for detector in &set.detectors {
            for &confidence in &detector.confidences {
                assert!(
                    fired.contains(&(detector.code.clone(), confidence)),
                    "{} is stable: in detectors/tests/stable_sets/examples.rs, give it a task in which {} \
                     fires with {confidence} confidence",
                    set.id,
                    detector.code,
                );
            }
        }
    }
}

#[test]
fn a_released_set_stays_stable() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stable_sets/snapshots");
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for id in names.filter_map(|name| Some(name.strip_suffix(".snap")?.to_owned())) {
        assert!(stable_sets().any(|(set, _)| set.id == *id), "{id} has a snapshot, so it must stay stable");
    }
}
