//! What a log says of a task in its own words. It is shown locally, and never stored or given to a detector.

use std::sync::Arc;

use serde::Serialize;
use ts_rs::TS;

use super::fingerprint::Digest;
use super::names::ModelName;
use super::time::Moment;
use super::usage::Usd;

const MAX_ROUTES: usize = 16;

/// The words of one task. It is empty unless a view has asked for it, and always for a stored trace alone.
#[derive(Clone, Debug, Default)]
pub struct TaskText {
    /// The folder that the session ran in.
    pub project: Option<Arc<str>>,
    /// How the prompt begins, on one line.
    pub prompt: Option<Box<str>>,
    /// In order of sequence, from 1.
    pub calls: Vec<CallText>,
    /// What its turns paid for the results in their context, whichever task had made the calls.
    pub carried: Vec<Carried>,
    /// The models that answered, each with the name in Pi's settings that it was asked by: `provider/modelId`.
    pub routes: Vec<(ModelName, Arc<str>)>,
    pub rate_limit: Option<RateLimit>,
}

/// How much of a subscription's allowance was used, by the latest word of Codex's provider.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RateLimit {
    pub at: Moment,
    pub used_percent: f64,
    /// The period that the allowance is for.
    pub window_minutes: u64,
}

/// The words of one call.
#[derive(Clone, Debug, Default)]
pub struct CallText {
    /// Its id in the log.
    pub call_id: Option<Box<str>>,
    /// A command as typed, a file tool's path, or a short description of any other call. It leaves out the
    /// tool's name, unless there is nothing else to say.
    pub label: Box<str>,
    /// Only a shell call has one. It is equal for runs that differ only in their output filters.
    pub group: Option<Digest>,
    /// Only a call of a file tool has this: a digest that is equal for one file, and its path as it was written.
    pub file: Option<(Digest, Box<str>)>,
    /// If it failed: the line of its result that says why.
    pub error: Option<Box<str>>,
    /// Only a poll has one: the [run](Self::run) that it waited for.
    pub polled: Option<Digest>,
}

impl CallText {
    /// What a poll's label has in front of its command's.
    pub const POLL: &str = "(poll) ";

    /// Stands for one run of a command, and so is the same for the call that began it and for its polls.
    pub fn run(&self) -> Digest {
        self.polled.unwrap_or_else(|| Digest::of((&self.call_id, &self.label)))
    }

    /// The label of the call that began its run.
    pub fn command(&self) -> &str {
        self.label.strip_prefix(Self::POLL).filter(|_| self.polled.is_some()).unwrap_or(&self.label)
    }
}

/// What one result cost while it lay in the context of one task's turns.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    /// The number of its task in the session, and the sequence of its call.
    pub call: (u32, u64),
    /// The [`CallText::group`] or the [`CallText::file`] of that call.
    pub subject: Option<Digest>,
    /// A token counts again for each turn.
    pub tokens: u64,
    pub turn_count: u32,
    pub usd: Option<Usd>,
}

impl TaskText {
    pub fn add_route(&mut self, model: ModelName, route: &str) {
        if self.routes.len() < MAX_ROUTES && !self.routes_of(&model).any(|known| **known == *route) {
            self.routes.push((model, route.into()));
        }
    }

    /// A provider often answers under another name than it was asked by, such as one that ends in a date.
    pub fn routes_of(&self, model: &ModelName) -> impl Iterator<Item = &Arc<str>> {
        self.routes.iter().filter(move |(answered, _)| answered == model).map(|(_, route)| route)
    }

    pub fn call(&self, sequence: u64) -> Option<&CallText> {
        self.calls.get(sequence.checked_sub(1)? as usize)
    }

    /// The label of a call, as its log has it.
    pub fn label(&self, sequence: u64) -> Option<&str> {
        self.call(sequence).map(|call| &*call.label)
    }

    /// The same without the project's folder at its start, where the call began anyway.
    pub fn short_label(&self, sequence: u64) -> Option<&str> {
        Some(within_project(self.label(sequence)?, self.project.as_deref()))
    }
}

/// A command or a path without the project's folder at its start, where the call began anyway.
pub fn within_project<'a>(label: &'a str, project: Option<&str>) -> &'a str {
    let rest = project.and_then(|project| match label.strip_prefix("cd ") {
        Some(command) => {
            let in_full = ["", "\"", "'"]
                .into_iter()
                .find_map(|quote| command.strip_prefix(quote)?.strip_prefix(project)?.strip_prefix(quote));
            let rest = in_full.or_else(|| command.strip_prefix("~/")?.strip_prefix(below_home(project)?));
            rest?.strip_prefix(" && ")
        }
        None => label.strip_prefix(project)?.strip_prefix(['/', '\\']),
    });
    rest.filter(|rest| !rest.is_empty()).unwrap_or(label)
}

/// A log doesn't name its user's home, so this goes by where homes usually are. In a container the user is often root.
fn below_home(folder: &str) -> Option<&str> {
    let from_user = ["/home/", "/Users/"].into_iter().find_map(|homes| folder.strip_prefix(homes));
    from_user.and_then(|path| Some(path.split_once('/')?.1)).or_else(|| folder.strip_prefix("/root/"))
}
