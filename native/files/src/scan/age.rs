//! Tells, without parsing a log, that all of it was written before some moment.
//!
//! A file's own time can be wrong either way: a copy makes an old log look new, and an archive or a wrong
//! clock makes a new one look old. So it only decides how much of the log is searched for a recent time.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::time::UNIX_EPOCH;

use memchr::memmem::Finder;
use tooltime_core::model::time::{Moment, Ms};

/// A task can end after the last time in its log, when that time is the start of a response.
const MARGIN_MS: Ms = 3_600_000;
const TAIL_BYTES: u64 = 2 << 10;
const BLOCK_BYTES: usize = 64 << 10;
/// Blocks overlap by more than a key and its time.
const OVERLAP_BYTES: usize = 128;

/// Looks for times at or after a moment.
pub struct AgeCheck {
    bound: Moment,
    key: Finder<'static>,
    block: Vec<u8>,
}

/// What some bytes say of their age, the least recent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Age {
    Unknown,
    Old,
    Recent,
}

impl AgeCheck {
    pub fn new(since: Moment) -> Self {
        // Every agent's log has this key on its lines. Inside a string its quotes would be escaped.
        Self {
            bound: since.minus(MARGIN_MS),
            key: Finder::new(br#""timestamp""#),
            block: vec![0; BLOCK_BYTES],
        }
    }

    /// It is false of a file that shows no time at all, such as one of traces. It moves the file's cursor.
    pub fn is_old(&mut self, file: &mut File, metadata: &Metadata) -> io::Result<bool> {
        let modified = metadata.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
        if modified.is_some_and(|at| (at.as_millis() as i64) < self.bound.epoch_ms()) {
            let tail = self.age_from(file, metadata.len().saturating_sub(TAIL_BYTES), metadata.len())?;
            if tail != Age::Unknown {
                return Ok(tail == Age::Old);
            }
        }
        Ok(self.age_from(file, 0, metadata.len())? == Age::Old)
    }

    fn age_from(&mut self, file: &mut File, mut offset: u64, length: u64) -> io::Result<Age> {
        let mut age = Age::Unknown;
        loop {
            let count = (length - offset).min(BLOCK_BYTES as u64) as usize;
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut self.block[..count])?;
            age = age.max(self.age_of(&self.block[..count]));
            if age != Age::Old || offset + count as u64 == length {
                return Ok(age);
            }
            offset += (count - OVERLAP_BYTES) as u64;
        }
    }

    fn age_of(&self, bytes: &[u8]) -> Age {
        let times =
            self.key.find_iter(bytes).filter_map(|at| time_after(&bytes[at + self.key.needle().len()..]));
        times.max().map_or(Age::Unknown, |latest| if latest < self.bound { Age::Old } else { Age::Recent })
    }
}

/// The time that follows a key, as ISO 8601 text or as milliseconds.
fn time_after(bytes: &[u8]) -> Option<Moment> {
    let value = bytes.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
    match value.strip_prefix(b"\"") {
        Some(text) => Moment::parse(str::from_utf8(&text[..memchr::memchr(b'"', text)?]).ok()?),
        None => {
            let number = &value[..memchr::memchr2(b',', b'}', value)?];
            Moment::from_epoch_ms(str::from_utf8(number.trim_ascii()).ok()?.parse().ok()?)
        }
    }
}
