//! Notices input that was piped in and that nobody asked us to read.

/// Whether standard input holds something, or is a pipe that may yet. It reads nothing and never waits: a
/// script's input is often not meant for us.
#[cfg(unix)]
pub fn has_piped_input() -> bool {
    use std::io::{IsTerminal, stdin};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::fs::{FileType, fstat};

    let input = stdin();
    let is_open_pipe = || {
        let mut polled = [PollFd::new(&input, PollFlags::IN)];
        fstat(&input).is_ok_and(|status| FileType::from_raw_mode(status.st_mode) == FileType::Fifo)
            && poll(&mut polled, Some(&Timespec::default())) == Ok(0)
    };
    !input.is_terminal()
        && (is_open_pipe() || rustix::io::ioctl_fionread(&input).is_ok_and(|bytes| bytes > 0))
}

/// Whether standard input is a file that holds something, or a pipe that does.
#[cfg(not(unix))]
pub fn has_piped_input() -> bool {
    let input = same_file::Handle::stdin();
    input.and_then(|input| input.as_file().metadata()).is_ok_and(|file| file.len() > 0)
}
