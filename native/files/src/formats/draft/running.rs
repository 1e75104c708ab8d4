//! Follows the commands that outlive their calls, so that each poll is billed to the command that it waits for.

use foldhash::HashMap;
use tooltime_core::classify::ClassifiedCall;
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::text::CallText;

use crate::formats::calls::Request;

/// The calls that left something running, by the handle that the agent gave the model for it.
#[derive(Default)]
pub struct RunningCommands(HashMap<Digest, (ClassifiedCall, Option<CallText>)>);

impl RunningCommands {
    pub fn add(&mut self, handle: Digest, command: &Request) {
        self.0.insert(handle, (command.call.clone(), command.text.clone()));
    }

    pub fn bill(&self, handle: Digest, poll: &mut Request) {
        if let Some((call, text)) = self.0.get(&handle) {
            poll.bill_to(call, text.as_ref());
        }
    }
}

impl Request {
    /// Makes this a call that waited for `command`, and shows it under that command's words.
    pub fn bill_to(&mut self, command: &ClassifiedCall, words: Option<&CallText>) {
        self.call.bill_to(command);
        if let Some((own, words)) = self.text.as_mut().zip(words) {
            (own.label, own.group) = ([CallText::POLL, words.command()].concat().into(), words.group);
            own.polled = Some(words.run());
        }
    }
}
