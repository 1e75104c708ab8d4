//! Finds the files that some paths stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Problems;
use super::unreadable::PACKINGS;

pub const STANDARD_INPUT: &str = "-";

pub fn name_of(path: &Path) -> String {
    if path == Path::new(STANDARD_INPUT) { "standard input".to_owned() } else { path.display().to_string() }
}

/// The name of a log without its `.jsonl` and what may follow that: the ending of a compressed file, or the
/// `.reset.TIME` or `.deleted.TIME` that OpenClaw adds. A file with any other name has none.
pub fn log_stem(file_name: &str) -> Option<&str> {
    let lower_case = file_name.to_ascii_lowercase();
    let (stem, rest) = lower_case.rsplit_once(".jsonl")?;
    let is_log = rest.is_empty()
        || [".reset.", ".deleted."].iter().any(|renamed| rest.starts_with(renamed))
        || PACKINGS.iter().any(|packing| packing.ending == rest);
    is_log.then(|| &file_name[..stem.len()])
}

/// Each path that is no folder, and the logs and trace files under each that is; none of them twice.
pub fn expand(paths: &[PathBuf], problems: &mut Problems) -> Vec<PathBuf> {
    let resolve = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        if !path.is_dir() {
            files.extend(seen.insert(resolve(path).into_os_string()).then(|| path.clone()));
            continue;
        }
        // Resolving each file's path would cost as much as reading it, so only folders and links are resolved.
        let (mut found, mut real_folders) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(path).follow_links(true) {
            let note = |error: walkdir::Error| {
                let why =
                    error.io_error().map_or("is a link to a folder above it".to_owned(), ToString::to_string);
                problems.add(&name_of(error.path().unwrap_or(path)), why);
            };
            let Ok(entry) = entry.map_err(note) else { continue };
            real_folders.truncate(entry.depth());
            if entry.file_type().is_dir() {
                real_folders.push(resolve(entry.path()));
            } else if entry.file_type().is_file() && log_stem(&entry.file_name().to_string_lossy()).is_some()
            {
                let real = match real_folders.last() {
                    Some(folder) if !entry.path_is_symlink() => folder.join(entry.file_name()),
                    _ => resolve(entry.path()),
                };
                found.push((entry.into_path().into_os_string(), real.into_os_string()));
            }
        }
        found.sort_unstable();
        files.extend(found.into_iter().filter_map(|(file, real)| seen.insert(real).then(|| file.into())));
    }
    files
}
