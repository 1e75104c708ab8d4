//! Streams a file as chunks of whole lines, in bounded memory whatever the file holds.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

pub const MIB: usize = 1 << 20;

/// UTF-8, or whatever a byte order mark says, without the mark.
pub fn decoded<R: Read>(reader: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Some whole lines of a file.
pub struct Chunk {
    bytes: Vec<u8>,
    first_line_number: u64,
    max_line_bytes: usize,
    /// The line before `first_line_number` was too long to keep.
    follows_oversized_line: bool,
}

impl Chunk {
    fn new(
        mut bytes: Vec<u8>,
        first_line_number: u64,
        max_line_bytes: usize,
        follows_oversized_line: bool,
    ) -> Self {
        tooltime_core::json::replace_lone_surrogates(&mut bytes);
        Self { bytes, first_line_number, max_line_bytes, follows_oversized_line }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Each line that isn't blank, with its number; `None` for one past the size limit.
    pub fn lines(&self) -> impl Iterator<Item = (u64, Option<Cow<'_, str>>)> {
        let mut start = 0;
        let lines = memchr::memchr_iter(b'\n', &self.bytes)
            .chain([self.bytes.len()])
            .map(move |end| &self.bytes[std::mem::replace(&mut start, end + 1)..end]);
        let numbered = (self.first_line_number..).zip(lines).filter_map(|(number, line)| {
            // Files joined with `cat` bring their byte order marks along.
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
            let text = || encoding_rs::UTF_8.decode_without_bom_handling(line).0;
            (!line.is_empty()).then(|| (number, (line.len() <= self.max_line_bytes).then(text)))
        });
        self.follows_oversized_line.then(|| (self.first_line_number - 1, None)).into_iter().chain(numbered)
    }
}

/// The chunks of one file, in order.
pub struct Chunks {
    reader: Box<dyn Read + Send>,
    block_bytes: usize,
    max_line_bytes: usize,
    unfinished_line: Vec<u8>,
    next_line_number: u64,
    is_done: bool,
}

impl Chunks {
    pub fn new(reader: impl Read + Send + 'static, block_bytes: usize, max_line_bytes: usize) -> Self {
        let reader = Box::new(decoded(reader));
        Self {
            reader,
            block_bytes,
            max_line_bytes,
            unfinished_line: Vec::new(),
            next_line_number: 1,
            is_done: false,
        }
    }

    fn read_chunk(&mut self) -> io::Result<Chunk> {
        let mut bytes = std::mem::take(&mut self.unfinished_line);
        let mut is_oversized = false;
        loop {
            let known = bytes.len();
            bytes.resize(known + self.block_bytes, 0);
            let count = self.read_block(&mut bytes[known..])?;
            bytes.truncate(known + count);
            self.is_done = count == 0;
            if let Some(end) = memchr::memrchr(b'\n', &bytes[known..]) {
                self.unfinished_line = bytes.split_off(known + end + 1);
                break;
            } else if self.is_done {
                break;
            } else if is_oversized || bytes.len() > self.max_line_bytes + "\r".len() {
                is_oversized = true;
                bytes = Vec::new();
            }
        }
        if is_oversized {
            bytes.drain(..memchr::memchr(b'\n', &bytes).map_or(bytes.len(), |end| end + 1));
            self.next_line_number += 1;
        }
        let first_line_number = self.next_line_number;
        self.next_line_number += memchr::memchr_iter(b'\n', &bytes).count() as u64;
        Ok(Chunk::new(bytes, first_line_number, self.max_line_bytes, is_oversized))
    }

    fn read_block(&mut self, block: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.reader.read(block) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }
}

impl Iterator for Chunks {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.is_done).then(|| self.read_chunk().inspect_err(|_| self.is_done = true))
    }
}

pub fn is_jsonl(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"))
}
