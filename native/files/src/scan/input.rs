//! Finds the files to read, and tells from its content what each one is.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tooltime_core::model::time::Moment;
use walkdir::WalkDir;

use super::{MAX_LINE_BYTES, ProjectFilter};
use crate::formats::Format;
use crate::lines::{Chunk, Chunks, is_jsonl};

pub const STANDARD_INPUT: &str = "-";
const BLOCK_BYTES: usize = 256 << 10;
const PROBE_BLOCK_BYTES: usize = 8 << 10;
/// A file that hasn't shown its format within this many lines has none that we know.
const PROBE_LINES: usize = 1_000;

/// A file whose format is known.
pub struct InputFile {
    path: PathBuf,
    pub format: Format,
    pub first_message_at: Option<Moment>,
    /// A pipe can be read only once, so it stays open with what the probe took from it.
    opened_pipe: Option<(Vec<Chunk>, Chunks)>,
}

/// What the start of a file has shown.
pub enum Probed {
    InputFile(InputFile),
    Empty,
    OtherProject,
    UnknownFormat,
}

impl InputFile {
    /// With a `project`, a session that began outside it is passed over.
    pub fn probe(path: &Path, project: Option<&ProjectFilter>) -> io::Result<Probed> {
        let is_pipe = path == Path::new(STANDARD_INPUT) || !fs::metadata(path)?.is_file();
        let mut chunks = open(path, if is_pipe { BLOCK_BYTES } else { PROBE_BLOCK_BYTES })?;
        let (mut taken, mut line_count) = (Vec::new(), 0);
        let (mut format, mut first_message_at) = (None, None);
        let mut is_in_project = project.is_none();
        while line_count < PROBE_LINES
            && first_message_at.is_none()
            && !matches!(format, Some(Format::Traces))
            && let Some(chunk) = chunks.next().transpose()?
        {
            for (_, line) in chunk.lines() {
                line_count += 1;
                let Some(line) = line else { continue };
                format = format.or_else(|| Format::shown_by(&line));
                let clue = match format {
                    Some(Format::Log(log)) => (log.clue_in)(&line),
                    Some(Format::Traces) => break,
                    None => continue,
                };
                if let (Some(project), Some(cwd)) = (project, clue.cwd) {
                    is_in_project = project.holds(Path::new(&cwd));
                    if !is_in_project {
                        return Ok(Probed::OtherProject);
                    }
                }
                first_message_at = clue.message_at;
                if first_message_at.is_some() {
                    break;
                }
            }
            taken.extend(is_pipe.then_some(chunk));
        }
        Ok(match format {
            _ if line_count == 0 => Probed::Empty,
            _ if !is_in_project => Probed::OtherProject,
            None => Probed::UnknownFormat,
            Some(format) => Probed::InputFile(Self {
                path: path.to_owned(),
                format,
                // A pipe may hold many sessions in any order.
                first_message_at: first_message_at.filter(|_| !is_pipe),
                opened_pipe: is_pipe.then_some((taken, chunks)),
            }),
        })
    }

    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    pub fn into_chunks(self) -> Box<dyn Iterator<Item = io::Result<Chunk>> + Send> {
        match self.opened_pipe {
            Some((taken, rest)) => Box::new(taken.into_iter().map(Ok).chain(rest)),
            None => match open(&self.path, BLOCK_BYTES) {
                Ok(chunks) => Box::new(chunks),
                Err(error) => Box::new(std::iter::once(Err(error))),
            },
        }
    }
}

fn open(path: &Path, block_bytes: usize) -> io::Result<Chunks> {
    Ok(if path == Path::new(STANDARD_INPUT) {
        Chunks::new(io::stdin(), block_bytes, MAX_LINE_BYTES)
    } else {
        Chunks::new(File::open(path)?, block_bytes, MAX_LINE_BYTES)
    })
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new(STANDARD_INPUT) { "standard input".to_owned() } else { path.display().to_string() }
}

/// Each path that is no folder, and the `.jsonl` files under each that is; none of them twice.
pub fn expand(paths: &[PathBuf], warnings: &mut Vec<String>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let first = files.len();
        for entry in WalkDir::new(path).follow_links(true) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_jsonl(entry.path()) => {
                    files.push(entry.into_path())
                }
                Ok(_) => {}
                Err(error) => warnings.push(error.to_string()),
            }
        }
        files[first..].sort();
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    files
}
