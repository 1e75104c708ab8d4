//! The lenient reader against `serde_json`, and the measures of text against the standard library's.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tooltime_core::json::utf16::{split_at_utf16, utf16_length};
use tooltime_core::json::{self, Fields, Raw, Reader, Unparsed};

#[derive(Default)]
struct Nested<'a> {
    text: Raw<'a>,
    inner: Option<Box<Self>>,
}

impl<'de> Fields<'de> for Nested<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "text" => self.text = reader.value()?,
            "inner" => self.inner = Some(Box::new(reader.fields()?)),
            _ => reader.skip()?,
        }
        Ok(())
    }
}

const TEXT: &str = "[a-c\"\\\\\n\u{1}é→😀]{0,300}";

fn any_value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        any::<Option<bool>>().prop_map(|it| json!(it)),
        any::<i64>().prop_map(|it| json!(it)),
        "[a\"\\\\é]{0,4}".prop_map(|it| json!(it)),
    ];
    scalar.prop_recursive(4, 20, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map("text|inner|\"", inner, 0..3).prop_map(|it| json!(it)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_line_with_a_character_lost_is_json_only_if_it_still_is(value in any_value(), place: prop::sample::Index) {
        let mut line = value.to_string();
        prop_assert!(json::parse::<Nested>(&line).is_some());
        line.remove(line.floor_char_boundary(place.index(line.len())));
        prop_assert_eq!(json::parse::<Nested>(&line).is_some(), serde_json::from_str::<IgnoredAny>(&line).is_ok());
    }

    #[test]
    fn a_string_reads_as_it_was_written(text in TEXT) {
        let line = json!({ "text": text }).to_string();
        prop_assert_eq!(json::parse::<Nested>(&line).unwrap().text, Raw::Text(text.as_str().into()));
        prop_assert_eq!(Unparsed::of(&line).unwrap().entries()["text"].text_length(), text.encode_utf16().count());
    }

    #[test]
    fn text_is_split_after_as_many_units_as_fit(text in TEXT, units in 0..400_usize) {
        let (head, rest) = split_at_utf16(&text, units);
        let length = head.encode_utf16().count();
        prop_assert_eq!(utf16_length(head), length);
        prop_assert!(length <= units && rest.chars().next().is_none_or(|next| length + next.len_utf16() > units));
    }
}

#[test]
fn no_depth_loses_a_line() {
    for (open, close) in [(r#"{"inner":"#, "}"), ("[", "]")] {
        let line =
            format!(r#"{{"inner":{}0{}, "te\u0078t":"kept"}}"#, open.repeat(100_000), close.repeat(100_000));
        assert_eq!(json::parse::<Nested>(&line).unwrap().text.text(), Some("kept"));
    }
}

#[test]
fn a_key_is_the_same_however_it_is_escaped() {
    let read = |line| json::parse::<Nested>(line).map(|it| it.text);
    assert_eq!(read(r#"{"\u0074ext": 1}"#), Some(Raw::Number(1.0)));
    assert_eq!(read(r#"{"é\"": 0, "t\u0065xt": 2, "\\text": 3}"#), Some(Raw::Number(2.0)));
    assert_eq!(read(r#"{"\text": 1}"#), Some(Raw::Absent));
    assert_eq!(read(r#"{"\qtext": 1}"#), None);
}
