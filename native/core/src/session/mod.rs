//! All that outlives a task. A task is what a person waits for, but each of its turns pays again for what the
//! tasks before it left in the context.
//!
//! Live Pi, lab and every log reader hand each finished timeline to one [`Session`], in order. The session says
//! what each turn was sent and what it could have found in the cache, and writes the task's ledger.

mod cache;
mod context;
mod ledger;
mod meter;
mod models;
mod results;

use std::collections::VecDeque;
use std::sync::Arc;

use cache::Cache;
use context::{Context, Item};
use foldhash::{HashMap, HashSet};
use ledger::{Ledger, Sources};
use models::ModelState;

use crate::classify::agents::ToolKind;
use crate::detect::{Detection, NeedlessResults, Selection, detect_after};
use crate::model::names::ModelName;
use crate::model::set_aside::elapsed_ms;
use crate::model::task::Task;
use crate::model::time::Moment;
use crate::model::usage::Usage;
use crate::model::vocabulary::{ContextSource, Failure, Purpose};
use crate::prices::{Price, PriceList};
use crate::record::{Change, EarlierCall, Outlook, Size, TimedCall, TimedTurn, Timeline, guess_tokens};

/// So many of the latest calls are remembered.
pub const MAX_EARLIER_CALLS: usize = 200;

/// One conversation with an agent.
#[derive(Default)]
pub struct Session {
    branch: Branch,
    sources: Sources,
    models: HashMap<Option<ModelName>, ModelState>,
    /// The number of the task that is being added, or else of the next, from 0.
    task: u32,
    /// The number of the task that the latest turn was in. A summary stands for that task's work.
    answered_task: u32,
    /// The ids of the turns that the conversation will come back to, and how things stood after each.
    branch_points: HashSet<u64>,
    saved: HashMap<u64, Branch>,
    /// Whichever branch holds one of these goes on paying for it.
    needless_results: NeedlessResults,
}

/// What holds at one place in a conversation's tree.
#[derive(Clone, Default)]
struct Branch {
    context: Context,
    cache: Cache,
    outlook: Outlook,
    /// The latest calls, oldest first, each with the number of its task.
    calls: VecDeque<(u32, Arc<TimedCall>)>,
}

impl Session {
    /// For a log whose conversation goes back to these turns.
    pub fn expect_branches(&mut self, turn_ids: impl IntoIterator<Item = u64>) {
        self.branch_points.extend(turn_ids);
    }

    /// Takes the session's next task, and judges it.
    pub fn judge(&mut self, mut timeline: Timeline, selection: &Selection, prices: &PriceList) -> Task {
        self.add(&mut timeline, prices);
        self.detect(timeline, selection)
    }

    /// Judges the task that has just been added.
    pub fn detect(&mut self, timeline: Timeline, selection: &Selection) -> Task {
        self.detection(&timeline, selection).into_task(timeline)
    }

    /// As [`Self::detect`], but it leaves the timeline whole.
    pub fn detection(&mut self, timeline: &Timeline, selection: &Selection) -> Detection {
        detect_after(&mut self.needless_results, timeline, selection)
    }

    /// Takes the session's next task, and fills in all that depends on the tasks before it.
    pub fn add(&mut self, timeline: &mut Timeline, prices: &PriceList) {
        let Timeline {
            header,
            turns,
            calls,
            changes,
            ledger: rows,
            earlier_calls,
            carried,
            set_aside,
            number,
            ..
        } = timeline;
        *number = self.task;
        if turns.is_empty() {
            *earlier_calls = self.calls_in_context();
        }

        let mut changes = std::mem::take(changes).into_iter().peekable();
        let mut results = results::by_turn(calls).into_iter().peekable();
        let (mut ledger, mut listed) = (Ledger::default(), (None, None));
        for (index, turn) in turns.iter_mut().enumerate() {
            while let Some((_, change)) = changes.next_if(|(turn_count, _)| *turn_count <= index) {
                carried.append(&mut self.branch.context.take_carried());
                turn.follows_message |= matches!(change, Change::Prompt(_));
                self.apply(change);
            }
            // A log tells of a compaction or a move in the tree only with the task that follows it.
            if index == 0 {
                *earlier_calls = self.calls_in_context();
            }
            if listed.0 != turn.model {
                listed = (turn.model.clone(), turn.model.as_ref().and_then(|model| prices.find(model)));
            }
            let began_at = header.started_at.after(elapsed_ms(set_aside, turn.start_offset_ms));
            self.observe(turn, began_at, listed.1);
            self.add_turn(turn, calls, &mut ledger);
            self.branch.outlook.add_turn(turn, began_at, listed.1);
            while let Some(result) = results.next_if(|result| result.turn <= turn.sequence) {
                let call = &mut calls[result.call];
                if call.kind.is_some_and(ToolKind::changes_a_file) {
                    self.branch.outlook.add_edit(
                        (call.failure == Some(Failure::Refused)).then(|| turn.cost().unwrap_or_default()),
                    );
                }
                self.add_result(call, result.tokens);
            }
            if self.branch_points.contains(&turn.id) {
                carried.append(&mut self.branch.context.take_carried());
                self.saved.insert(turn.id, self.branch.clone());
            }
        }
        carried.append(&mut self.branch.context.take_carried());
        changes.for_each(|(_, change)| self.apply(change));

        // A compaction doesn't say which model wrote its summary, but it is the one that was in use.
        for row in
            rows.iter_mut().filter(|row| row.purpose == Some(Purpose::Compaction) && row.model.is_none())
        {
            row.model = self.branch.cache.model.clone();
        }
        rows.splice(..0, ledger.into_rows(&self.sources));
        if !turns.is_empty() {
            self.remember(calls);
        }
        self.task += u32::from(!header.between_tasks);
    }

