//! Failed calls added up by tool and cause, with what they most often said.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::totals::grow;
use crate::model::fingerprint::Digest;
use crate::model::names::ToolName;
use crate::model::task::Task;
use crate::model::time::Ms;
use crate::model::usage::{Usd, add_cost};
use crate::model::vocabulary::Failure;

const SHOWN_MESSAGES: usize = 3;
/// Past twice this many kinds of message in a group, only the commonest are kept.
const KEPT_MESSAGES: usize = 2_000;
/// Messages that begin with the same so many words are of one kind.
const TELLING_WORDS: usize = 8;

type MessagesByKind = HashMap<Digest, Message>;

/// Every call that failed.
#[derive(Default)]
pub struct FailureGroups {
    groups: BTreeMap<(ToolName, Option<Failure>), (FailureRow, MessagesByKind)>,
    pub has_tasks_without_log: bool,
}

/// The calls of one tool that failed for one cause.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FailureRow {
    pub tool_name: ToolName,
    /// It is absent for calls whose details were not stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    pub call_count: u64,
    pub call_ms: Ms,
    /// Their share of the turns that asked for them, here and in `cost_usd`.
    pub model_ms: Ms,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<Usd>,
    /// The commonest come first. Only logs have them.
    pub messages: Vec<Message>,
}

/// One kind of message.
#[derive(Clone, Serialize)]
pub struct Message {
    pub count: u64,
    /// One of them, as it was written.
    pub text: Box<str>,
}

impl FailureGroups {
    pub fn add(&mut self, task: &Task) {
        self.has_tasks_without_log |= task.text.calls.is_empty() && task.failure_count() > 0;
        let turns: HashMap<_, _> = task.known_turns().into_iter().map(|turn| (turn.sequence, turn)).collect();
        // The calls that a script made stand for it.
        let scripts: foldhash::HashSet<_> = task.known_calls().filter_map(|call| call.parent).collect();
        let mut call_counts = HashMap::<_, u64>::default();
        for call in task.known_calls().filter(|call| !scripts.contains(&call.sequence)) {
            *call_counts.entry(call.turn).or_default() += 1;
        }
        for call in task.known_calls().filter(|call| call.is_error) {
            let (row, messages) = self.group(&call.tool_name, call.failure);
            row.call_count += 1;
            grow(&mut row.call_ms, call.duration_ms);
            if let Some(turn) =
                call.turn.and_then(|turn| turns.get(&turn)).filter(|_| !scripts.contains(&call.sequence))
            {
                let count = call_counts[&call.turn];
                grow(&mut row.model_ms, turn.duration_ms / count);
                add_cost(&mut row.cost_usd, turn.cost().map(|usd| usd.times(1.0 / count as f64)));
            }
            let Some(text) = task.text.call(call.sequence).and_then(|text| text.error.as_ref()) else {
                continue;
            };
            let message =
                messages.entry(kind_of(text)).or_insert_with(|| Message { count: 0, text: text.clone() });
            message.count += 1;
            // The least stands for all, so that the order of the tasks makes no difference.
            if *text < message.text {
                message.text = text.clone();
            }
            if messages.len() > 2 * KEPT_MESSAGES {
                *messages = commonest(messages, KEPT_MESSAGES).map(|it| (kind_of(&it.text), it)).collect();
            }
        }
        for dropped in
            task.dropped_calls.iter().filter(|it| it.failure_count > 0 && task.unstored_calls.is_empty())
        {
            grow(&mut self.group(&dropped.tool_name, None).0.call_count, dropped.failure_count);
        }
    }

    fn group(
        &mut self,
        tool_name: &ToolName,
        failure: Option<Failure>,
    ) -> &mut (FailureRow, HashMap<Digest, Message>) {
        self.groups.entry((tool_name.clone(), failure)).or_insert_with(|| {
            let (tool_name, messages) = (tool_name.clone(), Vec::new());
            (
                FailureRow {
                    tool_name,
                    failure,
                    call_count: 0,
                    call_ms: 0,
                    model_ms: 0,
                    cost_usd: None,
                    messages,
                },
                HashMap::default(),
            )
        })
    }

    /// Those that took longest come first.
    pub fn rows(&self) -> Vec<FailureRow> {
        let rows = self.groups.values().map(|(row, messages)| FailureRow {
            messages: commonest(messages, SHOWN_MESSAGES).collect(),
            ..row.clone()
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| Reverse((row.ms(), row.call_count)));
        rows
    }
}

impl FailureRow {
    pub const HEADINGS: &[&str] = &["toolName", "failure", "callCount", "callMs", "modelMs", "costUsd"];

    /// In the tool and in the model together.
    pub fn ms(&self) -> Ms {
        self.call_ms.saturating_add(self.model_ms)
    }
}

fn commonest(messages: &HashMap<Digest, Message>, count: usize) -> impl Iterator<Item = Message> {
    let mut all: Vec<_> = messages.values().collect();
    all.sort_by_key(|message| (Reverse(message.count), &message.text));
    all.into_iter().take(count).cloned()
}

/// Equal for messages that differ only in their paths, names and numbers.
fn kind_of(message: &str) -> Digest {
    let words = message.split(' ').map(|word| word.trim_end_matches(['.', ',', ':', ';']));
    let plain = words.filter(|word| word.chars().all(char::is_alphabetic));
    Digest::of(plain.take(TELLING_WORDS).collect::<Vec<_>>())
}
