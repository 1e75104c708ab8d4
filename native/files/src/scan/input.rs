//! Tells from its content what a file is, and opens it.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow::{self, Continue};
use std::path::{Path, PathBuf};

use tooltime_core::model::time::Moment;

use super::age::AgeCheck;
use super::compressed::Compression;
use super::damage::Damage;
use super::paths::{STANDARD_INPUT, name_of};
use super::unreadable::Unreadable;
use super::{MAX_LINE_BYTES, ProjectFilter};
use crate::formats::{Format, LogFormat, LogReader, MixedLogs, ReplayOptions, Replayed};
use crate::lines::{Chunk, Chunks};

const BLOCK_BYTES: usize = 256 << 10;
const PROBE_BLOCK_BYTES: usize = 8 << 10;
/// A file that hasn't shown its format within this many lines has none that we know.
const PROBE_LINES: usize = 1_000;

/// A file whose format is known.
pub struct InputFile {
    pub path: PathBuf,
    pub format: Format,
    pub first_message_at: Option<Moment>,
    content: Content,
}

enum Content {
    /// What is added to the file later is left unread, since it may be this scan's own output.
    File { length: u64 },
    /// A pipe can be read only once, so it stays open with what the probe took from it.
    Pipe(Vec<Chunk>, Chunks),
}

/// What the start of a file has shown.
pub enum Probed {
    InputFile(InputFile),
    TooOld,
    OtherProject,
    Unreadable(Unreadable),
}

impl InputFile {
    /// With a `project`, a session that began outside it is passed over, and with an `age` so is an old one.
    pub fn probe(
        path: &Path,
        project: Option<&ProjectFilter>,
        age: Option<&mut AgeCheck>,
    ) -> io::Result<Probed> {
        if path == Path::new(STANDARD_INPUT) {
            return Self::probe_start(
                path,
                Chunks::new(io::stdin(), BLOCK_BYTES, MAX_LINE_BYTES),
                None,
                project,
            );
        }
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::probe_start(path, chunks_of(path, file, BLOCK_BYTES), None, project);
        }
        if let Some(age) = age.filter(|_| Compression::of(path).is_none()) {
            if age.is_old(&mut file, &metadata)? {
                return Ok(Probed::TooOld);
            }
            file.rewind()?;
        }
        let chunks = chunks_of(path, file, PROBE_BLOCK_BYTES);
        Self::probe_start(path, chunks, Some(metadata.len()), project)
    }

    /// A pipe has no `length`.
    fn probe_start(
        path: &Path,
        mut chunks: Chunks,
        length: Option<u64>,
        project: Option<&ProjectFilter>,
    ) -> io::Result<Probed> {
        let is_pipe = length.is_none();
        let (mut taken, mut line_count) = (Vec::new(), 0);
        let (mut format, mut first_message_at) = (None, None);
        let mut is_in_project = project.is_none();
        while line_count < PROBE_LINES
            && first_message_at.is_none()
            && !matches!(format, Some(Format::Traces))
            && let Some(chunk) = chunks.next().transpose()?
        {
            if line_count == 0
                && let Some(unreadable) = Unreadable::shown_by(chunk.bytes())
            {
                return Ok(Probed::Unreadable(unreadable));
            }
            for (_, line) in chunk.lines() {
                line_count += 1;
                let Some(line) = line else { continue };
                format = format.or_else(|| Format::shown_by(&line));
                let start = match format {
                    Some(Format::Log(log)) => (log.start_in)(&line),
                    Some(Format::Traces) => break,
                    None => continue,
                };
                if let (Some(project), Some(cwd)) = (project, start.cwd) {
                    is_in_project = project.holds(Path::new(&cwd));
                    if !is_in_project {
                        return Ok(Probed::OtherProject);
                    }
                }
                first_message_at = start.message_at;
                if first_message_at.is_some() {
                    break;
                }
            }
            taken.extend(is_pipe.then_some(chunk));
        }
        Ok(match format {
            _ if line_count == 0 => Probed::Unreadable(Unreadable::Empty),
            _ if !is_in_project => Probed::OtherProject,
            None => Probed::Unreadable(Unreadable::UnknownFormat),
            Some(format) => Probed::InputFile(Self {
                path: path.to_owned(),
                format,
                // A pipe may hold many sessions in any order.
                first_message_at: first_message_at.filter(|_| !is_pipe),
                content: length.map_or(Content::Pipe(taken, chunks), |length| Content::File { length }),
            }),
        })
    }

    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    /// The same file, to be read once more. A pipe has no second reading.
    pub fn again(&self) -> Option<Self> {
        let Content::File { length } = self.content else { return None };
        Some(Self { path: self.path.clone(), content: Content::File { length }, ..*self })
    }

    pub fn is_pipe(&self) -> bool {
        matches!(self.content, Content::Pipe(..))
    }

    /// Gives the tasks, but for those of a very long log that have gone to `take_surplus` on the way.
    pub fn replay(
        self,
        format: &'static LogFormat,
        options: &ReplayOptions,
        mut take_surplus: impl FnMut(Vec<Replayed>) -> ControlFlow<()>,
    ) -> (Vec<Replayed>, Damage) {
        let (mut reader, mut damage) = (Box::new(MixedLogs::new(format, options)), Damage::default());
        let _ = self.into_chunks().try_for_each(|chunk| {
            damage.read_log(chunk, &mut *reader);
            Some(reader.take_surplus())
                .filter(|tasks| !tasks.is_empty())
                .map_or(Continue(()), &mut take_surplus)
        });
        damage.omission = reader.omission();
        (reader.finish(), damage)
    }

    pub fn into_chunks(self) -> Box<dyn Iterator<Item = io::Result<Chunk>> + Send> {
        match self.content {
            Content::Pipe(taken, rest) => Box::new(taken.into_iter().map(Ok).chain(rest)),
            Content::File { length } => match File::open(&self.path) {
                Ok(file) => {
                    // Most logs are far smaller than a block, which would be cleared for nothing.
                    let block_bytes = length.clamp(1, BLOCK_BYTES as u64) as usize;
                    let block_bytes = Compression::of(&self.path).map_or(block_bytes, |_| BLOCK_BYTES);
                    Box::new(chunks_of(&self.path, file.take(length), block_bytes))
                }
                Err(error) => Box::new(std::iter::once(Err(error))),
            },
        }
    }
}

fn chunks_of(path: &Path, file: impl Read + Send + 'static, block_bytes: usize) -> Chunks {
    match Compression::of(path) {
        Some(compression) => Chunks::new(compression.unpack(file), block_bytes, MAX_LINE_BYTES),
        None => Chunks::new(file, block_bytes, MAX_LINE_BYTES),
    }
}

/// Hands each line of one log to a reader. A file that can't be read has none.
pub fn read_log(path: &Path, reader: &mut dyn LogReader) {
    let chunks = File::open(path).into_iter().flat_map(|file| Chunks::new(file, BLOCK_BYTES, MAX_LINE_BYTES));
    chunks.for_each(|chunk| Damage::default().read_log(chunk, reader));
}