    pub fn outlook(&self) -> &Outlook {
        &self.branch.outlook
    }

    /// Takes something that has happened outside any task.
    pub fn apply(&mut self, change: Change) {
        let Self { branch: Branch { context, cache, outlook, .. }, sources, task, answered_task, .. } = self;
        let mut item = |source, size: Size| {
            let task = if source == ContextSource::Summary { *answered_task } else { *task };
            Item::new(sources.plain(source), size.guess_tokens(), task)
        };
        match change {
            Change::Prompt(size) => context.add(item(ContextSource::Prompt, size)),
            Change::Summary(size) => context.add(item(ContextSource::Summary, size)),
            Change::Compaction { summary, keeps_newest } => {
                context.compact(item(ContextSource::Summary, summary), keeps_newest);
                cache.forget_context();
                outlook.context_tokens = 0;
            }
            Change::SystemPrompt(pieces) => {
                cache.has_new_prefix = true;
                for piece in pieces {
                    context.set_start_piece(piece.key, sources.start(piece.name), guess_tokens(piece.chars));
                }
            }
            Change::CacheWarmed(at) => {
                cache.used_at = cache.used_at.max(Some(at));
                outlook.keep_warm(at);
            }
            Change::Branch(None) => self.branch = Branch::default(),
            Change::Branch(Some(turn)) => {
                self.saved.get(&turn).into_iter().for_each(|saved| self.branch.clone_from(saved))
            }
        }
    }

    fn observe(&mut self, turn: &mut TimedTurn, began_at: Moment, listed: Option<&Price>) {
        let Some(usage) = turn.usage.filter(Usage::is_known) else { return };
        let model = self.models.entry(turn.model.clone()).or_default();
        model.observe(turn, usage, listed);
        if let Some(usage) = turn.usage.filter(|usage| usage.context_tokens() > 0) {
            self.branch.cache.observe(turn, usage, began_at, model);
        }
    }

    fn add_turn(&mut self, turn: &mut TimedTurn, calls: &mut [TimedCall], ledger: &mut Ledger) {
        self.answered_task = self.task;
        let Self { branch: Branch { context, .. }, sources, task, .. } = self;
        let size = turn.usage.map_or(0, |usage| usage.context_tokens());
        if size == 0 {
            return ledger.add(turn, None, sources);
        }
        turn.follows_compaction = context.is_compacted();
        for item in context.fit(size as f64, sources.start(None)) {
            let own = calls
                .binary_search_by_key(&item.call, |call| call.sequence)
                .ok()
                .filter(|_| item.task == *task);
            own.into_iter().for_each(|index| calls[index].stored.tokens = Some(item.tokens.round() as u64));
        }
        let fresh_tokens = turn.usage.map_or(0, |usage| usage.fresh_tokens());
        let prices =
            [turn.cache.cached_token_usd, turn.cache.uncached_token_usd].map(Option::unwrap_or_default);
        ledger.add(turn, Some(context.charge(*task, fresh_tokens as f64, prices)), sources);
        context.merge_oldest(*task);
        let written = turn.output_tokens().map_or(guess_tokens(turn.output_chars()), |tokens| tokens as f64);
        context.add(Item::new(sources.plain(ContextSource::OwnOutput), written, *task));
    }

    /// The size is a guess until the next turn's input has been counted.
    fn add_result(&mut self, call: &mut TimedCall, tokens: f64) {
        if self.branch.context.has_begun() {
            call.stored.tokens = Some(tokens.round() as u64);
            let item = Item::new(self.sources.result(call), tokens, self.task);
            self.branch.context.add(Item { call: call.sequence, subject: call.subject(), ..item });
        }
    }

    fn remember(&mut self, calls: &[TimedCall]) {
        let latest = &calls[calls.len().saturating_sub(MAX_EARLIER_CALLS)..];
        let remembered = &mut self.branch.calls;
        remembered.extend(latest.iter().map(|call| (self.task, Arc::new(call.clone()))));
        remembered.drain(..remembered.len().saturating_sub(MAX_EARLIER_CALLS));
    }

    fn calls_in_context(&self) -> Vec<EarlierCall> {
        let Branch { context, calls, .. } = &self.branch;
        let kept = calls.iter().filter(|(task, call)| context.may_hold(*task, call.sequence));
        kept.map(|(task, call)| EarlierCall { tasks_ago: self.task - task, call: Arc::clone(call) }).collect()
    }
}
