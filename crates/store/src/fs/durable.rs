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
fn sync_weakly(file: &File, error: io::Error) -> io::Result<()> {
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

/// From this many files on, one sync of their whole disk is quicker than one of each.
const MIN_BATCH_FILES: usize = 32;

/// Syncs the files of one change, together where there are many and the system can.
pub struct Syncs {
    is_batch: bool,
    /// An open file on each disk that has not been synced since it was written to.
    disks: Vec<(u64, File)>,
}

impl Syncs {
    pub fn for_files(count: usize) -> Self {
        Self { is_batch: cfg!(unix) && count >= MIN_BATCH_FILES, disks: vec![] }
    }

    pub fn is_batch(&self) -> bool {
        self.is_batch
    }

    /// The file or folder is durable after the next `flush`, at the latest.
    pub fn add(&mut self, file: File) -> io::Result<()> {
        if !self.is_batch {
            return sync_all(&file);
        }
        let disk = hand_to_disk(&file)?;
        if self.disks.iter().all(|(known, _)| *known != disk) {
            self.disks.push((disk, file));
        }
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.disks.drain(..).try_for_each(|(_, file)| sync_disk(&file))
    }
}

/// Returns the disk's number. On macOS a plain `fsync` is quick, and leaves the bytes in the drive's own cache.
#[cfg(unix)]
fn hand_to_disk(file: &File) -> io::Result<u64> {
    if !cfg!(target_os = "linux") {
        sync_weakly(file, io::Error::from_raw_os_error(libc::ENOTSUP))?;
    }
    Ok(std::os::unix::fs::MetadataExt::dev(&file.metadata()?))
}

#[cfg(not(unix))]
fn hand_to_disk(file: &File) -> io::Result<u64> {
    sync_all(file).map(|()| 0)
}

#[cfg(target_os = "linux")]
fn sync_disk(file: &File) -> io::Result<()> {
    // SAFETY: the descriptor is open.
    let is_synced = unsafe { libc::syncfs(std::os::fd::AsRawFd::as_raw_fd(file)) } == 0;
    if is_synced { Ok(()) } else { sync_weakly(file, io::Error::last_os_error()) }
}

/// A full sync of any file empties its drive's cache.
#[cfg(not(target_os = "linux"))]
fn sync_disk(file: &File) -> io::Result<()> {
    sync_all(file)
}
