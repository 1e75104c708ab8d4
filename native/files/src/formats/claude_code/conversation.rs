//! Finds the tasks and the responses among an agent's rows. The log has no header and marks no tasks: a task begins
//! at the last prompt that a new response answers. Rows count in file order, since their times do step back.

use foldhash::{HashMap, HashSet};
use tooltime_core::analyze::subagent_session_id;
use tooltime_core::classify::agents::CLAUDE_CODE;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::interval::Interval;
use tooltime_core::model::names::Id;
use tooltime_core::model::time::Moment;
use tooltime_core::model::vocabulary::{Outcome, StopReason};
use tooltime_core::record::TimedTurn;

use super::call::{self, Timing};
use super::interlude::{Event, Interlude};
use super::prompt::{Prompt, UserRow};
use super::response::{Response, new_turn};
use super::row::{Row, milliseconds};
use super::run::Run;
use super::totals::Totals;
use crate::formats::content::Block;
use crate::formats::draft::{Drafts, RunningCommands, is_steering};
use crate::formats::{ReplayOptions, Replayed};

/// The index of a task among the drafts, and that of a turn or a call in it.
type Place = (usize, usize);

/// The rows of main agents, or those of subagents.
pub struct Conversation<'a> {
    drafts: Drafts<'a>,
    /// One for each draft.
    runs: Vec<Run>,
    pub totals: Totals,
    /// The session and the agent of the last message.
    session: Option<Digest>,
    seen_rows: HashSet<Digest>,
    /// The latest response of each key, and the latest call of each id. Some gateways use one id for all.
    responses: HashMap<Digest, Place>,
    calls: HashMap<Digest, Place>,
    reused_keys: HashSet<Digest>,
    /// When calls began to run, which only new versions say, and sometimes before the call's own row.
    starts: HashMap<Digest, Moment>,
    running: RunningCommands,
    prompt: Option<Prompt>,
    /// When a note came while the model had stopped.
    woken_at: Option<Moment>,
    interlude: Interlude,
    /// The last response made calls, so the model will go on without being prompted.
    will_go_on: bool,
}

impl<'a> Conversation<'a> {
    pub fn new(options: &'a ReplayOptions) -> Self {
        Self {
            drafts: Drafts::new(&CLAUDE_CODE, options),
            runs: Vec::new(),
            totals: Totals::default(),
            session: None,
            seen_rows: HashSet::default(),
            responses: HashMap::default(),
            calls: HashMap::default(),
            reused_keys: HashSet::default(),
            starts: HashMap::default(),
            running: RunningCommands::default(),
            prompt: None,
            woken_at: None,
            interlude: Interlude::default(),
            will_go_on: false,
        }
    }

    pub fn has_begun(&self) -> bool {
        self.session.is_some()
    }

    pub fn add_row(&mut self, row: &Row<'_>, at: Moment) {
        self.drafts.created_at.get_or_insert(at);
        if row.uuid.text().is_some_and(|uuid| !self.seen_rows.insert(Digest::of(uuid))) {
            return;
        }
        if row.is_message() || row.subtype.text() == Some("compact_boundary") {
            self.enter_session(row);
        }
        match (row.kind.text().unwrap_or_default(), row.subtype.text().unwrap_or_default()) {
            ("user", _) => self.add_user_row(row, at),
            ("assistant", _) => self.add_assistant_row(row, at),
            ("call-started", _) => _ = self.starts.insert(Digest::of(row.call_id.text()), at),
            ("api-request", _) => self.interlude.add(at, Event::Request(Digest::of(row.id.text()))),
            ("system", "api_error") => {
                self.interlude
                    .add(at, Event::Failure { retry_in_ms: milliseconds(&row.retry_in_ms).unwrap_or(0) });
            }
            ("system", kind @ ("compact_boundary" | "microcompact_boundary")) => {
                self.interlude
                    .add(at, Event::Compaction { length_ms: milliseconds(&row.compaction.duration_ms) });
                if kind == "compact_boundary" {
                    self.totals.enter(&self.drafts, at, row.uuid.text(), true);
                }
            }
            ("system", "stop_hook_summary" | "turn_duration") => {
                self.runs.last_mut().into_iter().for_each(|run| run.was_left = true);
                self.interlude.add(at, Event::Hook { length_ms: 0 });
            }
            ("attachment", _) if row.attachment.kind.text().is_some_and(|kind| kind.starts_with("hook_")) => {
                self.add_hook(row, at);
            }
            _ => {}
        }
    }

