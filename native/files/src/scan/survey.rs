//! Looks at the start of every file, to choose which of them are read and in what order.

use std::fs;
use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::age::AgeCheck;
use super::input::{InputFile, Probed};
use super::paths::{expand, name_of};
use super::{Problems, Scan, parallel};
use crate::formats::Format;

/// A probe is too quick to be worth a job of its own.
const PROBES_IN_A_JOB: usize = 128;
/// Here `pi-subagents` keeps a second copy of each child's session, in a shape of its own.
const DEBUG_COPIES_FOLDER: &str = "subagent-artifacts";

/// The files of a scan.
#[derive(Default)]
pub struct Survey {
    /// All that were found.
    pub paths: Vec<PathBuf>,
    /// Those to read, in order.
    pub inputs: Vec<InputFile>,
    /// The logs that ended before the scan's `since`.
    pub too_old: Vec<PathBuf>,
}

impl Survey {
    pub fn of(scan: &Scan, problems: &mut Problems) -> Self {
        let mut paths = expand(&scan.paths, problems);
        let is_named = |path: &Path| scan.paths.iter().any(|named| named == path);
        leave_out_own_output(&mut paths, is_named);

        let mut survey = Self::default();
        let probe_all = |paths: &'_ [PathBuf]| {
            let mut age = scan.since.map(AgeCheck::new);
            let probe =
                |path: &PathBuf| (path.clone(), InputFile::probe(path, scan.project.as_ref(), age.as_mut()));
            paths.iter().map(probe).collect::<Vec<_>>()
        };
        parallel::map_in_order(paths.chunks(PROBES_IN_A_JOB), probe_all, |probes| {
            for (path, probed) in probes {
                match probed {
                    Ok(Probed::InputFile(input)) => survey.inputs.push(input),
                    Ok(Probed::TooOld) => survey.too_old.push(path),
                    Ok(Probed::OtherProject) => {}
                    Ok(Probed::Unreadable(_)) if is_debug_copy(&path) && !is_named(&path) => {}
                    Ok(Probed::Unreadable(why)) => problems.add(&name_of(&path), why),
                    Err(error) => problems.add(&name_of(&path), error),
                }
            }
            Continue(())
        });

        // A log comes before the trace files, because it tells more of a task than a trace that was made of
        // it. Piped traces can't be looked through ahead of time for live ones, so they come first of all.
        survey.inputs.sort_by_key(|input| match input.format {
            Format::Traces if input.is_pipe() => (0, None),
            Format::Log(_) => (1, input.first_message_at),
            Format::Traces => (2, None),
        });
        Self { paths, ..survey }
    }

    /// Whether a log that was too old to be read has a message, and is of the scan's project.
    pub fn has_old_tasks(&self, scan: &Scan) -> bool {
        self.too_old.iter().any(|path| {
            let probed = InputFile::probe(path, scan.project.as_ref(), None);
            matches!(probed, Ok(Probed::InputFile(InputFile { first_message_at: Some(_), .. })))
        })
    }
}

fn is_debug_copy(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with(DEBUG_COPIES_FOLDER))
}

/// A folder can hold the file that standard output goes to, as in `traces DIR >> DIR/all.jsonl`.
fn leave_out_own_output(paths: &mut Vec<PathBuf>, is_named: impl Fn(&Path) -> bool) {
    let Ok(output) = Handle::stdout() else { return };
    let Some(length) = output.as_file().metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len())
    else {
        return;
    };
    paths.retain(|path| {
        let may_be_it = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == length);
        !(may_be_it && !is_named(path) && Handle::from_path(path).is_ok_and(|file| file == output))
    });
}
