//! Syncing and renaming, on disks and systems where the plain calls fail for no lasting reason.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

pub fn sync_all(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| sync_weakly(file, error))
}

pub fn sync_data(file: &File) -> io::Result<()> {
    file.sync_data().or_else(|error| sync_weakly(file, error))
}

/// On macOS a sync flushes the drive's own cache, which network shares refuse. Some file systems have no sync at all.
#[cfg(unix)]
pub(super) fn sync_weakly(file: &File, error: io::Error) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    let is_unsupported = |error: &io::Error| {
        [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL].map(Some).contains(&error.raw_os_error())
    };
    if !is_unsupported(&error) {
        return Err(error);
    }
    // SAFETY: the descriptor is open.
    let failure = (unsafe { libc::fsync(file.as_raw_fd()) } != 0).then(io::Error::last_os_error);
    failure.filter(|error| !is_unsupported(error)).map_or(Ok(()), Err)
}

/// Some of Windows' network and virtual drives have no sync.
#[cfg(not(unix))]
fn sync_weakly(_: &File, error: io::Error) -> io::Result<()> {
    const INVALID_FUNCTION: i32 = 1;
    const NOT_SUPPORTED: i32 = 50;
    if matches!(error.raw_os_error(), Some(INVALID_FUNCTION | NOT_SUPPORTED)) { Ok(()) } else { Err(error) }
}

/// On Windows a virus scanner, or anybody's read, stands in the way of a rename for a moment.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    for pause in (0..10).map(|attempt| Duration::from_millis(1 << attempt)) {
        match std::fs::rename(from, to) {
            Err(error) if cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION)) => {
                std::thread::sleep(pause)
            }
            outcome => return outcome,
        }
    }
    std::fs::rename(from, to)
}