    pub fn add_damage(&mut self) {
        self.drafts.tasks.last_mut().into_iter().for_each(|task| task.has_lost_rows = true);
    }

    fn enter_session(&mut self, row: &Row<'_>) {
        let (id, agent_id) = (row.session_id.text().unwrap_or_default(), row.agent_id.text());
        let session = Some(Digest::of((id, agent_id)));
        if std::mem::replace(&mut self.session, session) != session {
            self.drafts.is_subagent = row.is_sidechain.boolean() == Some(true);
            self.drafts.session_id = match self.drafts.is_subagent {
                true => subagent_session_id(id, agent_id.unwrap_or_default()),
                false => Id::normalize(id, Id::LEGACY_SESSION),
            };
            self.drafts.set_project(row.cwd.text());
        }
    }

    fn add_hook(&mut self, row: &Row<'_>, at: Moment) {
        let (hook, length_ms) = (&row.attachment, milliseconds(&row.attachment.duration_ms));
        self.interlude.add(at, Event::Hook { length_ms: length_ms.unwrap_or(0) });
        let Some((&(task, call), length_ms)) =
            self.calls.get(&Digest::of(hook.call_id.text())).zip(length_ms)
        else {
            return;
        };
        let draft = &mut self.drafts.tasks[task];
        let interval = Interval::new(draft.offset(at).saturating_sub(length_ms), draft.offset(at));
        draft.other_work.push(interval);
        self.runs[task].timings[call].add_hook(hook.hook_event.text().unwrap_or_default(), interval);
    }

    fn add_user_row(&mut self, row: &Row<'_>, at: Moment) {
        let blocks = row.message.content.blocks().iter();
        let mut results = blocks.filter(|block| block.kind.text() == Some("tool_result")).peekable();
        if results.peek().is_some() {
            return results.for_each(|result| self.add_result(row, result, at));
        }
        match UserRow::of(row, at) {
            UserRow::Prompt(prompt) => {
                if let Some((run, task)) = self.runs.last_mut().zip(self.drafts.tasks.last()) {
                    // A prompt that was typed during the run follows its last result, or the compaction after that.
                    let last_at = self.interlude.compacted_at().unwrap_or(task.ended_at);
                    run.was_left |= is_steering(last_at, at);
                }
                self.prompt = Some(prompt);
            }
            UserRow::Note if !self.will_go_on => self.woken_at = Some(at),
            UserRow::LocalOutput => (self.prompt, self.woken_at) = (None, None),
            UserRow::Interruption => {
                self.stop(Outcome::Aborted, at);
                (self.prompt, self.woken_at) = (None, None);
            }
            UserRow::Summary(chars) => self.interlude.summary_chars = chars,
            UserRow::Note | UserRow::Context => {}
        }
    }

    /// A prompt or a note waits for its answer, which will begin a task.
    fn is_prompted(&self) -> bool {
        self.prompt.is_some() || self.woken_at.is_some()
    }

    /// The run has stopped short. If a prompt is waiting, it was that prompt's run, which made no task.
    fn stop(&mut self, outcome: Outcome, at: Moment) {
        self.will_go_on = false;
        let is_prompted = self.is_prompted();
        let Some(task) = self.drafts.tasks.last_mut().filter(|_| !is_prompted) else { return };
        task.outcome = outcome;
        if let Some(last) = task.turns.last().filter(|_| self.interlude.has_failure()) {
            let like = last.clone();
            self.end_interlude((at, None), &like);
        } else if let Some(turn) = task.turns.last_mut().filter(|turn| turn.stop_reason == StopReason::Stop)
            && outcome == Outcome::Aborted
        {
            turn.stop_reason = StopReason::Aborted;
        }
    }

