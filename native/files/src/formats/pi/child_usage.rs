//! What a tool's own models used. Pi has a field for that, but subagent packages may give it only in the `details`
//! of their result: for each child, and again as a sum.

use tooltime_core::classify::is_subagent_tool;
use tooltime_core::json::{self, Fields, Object, Raw, RawList, Reader};
use tooltime_core::model::ledger::LedgerRow;
use tooltime_core::model::names::ModelName;
use tooltime_core::model::vocabulary::{Purpose, ThinkingLevel};
use tooltime_core::record::PiUsage;

use super::usage;
use crate::formats::content::MAX_BLOCKS;

/// The parts of a result's `details` that tell of usage, and whether it has a diff.
#[derive(Default)]
pub struct Details {
    /// An edit gives one once it has been made.
    pub has_diff: bool,
    own: ModelUsage,
    children: Vec<ModelUsage>,
    total: Option<PiUsage>,
    /// The same with fewer counts.
    total_cost: Option<PiUsage>,
}

/// A `usage`, and the `model` beside it.
#[derive(Default)]
struct ModelUsage {
    usage: Option<PiUsage>,
    model: Option<ModelName>,
}

impl Details {
    pub fn has_children(&self) -> bool {
        self.total.or(self.total_cost).is_some()
            || self.children.iter().any(|child| known(child.usage).is_some())
    }

    /// A row for each child, and one for what they leave of the sum. `stated` is what Pi's own field holds.
    pub fn rows(&self, stated: Option<PiUsage>, tool_name: &str) -> Vec<LedgerRow> {
        // Any tool may call something `usage`, such as the totals that it was asked to show.
        let own = known(self.own.usage).filter(|_| self.own.model.is_some() || is_subagent_tool(tool_name));
        let whole = [stated, self.total, own, self.total_cost].into_iter().find_map(known);
        let mut whole = whole.map(|usage| usage.as_row(Purpose::Tool, self.own.model.clone()));

        let children = self.children.iter();
        let rows =
            children.filter_map(|child| Some(known(child.usage)?.as_row(Purpose::Tool, child.model.clone())));
        let mut rows: Vec<_> = rows.collect();

        // Children that give no cost can't be given their shares of one, so then the sum stands for them.
        if whole.as_ref().is_some_and(|whole| whole.cost().is_some())
            && rows.iter().all(|row| row.cost().is_none())
        {
            rows.clear();
        }
        whole.iter_mut().for_each(|whole| rows.iter().for_each(|row| _ = whole.give_up(row)));
        rows.extend(whole.filter(|rest| rest.usage.is_some()));
        rows
    }
}

fn known(usage: Option<PiUsage>) -> Option<PiUsage> {
    usage.filter(|usage| usage.usage().is_known())
}

impl<'de> Fields<'de> for Details {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "totalChildUsage" => self.total = usage::read(reader)?,
            "totalCost" => self.total_cost = known(usage::read(reader)?),
            "diff" => {
                let diff = reader.unparsed()?.as_str();
                self.has_diff = diff.starts_with('"') && diff != r#""""#;
            }
            "results" => {
                if let RawList::Items { items, .. } = reader.list::<Object<_>>(MAX_BLOCKS)? {
                    self.children = items;
                }
            }
            _ => self.own.read(key, reader)?,
        }
        Ok(())
    }
}

impl<'de> Fields<'de> for ModelUsage {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "usage" => self.usage = usage::read(reader)?,
            "model" => self.model = reader.value::<Raw<'de>>()?.text().and_then(model_named),
            _ => reader.skip()?,
        }
        Ok(())
    }
}

/// A child's model is named as on Pi's command line, where a thinking level can follow a colon.
fn model_named(pattern: &str) -> Option<ModelName> {
    let with_level = pattern.rsplit_once(':').filter(|(_, level)| ThinkingLevel::parse(level).is_some());
    ModelName::of(with_level.map_or(pattern, |(name, _)| name))
}
