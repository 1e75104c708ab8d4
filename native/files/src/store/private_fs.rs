//! Files and folders that are the user's alone, and that are what they seem: no links.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

fn refuse(cause: &str) -> io::Error {
    io::Error::other(format!("refused, as it is {cause}"))
}

/// Whether the folder exists; an error if something else has its name.
pub fn check_dir(path: &Path) -> io::Result<bool> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_symlink() => Err(refuse("a symbolic link")),
        Ok(metadata) if !metadata.is_dir() => Err(refuse("not a directory")),
        Ok(_) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

/// Makes the folder if need be, and closes it to others.
pub fn ensure_dir(path: &Path) -> io::Result<()> {
    if !check_dir(path)? {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        builder.mode(0o700);
        builder.recursive(true).create(path)?;
    }
    #[cfg(unix)]
    close_to_others(path, &fs::metadata(path)?)?;
    Ok(())
}

/// Takes rights from others, and gives the owner none: a store that was made read-only stays so.
#[cfg(unix)]
fn close_to_others(path: &Path, metadata: &Metadata) -> io::Result<()> {
    match metadata.mode() & 0o077 {
        0 => Ok(()),
        _ => fs::set_permissions(path, fs::Permissions::from_mode(metadata.mode() & 0o700)),
    }
}

pub fn check_file(metadata: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    if metadata.is_file() && metadata.nlink() > 1 {
        return Err(refuse("a file with more than one hard link"));
    }
    match metadata.file_type() {
        kind if kind.is_symlink() => Err(refuse("a symbolic link")),
        kind if !kind.is_file() => Err(refuse("not a regular file")),
        _ => Ok(()),
    }
}

pub fn open_to_read(path: &Path) -> io::Result<File> {
    open(path, OpenOptions::new().read(true))
}

pub fn open_to_append(path: &Path) -> io::Result<File> {
    let file = open(path, OpenOptions::new().read(true).append(true).create(true))?;
    #[cfg(unix)]
    close_to_others(path, &file.metadata()?)?;
    Ok(file)
}

/// Checks the name, for a clear message; then the open file, in case it was swapped in between.
fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    if let Ok(metadata) = fs::symlink_metadata(path) {
        check_file(&metadata)?;
    }
    #[cfg(unix)]
    options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let file = options.open(path)?;
    check_file(&file.metadata()?)?;
    Ok(file)
}
