//! Which of the store's folders is a project's. Its name, the key, is a hash of the project's path.
//!
//! Windows ignores case in a path, and programs spell one differently: an editor's terminal starts in `c:\…`
//! where Explorer's starts in `C:\…`. One spelling is therefore chosen for the key. Release 1.0.0 hashed the
//! path as it came, so traces that are found under another spelling's key are moved to the chosen one.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::private_fs;

/// Gives the project's folder under the store's root. The folder may not exist yet.
pub fn project_dir(root: &Path, project: &Path) -> PathBuf {
    let given = project.to_string_lossy();
    let dir_of = |path: &str| root.join(const_hex::encode(&Sha256::digest(path.as_bytes())[..10]));
    let Some([upper_drive, lower_drive]) = with_each_drive_case(&given) else {
        return dir_of(&given);
    };
    let [chosen, chosen_lower_drive] = (spelling_on_disk(&given).as_deref().and_then(with_each_drive_case))
        .unwrap_or([upper_drive.clone(), lower_drive.clone()]);

    let dir = dir_of(&chosen);
    for other in [upper_drive, lower_drive, chosen_lower_drive].iter().filter(|&other| *other != chosen) {
        let old_dir = dir_of(other);
        let exists = |dir: &Path| private_fs::check_dir(dir).unwrap_or(false);
        if exists(root) && exists(&old_dir) && move_files(&old_dir, &dir).is_err() && !exists(&dir) {
            // A store that cannot be changed is read where it is.
            return old_dir;
        }
    }
    dir
}

/// The path with a capital drive letter, and with a small one; `None` if it starts with no drive.
fn with_each_drive_case(path: &str) -> Option<[String; 2]> {
    let (drive, rest) = path.split_at_checked(1).filter(|(_, rest)| rest.starts_with(":\\"))?;
    Some([drive.to_ascii_uppercase() + rest, drive.to_ascii_lowercase() + rest])
}

/// The path in its folders' own case. A link or a mapped drive leads to another path, which is not used.
fn spelling_on_disk(path: &str) -> Option<String> {
    let real = fs::canonicalize(path).ok()?;
    let real = real.to_str()?.strip_prefix(r"\\?\")?;
    (real.to_lowercase() == path.to_lowercase()).then(|| real.to_owned())
}

/// Moves every file that it can, each in one step, and removes the folder if that empties it.
fn move_files(from: &Path, to: &Path) -> std::io::Result<()> {
    private_fs::ensure_dir(to)?;
    for entry in fs::read_dir(from)?.flatten() {
        let name = entry.file_name();
        let mut moved = to.join(&name);
        // An older Pi that is still running writes its file anew, under the name that was moved before.
        if moved.symlink_metadata().is_ok() {
            moved = to.join(format!("{}-{}", uuid::Uuid::new_v4(), name.display()));
        }
        // A file that cannot be moved now is tried again when the store is next opened.
        let _ = fs::rename(entry.path(), moved);
    }
    fs::remove_dir(from)
}

#[cfg(test)]
mod tests {
    use super::*;

    // These are the keys that release 1.0.0 gave to `C:\no\such\app` and `c:\no\such\app`.
    const UPPER_KEY: &str = "f291339178cf1e1bab77";
    const LOWER_KEY: &str = "da596537e63f212a8ed4";

    fn store(root: &Path, key: &str, name: &str, text: &str) {
        fs::create_dir_all(root.join(key)).unwrap();
        fs::write(root.join(key).join(name), text).unwrap();
    }

    fn texts_in(dir: &Path) -> Vec<String> {
        let files = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
        let files = files.filter(|file| crate::lines::is_jsonl(file));
        let mut texts: Vec<_> = files.map(|file| fs::read_to_string(file).unwrap()).collect();
        texts.sort();
        texts
    }

    #[test]
    fn a_path_without_a_drive_keeps_its_key_and_its_case() {
        let root = Path::new("store");
        assert_eq!(project_dir(root, Path::new("/work/App")), root.join("fc001cdb6ae644d948a3"));
        assert_ne!(project_dir(root, Path::new("/work/app")), root.join("fc001cdb6ae644d948a3"));
    }

    #[test]
    fn either_drive_letter_gives_one_key_and_makes_no_folder() {
        let root = tempfile::tempdir().unwrap();
        for path in [r"C:\no\such\app", r"c:\no\such\app"] {
            assert_eq!(project_dir(root.path(), Path::new(path)), root.path().join(UPPER_KEY));
        }
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
    }

    #[test]
    fn traces_under_both_old_keys_come_together_and_none_is_overwritten() {
        for path in [r"C:\no\such\app", r"c:\no\such\app"] {
            let root = tempfile::tempdir().unwrap();
            store(root.path(), UPPER_KEY, "a.jsonl", "1");
            store(root.path(), LOWER_KEY, "a.jsonl", "2");
            store(root.path(), LOWER_KEY, "b.jsonl", "3");
            assert_eq!(texts_in(&project_dir(root.path(), Path::new(path))), ["1", "2", "3"]);
            assert!(!root.path().join(LOWER_KEY).exists());
        }
    }

    #[test]
    fn traces_that_cannot_be_moved_are_read_where_they_are() {
        let root = tempfile::tempdir().unwrap();
        store(root.path(), LOWER_KEY, "a.jsonl", "1");
        fs::write(root.path().join(UPPER_KEY), "in the way").unwrap();
        assert_eq!(texts_in(&project_dir(root.path(), Path::new(r"c:\no\such\app"))), ["1"]);
    }

    #[cfg(unix)]
    #[test]
    fn nothing_is_moved_out_of_a_link() {
        let (root, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        store(outside.path(), ".", "a.jsonl", "1");
        std::os::unix::fs::symlink(outside.path(), root.path().join(LOWER_KEY)).unwrap();
        project_dir(root.path(), Path::new(r"c:\no\such\app"));
        assert_eq!(texts_in(outside.path()), ["1"]);
    }
}
