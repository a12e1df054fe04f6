//! Syncs the files and folders of one change together, so that a disk is waited for once and not once for each.

use std::fs::File;
use std::io;
use std::path::Path;

use super::durable::sync_all;

/// From this many files on, one sync of their whole disk is quicker than one of each, however busy it is.
const MANY_FILES: usize = 32;

pub struct Syncs {
    is_batch: bool,
    /// An open file on each disk that has not been synced since it was written to.
    disks: Vec<(u64, File)>,
}

impl Syncs {
    pub fn for_files(count: usize) -> Self {
        Self { is_batch: cfg!(unix) && (count >= MANY_FILES || system::is_quiet()), disks: vec![] }
    }

    /// One that syncs each file as it is added.
    pub fn at_once() -> Self {
        Self { is_batch: false, disks: vec![] }
    }

    pub fn is_batch(&self) -> bool {
        self.is_batch
    }

    /// The file is durable after the next `flush`, at the latest.
    pub fn add(&mut self, file: File) -> io::Result<()> {
        match self.is_batch.then(|| system::hand_to_disk(&file)).transpose()?.flatten() {
            Some(disk) if self.disks.iter().all(|(known, _)| *known != disk) => self.disks.push((disk, file)),
            Some(_) => {}
            None => sync_all(&file)?,
        }
        Ok(())
    }

    /// Not every system or file system can sync a folder, and the change is made either way.
    pub fn add_folder(&mut self, folder: &Path) {
        let _ = File::open(folder).and_then(|folder| self.add(folder));
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.disks.drain(..).try_for_each(|(_, file)| system::sync_disk(&file))
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;

    use crate::fs::durable::sync_weakly;

    /// `syncfs` also waits for what other programs have written. Up to this much, that costs less than it saves.
    const MAX_UNWRITTEN_KILOBYTES: u64 = 32 << 10;
    /// ext4, XFS, Btrfs, F2FS and overlayfs. On FUSE and some shares, `syncfs` does nothing.
    const LOCAL_FILE_SYSTEMS: [u32; 5] = [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010, 0x794c_7630];

    pub fn is_quiet() -> bool {
        let memory = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
        let kilobytes = |name: &str| {
            memory.lines().find_map(|row| row.strip_prefix(name)?.trim_end_matches("kB").trim().parse::<u64>().ok())
        };
        kilobytes("Dirty:")
            .zip(kilobytes("Writeback:"))
            .is_some_and(|(dirty, writing)| dirty + writing <= MAX_UNWRITTEN_KILOBYTES)
    }

    /// The disk's number, if a sync of that will cover the file.
    pub fn hand_to_disk(file: &File) -> io::Result<Option<u64>> {
        // SAFETY: zeroes are a valid structure, and the descriptor is open.
        let is_local = unsafe {
            let mut facts: libc::statfs = std::mem::zeroed();
            libc::fstatfs(file.as_raw_fd(), &raw mut facts) == 0 && LOCAL_FILE_SYSTEMS.contains(&(facts.f_type as u32))
        };
        Ok(Some(file.metadata()?.dev()).filter(|_| is_local))
    }

    pub fn sync_disk(file: &File) -> io::Result<()> {
        // SAFETY: the descriptor is open.
        if unsafe { libc::syncfs(file.as_raw_fd()) } == 0 {
            Ok(())
        } else {
            sync_weakly(file, io::Error::last_os_error())
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::fs::File;
    use std::io;

    pub fn is_quiet() -> bool {
        true
    }

    /// On macOS a plain `fsync` is quick, and leaves the bytes in the drive's own cache.
    #[cfg(unix)]
    pub fn hand_to_disk(file: &File) -> io::Result<Option<u64>> {
        crate::fs::durable::sync_weakly(file, io::Error::from_raw_os_error(libc::ENOTSUP))?;
        Ok(Some(std::os::unix::fs::MetadataExt::dev(&file.metadata()?)))
    }

    /// Windows lets only an administrator sync a whole disk.
    #[cfg(not(unix))]
    pub fn hand_to_disk(_: &File) -> io::Result<Option<u64>> {
        Ok(None)
    }

    /// A full sync of any file empties its drive's cache.
    pub fn sync_disk(file: &File) -> io::Result<()> {
        crate::fs::durable::sync_all(file)
    }
}
