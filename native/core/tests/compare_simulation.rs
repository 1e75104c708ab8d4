//! The comparison's error rates on heavy tails. `-- --nocapture` shows the figures of docs/accuracy.md, and
//! `SIMULATION_SEED` draws others.

mod traces;

use rand::{RngExt, SeedableRng};
use rand_distr::LogNormal;
use rand_xorshift::XorShiftRng;
use tooltime_core::compare::{Cohort, Comparison, Design, Metric, Verdict};
use tooltime_core::model::vocabulary::Outcome;

const TRIALS: u32 = 1_000;
const MEDIAN_MS: f64 = 30_000.0;
const SIZE_SIGMA: f64 = 1.0;
const NOISE_SIGMA: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
enum Study {
    Pairs(usize),
    /// So many a side, each of five tasks.
    EvenSessions(usize, usize),
    /// Their task counts are lognormal too.
    UnevenSessions(usize, usize),
}

struct World(XorShiftRng);

impl World {
    fn lognormal(&mut self, sigma: f64) -> f64 {
        self.0.sample(LogNormal::new(0.0, sigma).unwrap())
    }

    /// Suspected time is the hardest case, as most tasks have none. One task in five fails.
    fn run(&mut self, cohort: &mut Cohort, task: &str, session: &str, size: f64) {
        let mut trace = traces::trace(task, session, (MEDIAN_MS * size * self.lognormal(NOISE_SIGMA)) as u64);
        trace.suspected_waste_ms = if self.0.random_bool(0.3) { trace.tool_wall_ms } else { 0 };
        trace.outcome = if self.0.random_bool(0.2) { Outcome::Error } else { Outcome::Completed };
        cohort.add(&trace.into());
    }

    fn sessions(&mut self, side: &str, count: usize, is_even: bool, factor: f64) -> Cohort {
        let mut cohort = Cohort::default();
        for session in (0..count).map(|session| format!("{side}{session}")) {
            let task_count = if is_even { 5 } else { (3.0 * self.lognormal(SIZE_SIGMA)).ceil() as usize };
            let session_size = self.lognormal(SIZE_SIGMA);
            for task in 0..task_count {
                let size = factor * session_size * self.lognormal(SIZE_SIGMA);
                self.run(&mut cohort, &format!("{session}-{task}"), &session, size);
            }
        }
        cohort
    }

    /// The comparison, and the true difference in mean tool time.
    fn study(&mut self, study: Study, factor: f64) -> (Comparison, f64) {
        let (mut baseline, mut candidate) = (Cohort::default(), Cohort::default());
        let (design, size_layers) = match study {
            Study::Pairs(count) => {
                for task in (0..count).map(|task| task.to_string()) {
                    let size = self.lognormal(SIZE_SIGMA);
                    self.run(&mut baseline, &task, &task, size);
                    self.run(&mut candidate, &task, &task, size * factor);
                }
                (Design::Paired, 1.0)
            }
            Study::EvenSessions(first, second) | Study::UnevenSessions(first, second) => {
                let is_even = matches!(study, Study::EvenSessions(..));
                baseline = self.sessions("a", first, is_even, 1.0);
                candidate = self.sessions("b", second, is_even, factor);
                (Design::Unpaired, 2.0)
            }
        };
        let comparison = Comparison::new(&baseline, &candidate);
        assert_eq!(comparison.overall.design, design);
        let mean = MEDIAN_MS * ((size_layers * SIZE_SIGMA.powi(2) + NOISE_SIGMA.powi(2)) / 2.0).exp();
        (comparison, (factor - 1.0) * mean)
    }
}

/// The percentage of trials in which each of `judge`'s answers is yes.
fn rates<const N: usize>(
    study: Study,
    factor: f64,
    judge: impl Fn(&Comparison, f64) -> [bool; N],
) -> [f64; N] {
    let seed = std::env::var("SIMULATION_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut world, mut hits) = (World(XorShiftRng::seed_from_u64(seed)), [0; N]);
    for _ in 0..TRIALS {
        let (comparison, truth) = world.study(study, factor);
        hits.iter_mut().zip(judge(&comparison, truth)).for_each(|(hits, is_hit)| *hits += u32::from(is_hit));
    }
    hits.map(|hits| 100.0 * f64::from(hits) / f64::from(TRIALS))
}

fn assert_few_false_verdicts(studies: &[Study]) {
    let metrics = [Metric::ToolTime, Metric::SuspectedTime, Metric::Completion];
    for &study in studies {
        let rates = rates(study, 1.0, |comparison, _| {
            metrics.map(|metric| comparison.overall.metrics[&metric].verdict != Verdict::Inconclusive)
        });
        println!("{study:?}, no difference: % verdicts on {metrics:?}: {rates:?}");
        assert!(rates.iter().all(|&rate| rate <= 7.0), "{study:?}: {rates:?}");
    }
}

/// How often a 35% saving is found, and how often the interval holds it.
fn power_and_coverage(study: Study) -> [f64; 2] {
    let rates = rates(study, 0.65, |comparison, truth| {
        let estimate = comparison.overall.metrics[&Metric::ToolTime];
        [estimate.verdict == Verdict::Lower, (estimate.interval[0]..=estimate.interval[1]).contains(&truth)]
    });
    println!("{study:?}, 35% saving: % found, % covered: {rates:?}");
    rates
}

#[test]
fn pairs_seldom_reach_a_false_verdict() {
    assert_few_false_verdicts(&[Study::Pairs(6), Study::Pairs(10), Study::Pairs(50)]);
}

#[test]
fn sessions_seldom_reach_a_false_verdict() {
    assert_few_false_verdicts(&[Study::EvenSessions(12, 12), Study::UnevenSessions(12, 12)]);
}

#[test]
fn a_small_holdout_seldom_reaches_a_false_verdict() {
    assert_few_false_verdicts(&[Study::EvenSessions(6, 54), Study::UnevenSessions(6, 54)]);
}

#[test]
fn forty_pairs_find_a_saving_of_35_percent() {
    let [power, coverage] = power_and_coverage(Study::Pairs(40));
    assert!(power >= 80.0 && coverage >= 90.0);
}

#[test]
fn the_interval_of_sessions_holds_the_true_saving() {
    for study in [Study::UnevenSessions(12, 12), Study::UnevenSessions(50, 50)] {
        assert!(power_and_coverage(study)[1] >= 93.0);
    }
}
