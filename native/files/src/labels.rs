//! Reads a label file: JSON Lines, or CSV with the same headings.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::{Map, Value};
use tooltime_core::analyze::score::Label;
use tooltime_core::model::names::Code;

use crate::lines::{MIB, decoded};

const MAX_BYTES: usize = 64 * MIB;
/// Spreadsheets save with any of these, by the user's region.
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// A title or a few notes may stand above the headings.
const MAX_TITLE_ROWS: usize = 20;

/// The fields of one label, by their [`heading_of`], and the line that it begins on.
type Row = (u64, Map<String, Value>);

/// The labels of a file, each once. A row whose `avoidable` is empty has not been judged yet, and is left out.
/// An error says what is wrong, and where.
pub fn read(path: &Path) -> Result<Vec<Label>, String> {
    let labels = text_of(path).map_err(|error| error.to_string()).and_then(|text| parse(&text));
    labels.map_err(|why| format!("Can't read the labels in {}: {why}.", path.display()))
}

fn text_of(path: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    decoded(source).take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(io::Error::other("it is larger than 64 MiB"));
    }
    // Only a note can hold anything but ASCII, so an old code page harms no verdict.
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn parse(text: &str) -> Result<Vec<Label>, String> {
    let rows = match text.trim_start().chars().next() {
        None => Vec::new(),
        Some('[') => return Err("it is one JSON list. Put each label on a line of its own".to_owned()),
        Some('{') => json_rows(text)?,
        Some(_) => csv_rows(text)?,
    };
    let (mut labels, mut seen) = (Vec::new(), HashMap::new());
    for (line, fields) in rows {
        let Some(label) = label_of(&fields).map_err(|why| format!("line {line} {why}"))? else { continue };
        let subject = (label.call_id.clone(), label.session_id.clone(), label.code.clone());
        match seen.insert(subject, (line, label.avoidable)) {
            None => labels.push(label),
            Some((_, avoidable)) if avoidable == label.avoidable => {}
            Some((other, _)) => return Err(format!("lines {other} and {line} disagree about one call")),
        }
    }
    if labels.is_empty() {
        return Err("it has no verdicts. Fill in avoidable with true or false".to_owned());
    }
    Ok(labels)
}

fn json_rows(text: &str) -> Result<Vec<Row>, String> {
    // Files joined with `cat` bring their byte order marks along.
    let lines = (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()));
    let rows = lines.filter(|(_, line)| !line.is_empty()).map(|(number, line)| {
        let fields: Map<_, _> =
            serde_json::from_str(line).map_err(|_| format!("line {number} is not one whole JSON object"))?;
        let fields: Map<_, _> = fields.into_iter().map(|(name, value)| (heading_of(&name), value)).collect();
        if fields.contains_key("avoidable") {
            Ok((number, fields))
        } else {
            Err(format!("line {number} has no avoidable"))
        }
    });
    rows.collect()
}

fn csv_rows(text: &str) -> Result<Vec<Row>, String> {
    let after_headings = |delimiter| {
        let mut format = csv::ReaderBuilder::new();
        format.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut records = format.from_reader(text.as_bytes()).into_records();
        let headings = (records.by_ref().take(MAX_TITLE_ROWS + 1).flatten())
            .map(|record| record.iter().map(heading_of).collect::<Vec<_>>())
            .find(|names| ["callid", "avoidable"].iter().all(|name| names.iter().any(|it| it == name)))?;
        Some((records, headings))
    };
    let (records, headings) = (DELIMITERS.into_iter().find_map(after_headings))
        .ok_or("it is neither JSON Lines nor CSV with the headings callId and avoidable")?;
    // The reader's own line numbers lag by one after a CRLF.
    let (mut line, mut counted_to) = (1, 0);
    let rows = records.map(|record| {
        let record = record.map_err(|error| error.to_string())?;
        let start = record.position().map_or(counted_to, |position| position.byte() as usize);
        let start = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..start]).count() as u64;
        counted_to = start;
        // `findings --csv` puts an apostrophe before text that would pass for a formula.
        let cells = record.iter().map(|cell| Value::from(cell.strip_prefix('\'').unwrap_or(cell)));
        Ok((line, headings.iter().cloned().zip(cells).collect()))
    });
    rows.collect()
}

/// `callId`, `Call ID` and `call_id` are one heading.
fn heading_of(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn label_of(fields: &Map<String, Value>) -> Result<Option<Label>, String> {
    let text = |name: &str| match fields.get(name)? {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    };
    let Some(verdict) = text("avoidable") else { return Ok(None) };
    let avoidable = match verdict.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" => true,
        "false" | "no" | "n" | "0" => false,
        _ => return Err(format!("has {verdict:.40?} for avoidable, which must be true or false")),
    };
    let parse_code =
        |code: String| Code::parse(&code).ok_or_else(|| format!("has {code:.80?}, which is no code"));
    Ok(Some(Label {
        call_id: text("callid").ok_or("has no callId")?,
        avoidable,
        code: text("code").map(parse_code).transpose()?,
        session_id: text("sessionid"),
        note: text("note"),
    }))
}
