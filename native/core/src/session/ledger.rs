//! Writes one task's ledger. A source is counted in cached and in fresh tokens, so the sources add up to the bill.

use foldhash::HashMap;

use super::meter::{Meter, Sent};
use crate::classify::agents::ToolKind;
use crate::json::MAX_SAFE_INTEGER;
use crate::model::Program;
use crate::model::ledger::{ContextSize, LedgerRow, SentTokens, SourceTokens};
use crate::model::names::ToolName;
use crate::model::usage::Usage;
use crate::model::vocabulary::ContextSource;
use crate::record::{TimedCall, TimedTurn};

/// The rows of a task are searched for each turn, so any turn past this many kinds joins the last.
const MAX_ROWS: usize = 256;

/// Stands for one source of a session.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceId {
    index: u32,
    layer: Layer,
}

/// The field of a [`ContextSize`] that a source is counted in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Start,
    Summary,
    Prompts,
    OwnOutput,
    FileResults,
    ShellResults,
    OtherResults,
}

type SourceKey = (ContextSource, Option<ToolName>, Option<Program>);

/// The sources that a session has had so far.
#[derive(Default)]
pub struct Sources {
    ids: HashMap<SourceKey, SourceId>,
    keys: Vec<(SourceKey, Layer)>,
}

/// The rows of the task that is being added.
#[derive(Default)]
pub struct Ledger(Vec<OpenRow>);

/// A row, with the tokens of each source.
struct OpenRow {
    row: LedgerRow,
    sent: Vec<Sent>,
    earlier: Sent,
}

impl SourceId {
    pub fn index(self) -> usize {
        self.index as usize
    }

    pub fn is_start(self) -> bool {
        self.layer == Layer::Start
    }

    pub fn is_own_output(self) -> bool {
        self.layer == Layer::OwnOutput
    }
}

impl Sources {
    pub fn start(&mut self, name: Option<ToolName>) -> SourceId {
        self.id((ContextSource::Start, name, None), Layer::Start)
    }

    /// A source that has no name.
    pub fn plain(&mut self, source: ContextSource) -> SourceId {
        let layer = match source {
            ContextSource::Start => Layer::Start,
            ContextSource::Summary => Layer::Summary,
            ContextSource::Prompt => Layer::Prompts,
            ContextSource::OwnOutput => Layer::OwnOutput,
            ContextSource::Result => Layer::OtherResults,
        };
        self.id((source, None, None), layer)
    }

    pub fn result(&mut self, call: &TimedCall) -> SourceId {
        let layer = match call.kind {
            Some(kind) if kind.is_shell() || matches!(kind, ToolKind::Poll | ToolKind::Script) => {
                Layer::ShellResults
            }
            Some(kind) if kind.is_instant() || kind == ToolKind::Search => Layer::FileResults,
            _ => Layer::OtherResults,
        };
        self.id((ContextSource::Result, Some(call.tool_name.clone()), call.program), layer)
    }

    fn id(&mut self, key: SourceKey, layer: Layer) -> SourceId {
        *self.ids.entry(key).or_insert_with_key(|key| {
            self.keys.push((key.clone(), layer));
            SourceId { index: self.keys.len() as u32 - 1, layer }
        })
    }
}

impl Ledger {
    /// Counts a turn, and what it was sent, if its input was counted.
    pub fn add(&mut self, turn: &mut TimedTurn, meter: Option<&Meter>, sources: &Sources) {
        let mut own = turn.as_row();
        if turn.is_list_priced {
            (own.usage, own.costs) = (own.usage.map(|usage| Usage { cost: None, ..usage }), None);
        } else if turn.is_list_divided {
            own.costs = None;
        }
        let index = self.row_for(&own);
        turn.ledger_row = index as u64;
        let OpenRow { row, sent, earlier } = &mut self.0[index];
        row.add(&own);

        let Some(meter) = meter else { return };
        let mut layers = [0.0; 7];
        sent.resize(sent.len().max(meter.by_source.len()), Sent::default());
        for ((sum, &part), (_, layer)) in sent.iter_mut().zip(&meter.by_source).zip(&sources.keys) {
            sum.add(part);
            layers[*layer as usize] += part.all;
        }
        earlier.add(meter.earlier);
        let [start, summary, prompts, own_output, file_results, shell_results, other_results] =
            layers.map(rounded);
        let earlier = rounded(meter.earlier.all);
        turn.context = Some(ContextSize {
            start,
            summary,
            prompts,
            own_output,
            file_results,
            shell_results,
            other_results,
            earlier,
        });
    }

    fn row_for(&mut self, turn: &LedgerRow) -> usize {
        let kind = |row: &LedgerRow| {
            (
                row.thinking_level,
                row.service_tier,
                row.above_tokens,
                row.cost().is_some(),
                row.costs.is_some(),
            )
        };
        let is_alike = |OpenRow { row, .. }: &OpenRow| row.model == turn.model && kind(row) == kind(turn);
        self.0.iter().position(is_alike).unwrap_or_else(|| {
            if self.0.len() < MAX_ROWS {
                let row = LedgerRow {
                    turn_count: 0,
                    model_ms: 0,
                    usage: None,
                    long_write_tokens: 0,
                    costs: None,
                    ..turn.clone()
                };
                self.0.push(OpenRow { row, sent: Vec::new(), earlier: Sent::default() });
            }
            self.0.len() - 1
        })
    }

    pub fn into_rows(self, sources: &Sources) -> impl Iterator<Item = LedgerRow> {
        self.0.into_iter().map(|OpenRow { row, sent, earlier }| {
            let sent = sent.into_iter().map(cached_and_fresh).zip(sources.keys.iter().map(|(key, _)| key));
            let mut sent: Vec<_> = sent.filter(|(tokens, _)| *tokens != [0; 2]).collect();
            sent.sort_by_key(|&(_, key)| key);
            let sources = sent.into_iter().map(|([cached, fresh], (source, name, program))| SourceTokens {
                source: *source,
                name: name.clone(),
                program: *program,
                cached,
                fresh,
            });
            let [cached, fresh] = cached_and_fresh(earlier);
            LedgerRow {
                sources: sources.collect(),
                earlier: (cached + fresh > 0).then_some(SentTokens { cached, fresh }),
                ..row
            }
        })
    }
}

fn cached_and_fresh(sent: Sent) -> [u64; 2] {
    [sent.all - sent.fresh, sent.fresh].map(rounded)
}

fn rounded(tokens: f64) -> u64 {
    (tokens.round() as u64).min(MAX_SAFE_INTEGER)
}
