//! Takes the parts of a log that are over through their sessions.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashSet;
use tooltime_core::model::names::ToolName;
use tooltime_core::model::time::Moment;
use tooltime_core::model::vocabulary::{Mode, Source};
use tooltime_core::session::Session;

use super::run::{Header, Run};
use super::spending::Spending;
use crate::formats::text::task_text;
use crate::formats::{ParentLog, ReplayOptions, Replayed};

/// A part of a session that is over.
pub enum Ended {
    Run(Box<Run>),
    Between(Box<Between>),
}

/// Some spending, with the session and the mode that it came under.
pub struct Between(pub Spending, pub Arc<Header>, pub Option<Mode>);

/// What is known of the session whose parts are being judged.
#[derive(Default)]
pub struct Judge {
    pub session: Session,
    header: Option<Arc<Header>>,
    tools_that_ran: HashSet<ToolName>,
    /// When its first task began that is no copy.
    first_task_at: Option<Moment>,
}

impl Ended {
    fn header(&self) -> &Arc<Header> {
        match self {
            Self::Run(run) => &run.session,
            Self::Between(between) => &between.1,
        }
    }

    pub fn step_count(&self) -> usize {
        match self {
            Self::Run(run) => run.log.builder.turns().len() + run.log.call_count as usize,
            Self::Between(_) => 0,
        }
    }
}

impl Judge {
    /// Takes the first `count` parts. The others only tell which tools there are.
    pub fn take(
        &mut self,
        parts: &mut Vec<Ended>,
        mut count: usize,
        branch_points: &HashSet<u64>,
        options: &ReplayOptions,
        mut sink: impl FnMut(Replayed),
    ) {
        while count > 0 {
            let header = Arc::clone(parts[0].header());
            if !self.header.as_ref().is_some_and(|current| Arc::ptr_eq(current, &header)) {
                *self = Self { header: Some(Arc::clone(&header)), ..Self::default() };
            }
            self.session.expect_branches(branch_points.iter().copied());
            let own_count = parts.iter().take_while(|part| Arc::ptr_eq(part.header(), &header)).count();
            for part in &mut parts[..own_count] {
                let Ended::Run(run) = part else { continue };
                self.tools_that_ran.extend(run.log.tools_that_ran.drain());
            }
            parts.drain(..own_count.min(count)).for_each(|part| sink(self.judge(part, &header, options)));
            count = count.saturating_sub(own_count);
        }
    }

    fn judge(&mut self, part: Ended, header: &Header, options: &ReplayOptions) -> Replayed {
        match part {
            Ended::Run(run) => {
                let parent = (!header.has_copied(run.started_at())).then(|| ParentLog {
                    path: header.parent.clone(),
                    first_task_at: *self.first_task_at.get_or_insert(run.started_at()),
                });
                run.into_task(&self.tools_that_ran, parent, &mut self.session, options)
            }
            Ended::Between(between) => {
                let Between(spending, _, mode_in_log) = *between;
                let (key, text) = (spending.key, task_text(header.cwd.clone(), None));
                let timeline = spending.between_tasks(header.id.clone(), Mode::Off, Some(Source::PiSession));
                Replayed {
                    rank: (0, Reverse(header.created_at)),
                    mode_in_log,
                    ..Replayed::judge(key, timeline, text, &mut self.session, options)
                }
            }
        }
    }
}
