//! Tables for a spreadsheet.

use serde::Serialize;
use serde_json::Value;

/// A spreadsheet takes a cell that begins with one of these for a formula.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// One line of headings, then one for each row. A row serializes as an object, and a heading names one of
/// its fields, so a table and its JSON have the same names. A field that a row lacks leaves its cell empty.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = impl Serialize>) -> String {
    const IN_MEMORY: &str = "plain data can always be written to memory";
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(headings).expect(IN_MEMORY);
    for row in rows {
        let row = serde_json::to_value(row).expect(IN_MEMORY);
        writer.write_record(headings.iter().map(|&heading| cell(&row[heading]))).expect(IN_MEMORY);
    }
    String::from_utf8(writer.into_inner().expect(IN_MEMORY)).expect(IN_MEMORY)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // Some spreadsheets trim a cell before they look at it. The apostrophe is their mark for text.
        Value::String(text) if text.trim_start().starts_with(FORMULA_STARTS) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