    /// Each request that failed in it is a turn of the last task, and went to the model of `like`.
    fn end_interlude(&mut self, end: (Moment, Option<Digest>), like: &TimedTurn) {
        let Some((task, run)) = self.drafts.tasks.last_mut().zip(self.runs.last_mut()) else { return };
        self.interlude.add_to(task, end, |task, interval| {
            let mut turn = TimedTurn::new(interval, StopReason::Error);
            (turn.model, turn.thinking_level) = (like.model.clone(), like.thinking_level);
            task.turns.push(turn);
            run.responses.push(Response::default());
        });
    }

    fn add_assistant_row(&mut self, row: &Row<'_>, at: Moment) {
        // Claude Code writes these itself, in place of a response.
        if row.message.model.text() == Some("<synthetic>") {
            self.will_go_on = false;
            if row.is_api_error.boolean() == Some(true) {
                self.stop(Outcome::Error, at);
            }
            return;
        }
        let (task, turn) = self.response_of(row, at);
        let is_current = task + 1 == self.runs.len();
        let draft = &mut self.drafts.tasks[task];
        if is_current {
            let end_ms = draft.reach(at);
            draft.turns[turn].extend_to(end_ms);
        }
        self.runs[task].responses[turn].add_row(row, at, &mut draft.turns[turn]);
        self.totals.reach(at);
        let blocks = row.message.content.blocks().iter();
        blocks
            .filter(|it| it.kind.text() == Some("tool_use"))
            .for_each(|it| self.add_call(row, it, at, (task, turn)));
        self.will_go_on = self.runs[task].responses[turn].call_count > 0;
    }

    /// The rows of a response share an id, but so can all the responses that came through one gateway.
    fn response_of(&mut self, row: &Row<'_>, at: Moment) -> Place {
        let id = row.message.id.text().or(row.uuid.text());
        let request = row.request_id.text().or(row.request_ref.text());
        let key = Digest::of((id, request));
        let mut goes_on = None;
        if let Some(&(task, turn)) = self.responses.get(&key) {
            let (earlier, its_turn) =
                (&self.runs[task].responses[turn], &self.drafts.tasks[task].turns[turn]);
            let is_last = (task + 1, turn + 1) == (self.runs.len(), self.runs[task].responses.len());
            let is_over = !is_last || self.is_prompted() || self.interlude.has_failure();
            let is_answered = earlier.call_count > 0 && earlier.unanswered_count == 0;
            if request.is_some() || (if is_over { at <= earlier.last_row_at } else { !is_answered }) {
                return (task, turn);
            } else if is_over || earlier.is_contradicted_by(row, its_turn) {
                self.reused_keys.insert(key);
            } else {
                goes_on = Some(earlier.first_call);
            }
        }
        let place = self.begin_response(row, (at, id), key, goes_on);
        self.responses.insert(key, place);
        place
    }

    /// If it may be the rest of the last response, `goes_on` is the index of that one's first call.
    fn begin_response(
        &mut self,
        row: &Row<'_>,
        mark: (Moment, Option<&str>),
        key: Digest,
        goes_on: Option<usize>,
    ) -> Place {
        let (at, prompt, woken_at) = (mark.0, self.prompt.take(), self.woken_at.take());
        let asked_at = prompt.as_ref().map(|prompt| prompt.at).or(woken_at);
        if asked_at.is_some() || self.runs.is_empty() {
            let task = self.drafts.begin_task(asked_at.map_or(at, |asked_at| asked_at.min(at)), mark);
            prompt.inspect(|prompt| task.set_prompt(&prompt.words, prompt.is_typed));
            self.runs.push(Run::default());
        } else if !self.will_go_on {
            // The model had stopped, so whatever woke it is missing.
            self.add_damage();
        }
        let mut turn = new_turn(row);
        self.end_interlude((at, row.request_ref.text().map(|id| Digest::of(Some(id)))), &turn);
        let stretch = self.totals.enter(&self.drafts, at, mark.1, false);

        let index = self.runs.len() - 1;
        let (task, run) = (&mut self.drafts.tasks[index], &mut self.runs[index]);
        (task.outcome, run.was_left) = (Outcome::Completed, false);
        turn.place(Interval::new(task.next_turn_start(at), 0));
        task.turns.push(turn);
        run.responses.push(Response::new(
            key,
            stretch,
            goes_on.unwrap_or(task.calls.len()),
            goes_on.is_some(),
        ));
        (index, task.turns.len() - 1)
    }

