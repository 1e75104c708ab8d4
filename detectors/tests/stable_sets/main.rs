//! A stable set keeps its codes, rules and verdicts for good. Each has a snapshot of all three.

mod examples;
mod seeded;

use std::collections::BTreeSet;
use std::fmt::{Result, Write};
use std::fs;
use std::path::Path;

use tooltime_core::detect::{Catalog, Detection, DetectorKind, Selection, SetEntry, Status, detect};
use tooltime_core::model::trace::{Finding, Overhead};
use tooltime_core::model::usage::Usd;
use tooltime_detectors::tester::{Setting, Step, record};

fn catalog() -> &'static Catalog {
    tooltime_detectors::catalog().unwrap_or_else(|clash| panic!("{clash}"))
}

fn stable_sets() -> impl Iterator<Item = (&'static SetEntry, Selection)> {
    let stable = catalog().sets().iter().filter(|set| set.status == Status::Stable);
    stable.map(|set| (&**set, catalog().select(&[set.id.as_str()]).unwrap()))
}

fn judge(selection: &Selection, setting: Setting, steps: &[Step]) -> Detection {
    detect(&record(setting, steps).unwrap(), selection)
}

fn verdicts(selection: &Selection, setting: Setting, steps: &[Step]) -> Vec<String> {
    let Detection { findings, overheads, faults, .. } = judge(selection, setting, steps);
    assert_eq!(faults, []);
    findings.iter().map(finding_verdict).chain(overheads.iter().map(overhead_verdict)).collect()
}

fn finding_verdict(finding: &Finding) -> String {
    let Finding { code, confidence, call_sequences, suspected_waste_ms, related_sequences, .. } = finding;
    let model = finding.model_waste_ms.map(|ms| format!(", turns {:?} {ms} ms", finding.turn_sequences));
    let related = (!related_sequences.is_empty()).then(|| format!(", related {related_sequences:?}"));
    let rest: String = [model, money(finding.waste_usd), related].into_iter().flatten().collect();
    format!("{code} {confidence} {call_sequences:?} {suspected_waste_ms} ms{rest}")
}

fn overhead_verdict(Overhead { code, call_sequences, turn_sequences, ms, usd, .. }: &Overhead) -> String {
    format!("{code} {call_sequences:?}, turns {turn_sequences:?} {ms} ms{}", money(*usd).unwrap_or_default())
}

fn money(usd: Option<Usd>) -> Option<String> {
    usd.map(|usd| format!(", ${}", usd.dollars()))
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
        let mut sequences = 1..;
        for step in &steps {
            match step.is_call().then(|| sequences.next()).flatten() {
                Some(sequence) => writeln!(text, "  {sequence}. {step}")?,
                None => writeln!(text, "     {step}")?,
            }
        }
        for verdict in verdicts(selection, Setting { prompt, slow_call_ms: None }, &steps) {
            writeln!(text, "  => {verdict}")?;
        }
    }
    writeln!(text, "\n# Seeded tasks with findings\n")?;
    // It was released before tasks had turns.
    let task = if set.id == "core@1" { seeded::task } else { seeded::task_in_turns };
    for seed in 0..seeded::TASK_COUNT {
        let (setting, steps) = task(seed);
        let verdicts = verdicts(selection, setting, &steps);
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
            .map(|(prompt, steps)| judge(&selection, Setting { prompt, slow_call_ms: None }, steps))
            .flat_map(|Detection { findings, overheads, .. }| {
                let findings = findings.into_iter().map(|finding| (finding.code, Some(finding.confidence)));
                findings.chain(overheads.into_iter().map(|overhead| (overhead.code, None)))
            })
            .collect();
        for detector in &set.detectors {
            for &confidence in &detector.confidences {
                let recorded = (detector.kind == DetectorKind::Finding).then_some(confidence);
                assert!(
                    fired.contains(&(detector.code.clone(), recorded)),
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

#[test]
fn no_recommended_finding_is_trivial_and_no_code_is_charged_more_than_was_measured() {
    let selection = catalog().default_selection();
    for seed in 0..seeded::TASK_COUNT * 4 {
        let (setting, steps) = seeded::task_in_turns(seed);
        let timeline = record(setting, &steps).unwrap();
        let Detection { findings, time_by_code, .. } = detect(&timeline, &selection);
        assert!(findings.iter().all(|finding| finding.avoidable_ms() >= 1_000), "seed {seed}");
        for (code, time) in time_by_code {
            let of_code = findings.iter().filter(|finding| finding.code == code);
            let charged: u64 = of_code.map(Finding::avoidable_ms).sum();
            assert_eq!(charged, time.tool_time().length() + time.model_ms(), "{code}, seed {seed}");
            assert!(charged <= timeline.tool_wall_ms + timeline.model_wall_ms, "{code}, seed {seed}");
        }
    }
}
