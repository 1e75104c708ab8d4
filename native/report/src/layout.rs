//! Fits a document to a width. No line comes out wider, and no control character comes out at all.

use unicode_width::UnicodeWidthStr;

use super::{Align, Block, Cell, Document, Style};
use crate::format::printable;

/// One line of output, as pieces that each have a style.
pub type Line = Vec<(Style, String)>;

const COLUMN_GAP: usize = 2;
const FULL_BAR: usize = 24;
const SHORTEST_BAR: usize = 4;
const SHORTEST_TEXT: usize = 17;
/// Longer lines of prose are hard to read, however wide the terminal.
const LONGEST_PROSE: usize = 110;

/// The width of a terminal that a view has to fit.
const USUAL_WIDTH: usize = 80;

impl Document {
    /// Of some ever shorter forms of a view, the first that has at most so many lines in a usual terminal, or else the last.
    pub(crate) fn first_to_fit(max_lines: usize, forms: impl IntoIterator<Item = Self>) -> Self {
        let mut shortest = Self::default();
        for form in forms {
            shortest = form;
            if shortest.lay_out(USUAL_WIDTH).len() <= max_lines {
                break;
            }
        }
        shortest
    }

    pub fn lay_out(&self, width: usize) -> Vec<Line> {
        let width = width.max(1);
        let mut lines = Vec::new();
        for block in &self.0 {
            match block {
                Block::Gap => lines.push(Line::new()),
                Block::Text { text, style, indent } => {
                    let indent = " ".repeat((*indent).min(width.min(LONGEST_PROSE) / 4));
                    let wrapped = wrap(text, width.min(LONGEST_PROSE) - indent.len());
                    lines.extend(wrapped.into_iter().map(|line| vec![(*style, indent.clone() + &line)]));
                }
                Block::Table { columns, rows } => {
                    let widths = fit_columns(columns, rows, width);
                    lines.extend(rows.iter().flat_map(|row| lay_out_row(row, columns, &widths)));
                }
            }
        }
        lines
    }
}

pub fn plain_text(lines: &[Line]) -> String {
    let lines = lines.iter().map(|line| line.iter().map(|(_, text)| text.as_str()).collect::<String>());
    lines.collect::<Vec<_>>().join("\n")
}

/// The width of each column that there is room for.
fn fit_columns(columns: &[Align], rows: &[Vec<Cell>], room: usize) -> Vec<usize> {
    let (mut widths, mut least): (Vec<_>, Vec<_>) = (columns.iter().enumerate())
        .map(|(index, align)| {
            let sizes = rows.iter().filter_map(|row| row.get(index)).map(|cell| match cell {
                Cell::Bar { .. } => (FULL_BAR, SHORTEST_BAR),
                Cell::Text { text, .. } => {
                    let width = printable(text).width();
                    (
                        width,
                        if matches!(align, Align::Left | Align::Wrap) {
                            width.min(SHORTEST_TEXT)
                        } else {
                            width
                        },
                    )
                }
            });
            sizes.fold((0, 0), |widest, size| (size.0.max(widest.0), size.1.max(widest.1)))
        })
        .unzip();
    let total = |widths: &[usize]| widths.iter().map(|width| width + COLUMN_GAP).sum::<usize>();
    let room_with_last_gap = room + COLUMN_GAP;

    // The first column of text says what a row is about, so it is squeezed further before it goes.
    let subject = columns.iter().position(|align| matches!(align, Align::Left | Align::Wrap));
    while least.len() > 1 && total(&least) > room_with_last_gap {
        let last = least.len() - 1;
        if subject == Some(last) && least[last] > SHORTEST_TEXT / 2 {
            least[last] -= 1;
        } else {
            least.pop();
        }
    }
    widths.truncate(least.len());
    widths.iter_mut().for_each(|width| *width = room.min(*width));
    while total(&widths) > room_with_last_gap {
        let Some(loosest) = (0..widths.len()).max_by_key(|&index| widths[index] - least[index]) else {
            break;
        };
        widths[loosest] -= 1;
    }
    widths
}

fn lay_out_row(row: &[Cell], columns: &[Align], widths: &[usize]) -> Vec<Line> {
    let (mut line, mut further_lines) = (Line::new(), Vec::new());
    // Padding is held back until something follows it, so that no line ends in spaces.
    let mut padding = 0;
    for ((cell, align), &width) in row.iter().zip(columns).zip(widths) {
        let (style, text) = match cell {
            Cell::Text { text, style } if *align == Align::Wrap => {
                let indent = " ".repeat(line.iter().map(|(_, text)| text.width()).sum::<usize>() + padding);
                let mut wrapped = wrap(text, width).into_iter();
                let first = wrapped.next().unwrap_or_default();
                further_lines.extend(wrapped.map(|rest| vec![(*style, indent.clone() + &rest)]));
                (*style, first)
            }
            Cell::Text { text, style } => (*style, cut(&printable(text), width)),
            Cell::Bar { from, to, style } => (*style, bar(*from, *to, width)),
        };
        let slack = width.saturating_sub(text.width());
        let before = if *align == Align::Right { slack } else { 0 };
        padding += before;
        if !text.is_empty() {
            line.push((style, " ".repeat(std::mem::take(&mut padding)) + &text));
        }
        padding += slack - before + COLUMN_GAP;
    }
    [vec![line], further_lines].concat()
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&printable(text), options).iter().map(|line| cut(line, width)).collect()
}

fn bar(from: f64, to: f64, width: usize) -> String {
    const PARTIAL_BLOCKS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let start = ((from * width as f64) as usize).min(width - 1);
    let eighths = ((to - from) * (width * 8) as f64).round() as usize;
    // Whatever took time, or happened along a timeline, leaves a mark.
    let eighths = eighths.max(usize::from(to > 0.0)).min((width - start) * 8);
    if eighths == 0 {
        return String::new();
    }
    " ".repeat(start) + &"█".repeat(eighths / 8) + PARTIAL_BLOCKS[eighths % 8]
}

/// Takes out the middle, since a command's end says as much as its start.
fn cut(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let characters: Vec<_> = text.chars().collect();
    let keeping = |count: usize| {
        let (head, tail) = (&characters[..count.div_ceil(2)], &characters[characters.len() - count / 2..]);
        head.iter().chain(&['…']).chain(tail).collect::<String>()
    };
    (0..width.min(characters.len())).rev().map(keeping).find(|kept| kept.width() <= width).unwrap_or_default()
}