    fn add_call(&mut self, row: &Row<'_>, block: &Block<'_>, at: Moment, (task, turn): Place) {
        let (id, sequence) = (Digest::of(block.id.text()), Some(turn as u64 + 1));
        let is_copy = self.calls.get(&id).is_some_and(|&(its_task, call)| {
            let draft = &self.drafts.tasks[its_task];
            (its_task, draft.calls[call].span.turn) == (task, sequence)
                || (its_task == task && self.runs[task].timings[call].asked_ms == draft.offset(at))
        });
        if is_copy {
            return;
        }
        let (request, longest_ms) = call::read(block, row.cwd.text(), &self.drafts, &self.running);
        let (draft, run) = (&mut self.drafts.tasks[task], &mut self.runs[task]);
        if request.is_subagent() {
            self.totals.add_subagent(run.responses[turn].stretch);
        }
        run.responses[turn].unanswered_count += 1;
        run.timings.push(Timing::new(draft.offset(at), longest_ms));
        self.calls.insert(id, (task, draft.add_call(request, at, sequence)));
    }

    fn add_result(&mut self, row: &Row<'_>, block: &Block<'_>, at: Moment) {
        let id = Digest::of(block.id.text());
        let unanswered = |&&(task, call): &&Place| !self.drafts.tasks[task].calls[call].is_answered;
        let Some(&(task, call)) = self.calls.get(&id).filter(unanswered) else { return };
        let result = block.content.as_result(&self.drafts.classifier, block.is_error.boolean() == Some(true));
        let is_current = task + 1 == self.runs.len();
        let (draft, Run { responses, timings, .. }) = (&mut self.drafts.tasks[task], &mut self.runs[task]);
        let (timing, turn) = (&mut timings[call], draft.calls[call].span.turn.unwrap_or(1));
        let response = &mut responses[turn as usize - 1];
        response.unanswered_count -= 1;

        timing.logged_start_ms = self.starts.remove(&id).map(|started_at| draft.offset(started_at));
        (timing.stated_ms, timing.was_rejected) = (row.details.stated_ms(), call::was_rejected(block));
        let end_ms = (if is_current { draft.reach(at) } else { draft.offset(at) }).max(timing.asked_ms);
        let start_ms = call::estimated_start(&draft.calls[response.first_call..=call], end_ms);
        draft.calls[call].request.keep_error(&result, || block.content.text());
        draft.calls[call].answer(result, Interval::new(start_ms, end_ms));
        self.totals.reach(at);
        if let handle @ Some(_) = row.details.background_id.text() {
            self.running.add(Digest::of(handle), &draft.calls[call].request);
        }
    }

    fn complete_oldest(&mut self, count: usize) {
        for (run, task) in self.runs.drain(..count).zip(&mut self.drafts.tasks) {
            run.complete(task, &self.reused_keys, &mut self.totals);
        }
    }

    pub fn take_surplus(&mut self) -> Vec<Replayed> {
        let count = self.drafts.surplus();
        self.complete_oldest(count);
        for places in [&mut self.responses, &mut self.calls].into_iter().filter(|_| count > 0) {
            places.retain(|_, (task, _)| task.checked_sub(count).map(|index| *task = index).is_some());
        }
        self.drafts.finish_oldest(count)
    }

    pub fn finish(mut self) -> Vec<Replayed> {
        (self.seen_rows, self.responses, self.calls) = Default::default();
        self.complete_oldest(self.runs.len());
        let unlogged = self.totals.finish(&self.drafts);
        self.drafts.finish(self.will_go_on).into_iter().chain(unlogged).collect()
    }
}
