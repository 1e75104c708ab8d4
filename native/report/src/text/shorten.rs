//! Prompts, paths and commands, made short enough for a row.

use unicode_width::UnicodeWidthChar;

use crate::format::printable;

/// As much of the start of some text as fits into so many columns.
pub fn beginning(text: &str, columns: usize) -> String {
    let text = printable(text);
    let mut used = 0;
    let fits = text.char_indices().take_while(|(_, character)| {
        used += character.width().unwrap_or(0);
        used < columns
    });
    let end = fits.last().map_or(0, |(at, character)| at + character.len_utf8());
    if end == text.len() { text.into_owned() } else { format!("{}…", text[..end].trim_end()) }
}

/// The last part of a path, from any system.
pub fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
}
