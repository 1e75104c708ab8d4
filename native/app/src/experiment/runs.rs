//! Reads the logs that runs have left.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tooltime_core::analyze::{Families, Totals};
use tooltime_core::detect::Catalog;
use tooltime_core::model::names::{CaseId, Id, PolicyVersion, RuleId};
use tooltime_core::model::task::Task;
use tooltime_core::model::trace::Trace;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::Mode;
use tooltime_report::format::duration;
use ts_rs::TS;

use crate::command::Setup;
use crate::query::{Filter, QueryError, TaskSource};
use crate::reader::{Lack, Reader};

/// Where one run's logs are.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunLogs {
    folder: PathBuf,
    /// The session that was given the prompt. Any other in the folder is a subagent's.
    session_id: String,
}

impl RunLogs {
    /// A run that has not had a response yet has none.
    fn traces(&self, reader: &mut Reader<'_>) -> Vec<Trace> {
        let (mut traces, own_id) = (Vec::new(), Id::normalize(&self.session_id, Id::LEGACY_SESSION));
        let source = TaskSource::Paths { paths: vec![self.folder.clone()] };
        let _ = reader.read_traces(&source, &Filter::default(), |trace| {
            traces.push(Trace { subagent: trace.session_id != own_id, ..trace.clone() });
            Continue(())
        });
        traces
    }
}

/// Runs to add up, whether they have ended or not.
#[derive(Deserialize, TS)]
pub struct SpendingRequest {
    setup: Setup,
    runs: Vec<RunLogs>,
}

/// What some runs have taken, with their subagents.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Spending {
    task_count: u64,
    cost_usd: Usd,
    unpriced_tokens: u64,
    /// Those after which the work went on.
    compaction_count: usize,
    /// In words, for a line of progress.
    active_time: String,
}

impl SpendingRequest {
    pub fn run(&self, catalog: &Catalog) -> Result<Spending, QueryError> {
        let (mut warnings, mut totals, mut active_ms) = (Vec::new(), Totals::default(), 0);
        let mut reader = self.setup.reader(catalog, true, &|_, _| {}, &mut warnings)?;
        let mut compaction_count = 0;
        for run in &self.runs {
            let (mut families, traces) = (Families::default(), run.traces(&mut reader));
            active_ms += traces.iter().filter(|it| !it.subagent).map(|it| it.wall().active_ms()).sum::<u64>();
            compaction_count +=
                traces.iter().flat_map(|it| &it.turns).filter(|it| it.follows_compaction).count();
            let mut add = |task: Task| totals.add(&task.priced(&reader.config.prices));
            traces.into_iter().filter_map(|trace| families.offer(trace.into())).for_each(&mut add);
            families.finish().for_each(add);
        }
        Ok(Spending {
            task_count: totals.task_count,
            cost_usd: totals.cost().unwrap_or_default(),
            unpriced_tokens: totals.unpriced_tokens,
            compaction_count,
            active_time: duration(active_ms),
        })
    }
}

/// A run that has a result.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FinishedRun {
    #[serde(flatten)]
    logs: RunLogs,
    case_id: String,
    score: Option<f64>,
}

/// What the traces of a coached arm record of its guidance.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ArmPolicy {
    version: String,
    rule_ids: Vec<String>,
}

/// The finished runs of one arm.
#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ArmRequest {
    setup: Setup,
    runs: Vec<FinishedRun>,
    policy: Option<ArmPolicy>,
}

/// An arm's traces.
#[derive(Serialize, TS)]
pub struct ArmTraces {
    /// As JSON Lines.
    lines: String,
    /// What could not be read.
    warnings: Vec<String>,
    /// For the comparison's [`Setup`], since a trace doesn't record it.
    lacks: BTreeSet<Lack>,
}

impl ArmRequest {
    pub fn run(&self, catalog: &Catalog) -> Result<ArmTraces, QueryError> {
        let (mut warnings, mut lines) = (Vec::new(), String::new());
        let mut reader = self.setup.reader(catalog, true, &|_, _| {}, &mut warnings)?;
        // The comparison tells of what is wrong with the config.
        reader.warnings.clear();
        let policy = self.policy.as_ref();
        for run in &self.runs {
            let traces = run.logs.traces(&mut reader);
            let is_of_the_run = |trace: &Trace| !trace.subagent && !trace.between_tasks;
            if !traces.iter().any(is_of_the_run) {
                reader.warnings.push(format!("{}: the run's log is missing", run.logs.folder.display()));
                reader.lacks.insert(Lack::Input);
                continue;
            }
            for trace in traces {
                let trace = Trace {
                    case_id: CaseId::parse(&run.case_id),
                    score: run.score.filter(|_| is_of_the_run(&trace)),
                    mode: if policy.is_some() { Mode::Coach } else { Mode::Analytics },
                    policy_version: policy.and_then(|policy| PolicyVersion::parse(&policy.version)),
                    injected_rule_ids: policy
                        .iter()
                        .flat_map(|it| &it.rule_ids)
                        .filter_map(|id| RuleId::parse(id))
                        .collect(),
                    ..trace
                };
                lines += &trace.to_line();
            }
        }
        Ok(ArmTraces { lines, lacks: reader.lacks, warnings })
    }
}
