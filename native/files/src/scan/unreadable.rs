//! Says why a file can't be read, and what to do about it.

use std::fmt;

use memchr::memmem;

use crate::formats::LOG_FORMATS;

/// One way to pack a file. The first two are read where the file's name has their ending.
pub struct Packing {
    name: &'static str,
    pub ending: &'static str,
    signature: &'static [u8],
    /// The command that writes such a file's content to standard output.
    unpack: &'static str,
}

pub static PACKINGS: &[Packing] = &[
    Packing { name: "gzip", ending: ".gz", signature: b"\x1f\x8b", unpack: "gzip -dc" },
    Packing { name: "zstd", ending: ".zst", signature: b"\x28\xb5\x2f\xfd", unpack: "zstd -dc" },
    Packing { name: "xz", ending: ".xz", signature: b"\xfd7zXZ\0", unpack: "xz -dc" },
    Packing { name: "bzip2", ending: ".bz2", signature: b"BZh", unpack: "bzip2 -dc" },
    Packing { name: "zip", ending: ".zip", signature: b"PK\x03\x04", unpack: "unzip -p" },
];

/// Why a file gives no tasks. It is shown as the rest of a sentence that begins with the file's name.
pub enum Unreadable {
    Empty,
    Compressed(&'static Packing),
    HtmlExport,
    UnknownFormat,
}

impl Unreadable {
    /// What the first bytes of a file give away.
    pub fn shown_by(start: &[u8]) -> Option<Self> {
        let is_export = start.trim_ascii_start().starts_with(b"<")
            && memmem::find(start, b"<title>Session Export</title>").is_some();
        let packing = PACKINGS.iter().find(|packing| start.starts_with(packing.signature));
        packing.map(Self::Compressed).or(is_export.then_some(Self::HtmlExport))
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => formatter.write_str("is empty"),
            Self::Compressed(Packing { name, unpack, .. }) => write!(
                formatter,
                "is compressed with {name}, and was not read. Unpack it, or pipe it in: {unpack} FILE | pi-tooltime report -"
            ),
            Self::HtmlExport => formatter.write_str(
                "is Pi's HTML export. Give the session's .jsonl file instead: /session in Pi shows its path, and /export NAME.jsonl writes a copy",
            ),
            Self::UnknownFormat => write!(
                formatter,
                "is not a log of {}, nor traces or Remote Export envelopes, with one JSON object on each line",
                LOG_FORMATS.iter().map(|format| format.agent.name).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}
