//! What the page keeps of one task. Its size has a limit, however many turns and calls the task had.

use maud::Markup;
use tooltime_core::analyze::Analysis;
use tooltime_core::analyze::bill::Bill;
use tooltime_core::analyze::breakdown::{Breakdown, Share};
use tooltime_core::analyze::context_curve::Outline;
use tooltime_core::analyze::shortlist::Listed;
use tooltime_core::analyze::spans::Spans;
use tooltime_core::model::names::ModelName;
use tooltime_core::model::task::Task;
use tooltime_core::model::text::TaskText;
use tooltime_core::model::time::{Moment, Ms};
use tooltime_core::model::trace::WallTimes;
use tooltime_core::model::usage::Usd;
use tooltime_core::model::vocabulary::Outcome;

use super::lines::{self, Line};
use super::marks::{self, Kind, Mark};
use super::parts::excerpt;
use super::time_scale::Scale;
use super::{context_chart, money, timeline};

const PROGRAM_ROWS: usize = 5;

/// One task, ready to be shown.
pub struct ListedTask {
    pub started_at: Moment,
    pub outcome: Outcome,
    pub is_subagent: bool,
    pub wall: WallTimes,
    pub avoidable_ms: Ms,
    pub cost: Option<Usd>,
    pub sent_tokens: Option<u64>,
    pub model: Option<ModelName>,
    pub turn_count: Option<u64>,
    pub call_count: u64,
    pub failure_count: u64,
    pub outline: Option<Outline>,
    pub context_chart: Option<Markup>,
    pub bill: Option<Markup>,
    /// It is empty if the cost is unknown.
    pub cost_by_source: Vec<(&'static str, u64)>,
    pub timeline: Markup,
    pub programs: Vec<Share>,
    /// The time and the money of all its findings and overheads.
    pub lost: (Ms, Option<Usd>),
    pub kinds: Vec<Kind>,
    pub unlisted_kind_count: u64,
    pub marks: Vec<Mark>,
    pub steps: Vec<Line>,
    /// This and the next two are empty unless the user has asked for commands.
    pub prompt: Option<String>,
    pub project: Option<String>,
    pub ids: Vec<(&'static str, String)>,
}

impl ListedTask {
    /// Nothing is kept that could tell what the task was about, or which it is in a log.
    pub fn without_text(task: &Task) -> Self {
        Self::new(task, None)
    }

    pub fn with_text(task: &Task) -> Self {
        Self::new(task, Some(&task.text))
    }

    fn new(trace: &Task, text: Option<&TaskText>) -> Self {
        let (analysis, spans, outline) = (Analysis::of_task(trace), Spans::of(trace), Outline::of(trace));
        let (bill, scale) = (Bill::of(&analysis.money), Scale::new(trace.task_wall_ms, &spans));
        let (kinds, marks) = marks::of(trace, &analysis);
        let ids = [
            ("Task", Some(trace.task_id.as_str())),
            ("Session", Some(trace.session_id.as_str())),
            ("Case", trace.case_id.as_deref()),
        ];
        let ids = ids.into_iter().filter_map(|(name, id)| Some((name, excerpt(text.and(id)?))));
        Self {
            started_at: trace.started_at,
            outcome: trace.outcome,
            is_subagent: trace.subagent,
            wall: trace.wall(),
            avoidable_ms: trace.avoidable_ms(),
            cost: trace.cost(),
            sent_tokens: trace.usage.map(|usage| usage.context_tokens()).filter(|&sent| sent > 0),
            model: trace.main_model().cloned(),
            turn_count: trace.turn_count,
            call_count: trace.call_count(),
            failure_count: trace.failure_count(),
            outline,
            context_chart: outline.map(|outline| context_chart::draw(trace, &outline)),
            bill: bill.as_ref().map(|bill| money::of_task(bill, &analysis)),
            cost_by_source: bill
                .as_ref()
                .filter(|bill| bill.has_prices)
                .map(money::sizes)
                .unwrap_or_default(),
            timeline: timeline::draw(trace, &spans, &scale),
            programs: Breakdown::new(&analysis, 1, PROGRAM_ROWS, false).tools.rows,
            lost: analysis.lost(),
            unlisted_kind_count: (analysis.losses().len() - kinds.len()) as u64,
            kinds,
            steps: lines::of(trace, &spans, &scale, &marks, text.unwrap_or(&TaskText::default())),
            marks: marks.into_iter().map(|(mark, _)| mark).collect(),
            prompt: text.and_then(|text| text.prompt.as_deref()).map(excerpt),
            project: text.and_then(|text| text.project.as_deref()).map(excerpt),
            ids: ids.collect(),
        }
    }

    /// Its turns and calls, stored or not.
    pub fn step_count(&self) -> u64 {
        self.call_count.saturating_add(self.turn_count.unwrap_or(0))
    }
}

impl Listed for ListedTask {
    fn kept_step_count(&self) -> usize {
        self.steps.len()
    }

    fn shorten(&mut self) {
        self.steps.retain(|step| step.is_essential);
        self.steps.shrink_to_fit();
    }
}
