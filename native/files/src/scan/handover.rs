//! Keeps the words of a replayed task that yielded to a live trace, until that trace is read.

use std::collections::{HashMap, VecDeque};

use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::task::Task;
use tooltime_core::model::text::{CallText, TaskText};
use tooltime_core::model::trace::Trace;

use super::TaskIdentity;
use crate::lines::MIB;

/// Past this, the sessions that came first lose their words. Their traces count all the same.
const MAX_BYTES: usize = 16 * MIB;

/// The words that wait for their traces.
#[derive(Default)]
pub struct TextHandover {
    by_session: HashMap<Option<Digest>, Vec<Waiting>>,
    sessions_in_order: VecDeque<Option<Digest>>,
    bytes: usize,
}

struct Waiting {
    task: TaskIdentity,
    /// The tools of the task's calls, in order.
    tools: Digest,
    text: TaskText,
}

impl TextHandover {
    pub fn keep(&mut self, task: TaskIdentity, replayed: Task) {
        let waiting = Waiting { task, tools: tools_of(&replayed), text: replayed.text };
        self.bytes += waiting.bytes();
        let of_session = self.by_session.entry(task.session).or_insert_with(|| {
            self.sessions_in_order.push_back(task.session);
            Vec::new()
        });
        of_session.push(waiting);
        while self.bytes > MAX_BYTES
            && let Some(oldest) = self.sessions_in_order.pop_front()
        {
            self.bytes -= self.by_session.remove(&oldest).iter().flatten().map(Waiting::bytes).sum::<usize>();
        }
    }

    pub fn text_of(&self, task: TaskIdentity, trace: &Trace) -> TaskText {
        let mut of_session = self.by_session.get(&task.session).into_iter().flatten();
        let Some(Waiting { tools, text, .. }) = of_session.find(|waiting| waiting.task.overlaps(&task))
        else {
            return TaskText::default();
        };
        // Nested calls can be numbered otherwise in a log, and a wrong label is worse than none.
        if *tools == tools_of(trace) { text.clone() } else { TaskText { calls: Vec::new(), ..text.clone() } }
    }
}

impl Waiting {
    fn bytes(&self) -> usize {
        let length = |text: &Option<Box<str>>| text.as_deref().map_or(0, str::len);
        let calls = self.text.calls.iter();
        size_of::<Self>()
            + length(&self.text.prompt)
            + size_of_val(&*self.text.carried)
            + calls
                .map(|call| size_of::<CallText>() + call.label.len() + length(&call.call_id))
                .sum::<usize>()
    }
}

fn tools_of(trace: &Trace) -> Digest {
    Digest::of(Vec::from_iter(trace.calls.iter().map(|call| (call.sequence, &call.tool_name))))
}
