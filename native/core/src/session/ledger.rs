//! Writes one task's ledger. On each turn the oldest tokens, as many as were read from the cache, count as cached
//! and the others as fresh, so the sources add up to the bill.

use foldhash::HashMap;

use super::context::Context;
use crate::classify::agents::ToolKind;
use crate::json::{Field, MAX_SAFE_INTEGER};
use crate::model::Program;
use crate::model::ledger::{ContextSize, LedgerRow, SentTokens, SourceTokens};
use crate::model::names::ToolName;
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
    keys: Vec<SourceKey>,
}

/// The rows of the task that is being added.
#[derive(Default)]
pub struct Ledger(Vec<OpenRow>);

/// A row, with its cached and its fresh tokens for each source.
struct OpenRow {
    row: LedgerRow,
    sent: Vec<[f64; 2]>,
    earlier: [f64; 2],
}

impl SourceId {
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
            self.keys.push(key.clone());
            SourceId { index: self.keys.len() as u32 - 1, layer }
        })
    }
}

impl Ledger {
    /// Counts a turn of the task with this number, and what it was sent, if its input was counted.
    pub fn add(&mut self, turn: &mut TimedTurn, context: Option<&Context>, task: u32) {
        let index = self.row_for(turn);
        turn.ledger_row = index as u64;
        let OpenRow { row, sent, earlier } = &mut self.0[index];
        let TimedTurn { model_ms, long_write_tokens, costs, .. } = *turn;
        row.add(&LedgerRow {
            turn_count: 1,
            model_ms,
            usage: turn.usage,
            long_write_tokens,
            costs,
            ..LedgerRow::blank()
        });

        let Some((context, usage)) = context.zip(turn.usage) else { return };
        let (mut cached_left, mut layers, mut from_earlier) =
            (usage.cached_tokens() as f64, [0.0; 7], [0.0; 2]);
        for item in context.items() {
            let cached = item.tokens.min(cached_left);
            cached_left -= cached;
            let source = item.source.index as usize;
            if sent.len() <= source {
                sent.resize(source + 1, [0.0; 2]);
            }
            grow(&mut sent[source], [cached, item.tokens - cached]);
            layers[item.source.layer as usize] += item.tokens;
            if item.task != task && item.source.layer != Layer::Start {
                grow(&mut from_earlier, [cached, item.tokens - cached]);
            }
        }
        grow(earlier, from_earlier);
        let [start, summary, prompts, own_output, file_results, shell_results, other_results] =
            layers.map(rounded);
        let earlier = rounded(from_earlier[0] + from_earlier[1]);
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

    fn row_for(&mut self, turn: &TimedTurn) -> usize {
        let is_alike = |OpenRow { row, .. }: &OpenRow| {
            (&row.model, row.thinking_level, row.service_tier)
                == (&turn.model, turn.thinking_level, turn.service_tier)
                && (row.cost().is_some(), row.costs.is_some())
                    == (turn.cost().is_some(), turn.costs.is_some())
        };
        self.0.iter().position(is_alike).unwrap_or_else(|| {
            if self.0.len() < MAX_ROWS {
                let (model, thinking_level, service_tier) =
                    (turn.model.clone(), turn.thinking_level, turn.service_tier);
                let row = LedgerRow { model, thinking_level, service_tier, ..LedgerRow::blank() };
                self.0.push(OpenRow { row, sent: Vec::new(), earlier: [0.0; 2] });
            }
            self.0.len() - 1
        })
    }

    pub fn into_rows(self, sources: &Sources) -> impl Iterator<Item = LedgerRow> {
        self.0.into_iter().map(|OpenRow { row, sent, earlier }| {
            let sent = sent.into_iter().map(|tokens| tokens.map(rounded)).zip(&sources.keys);
            let mut sent: Vec<_> = sent.filter(|(tokens, _)| *tokens != [0; 2]).collect();
            sent.sort_by_key(|&(_, key)| key);
            let sources = sent.into_iter().map(|([cached, fresh], (source, name, program))| SourceTokens {
                source: *source,
                name: name.clone(),
                program: *program,
                cached,
                fresh,
            });
            let [cached, fresh] = earlier.map(rounded);
            LedgerRow {
                sources: sources.collect(),
                earlier: (cached + fresh > 0).then_some(SentTokens { cached, fresh }),
                ..row
            }
        })
    }
}

fn grow(sum: &mut [f64; 2], [cached, fresh]: [f64; 2]) {
    *sum = [sum[0] + cached, sum[1] + fresh];
}

fn rounded(tokens: f64) -> u64 {
    (tokens.round() as u64).min(MAX_SAFE_INTEGER)
}
