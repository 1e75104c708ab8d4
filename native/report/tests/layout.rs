//! Whatever a document holds, it fits its width and stays text.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tooltime_report::format::{duration, is_control};
use tooltime_report::{Align, Cell, Document, Style, plain_text};
use unicode_width::UnicodeWidthStr;

fn text() -> impl Strategy<Value = String> {
    let pieces =
        ["a", "word ", " ", "日本", "👩‍👩‍👧", "☺️", "e\u{301}", "\x1b[2J", "\n", "\t", "\u{202e}", "\u{9b}"];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_line_is_too_wide_or_holds_a_control(texts in prop::collection::vec(text(), 4), width in 1..130usize, end in 0..=10u64) {
        let mut document = Document::default();
        document.indented(4, Style::Plain, &texts[0]);
        let [first, second, last] = [1, 2, 3].map(|place| Cell::plain(&texts[place]));
        let row = vec![first, second, Cell::bar(Style::Accent, end / 2, end, 10), last];
        for first in [Align::Left, Align::Whole] {
            document.table(&[first, Align::Right, Align::Left, Align::Wrap], [row.clone()]);
        }
        for line in plain_text(&document.lay_out(width)).split('\n') {
            prop_assert!(line.width() <= width && !line.contains(is_control), "{line:?}");
        }
    }
}

#[test]
fn a_duration_rounds_up_into_the_next_unit() {
    let shown =
        [0, 999, 1_000, 9_949, 9_950, 59_499, 59_500, 3_599_499, 3_599_500, 3_600_000_000].map(duration);
    assert_eq!(
        shown,
        ["0s", "999ms", "1.0s", "9.9s", "10s", "59s", "1m 00s", "59m 59s", "1h 00m", "1,000h 00m"]
    );
}

#[test]
fn a_column_in_the_middle_wraps_under_itself() {
    let mut document = Document::default();
    let row = ["9s", "A slow command rerun to see other output", "a.code"].map(Cell::plain);
    document.table(&[Align::Right, Align::Wrap, Align::Whole], [row.to_vec()]);
    assert_eq!(
        plain_text(&document.lay_out(32)),
        "9s  A slow command rerun  a.code\n    to see other output"
    );
}
