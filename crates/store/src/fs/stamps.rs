//! What tells that a file has changed without reading it, and the listing of a folder that gives it for each entry.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangeStamp {
    /// 0 on Windows.
    pub inode: u64,
    pub length: u64,
    /// The time that no ordinary program can set, in nanoseconds since 1970.
    pub changed: u64,
    pub has_other_names: bool,
}

impl ChangeStamp {
    /// When the entry last changed in any way, by the disk's own clock. Only Unix has that.
    pub fn change_time(&self) -> Option<SystemTime> {
        cfg!(unix).then(|| SystemTime::UNIX_EPOCH + std::time::Duration::from_nanos(self.changed))
    }

    /// Windows' change time is not in a file's metadata.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        system::stamp_in(metadata)
    }

    pub fn of_open(file: &File, metadata: &Metadata) -> Option<Self> {
        system::stamp_of(file, metadata)
    }

    /// Links are followed.
    pub fn at(path: &Path) -> Option<Self> {
        if cfg!(unix) {
            return Self::of(&path.metadata().ok()?);
        }
        let file = File::open(path).ok()?;
        Self::of_open(&file, &file.metadata().ok()?)
    }

    /// A write within the same tick of the file system's clock would leave the stamp as it is.
    pub fn was_settled_at(self, time: SystemTime) -> bool {
        // exFAT counts in hundredths of a second, and some count in two seconds.
        let tick = Duration::from_millis(if self.changed.is_multiple_of(1_000_000_000) { 2500 } else { 100 });
        SystemTime::UNIX_EPOCH + Duration::from_nanos(self.changed) + tick < time
    }

    pub fn is_settled(self) -> bool {
        self.was_settled_at(SystemTime::now())
    }
}

/// A file that was written more lately could be written again within one tick of its clock.
const SETTLING_TIME: Duration = Duration::from_millis(2500);

/// A file's stamp, or where the system has none its length and time.
#[derive(Clone, Copy, PartialEq)]
pub struct FileVersion {
    pub length: u64,
    modified: Option<SystemTime>,
    stamp: Option<ChangeStamp>,
}

impl FileVersion {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|it| Self {
            length: it.len(),
            modified: it.modified().ok(),
            stamp: ChangeStamp::of(&it),
        })
    }

    pub fn is_settled(self) -> bool {
        self.stamp.map_or_else(
            || self.modified.and_then(|it| it.elapsed().ok()).is_some_and(|age| age > SETTLING_TIME),
            ChangeStamp::is_settled,
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryType {
    File,
    Folder,
    /// A link, pipe, socket or device, or the placeholder of a file in the cloud, which opening would download.
    Other,
}

pub struct FolderEntry {
    pub name: OsString,
    pub kind: EntryType,
    details: system::Details,
}

impl FolderEntry {
    pub fn stamp(&self) -> Option<ChangeStamp> {
        system::stamp_from(&self.details)
    }

    /// Links are not followed. `folder` is the one that was listed.
    pub fn metadata(&self, folder: &Path) -> io::Result<Metadata> {
        system::metadata_from(&self.details).unwrap_or_else(|| folder.join(&self.name).symlink_metadata())
    }
}

pub fn entries(folder: &Path) -> io::Result<Vec<FolderEntry>> {
    system::entries(folder)
}

/// Whether a folder and these entries of it all still have their stamps. On Unix that spares listing the folder.
pub fn are_current<'a>(
    folder: &Path,
    own: ChangeStamp,
    entries: impl Iterator<Item = (&'a OsStr, Option<ChangeStamp>)>,
) -> bool {
    system::are_current(folder, own, entries).unwrap_or(false)
}

/// Of the names and types, in any order.
pub fn digest(entries: &[FolderEntry]) -> u64 {
    entries
        .iter()
        .map(|entry| xxh3_64_with_seed(entry.name.as_encoded_bytes(), entry.kind as u64))
        .fold(1, u64::wrapping_add)
}

#[cfg(unix)]
mod system {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    pub type Details = std::fs::DirEntry;

    pub fn stamp_in(metadata: &Metadata) -> Option<ChangeStamp> {
        let changed = u64::try_from(metadata.ctime()).ok()?.checked_mul(1_000_000_000)? + metadata.ctime_nsec() as u64;
        Some(ChangeStamp {
            inode: metadata.ino(),
            length: metadata.len(),
            changed,
            has_other_names: metadata.nlink() > 1,
        })
    }

    pub fn stamp_of(_: &File, metadata: &Metadata) -> Option<ChangeStamp> {
        stamp_in(metadata)
    }

    /// This looks the name up in its open folder, which is far quicker than by its whole path.
    pub fn stamp_from(details: &Details) -> Option<ChangeStamp> {
        stamp_in(&details.metadata().ok()?)
    }

    pub fn metadata_from(details: &Details) -> Option<io::Result<Metadata>> {
        Some(details.metadata())
    }

    pub fn are_current<'a>(
        folder: &Path,
        own: ChangeStamp,
        mut entries: impl Iterator<Item = (&'a OsStr, Option<ChangeStamp>)>,
    ) -> Option<bool> {
        let (folder, metadata) = crate::fs::read::open_now(folder).ok()?;
        let mut terminated = Vec::<u8>::new();
        let is_current = |(name, stamp): (&OsStr, Option<ChangeStamp>)| {
            terminated.clear();
            terminated.extend(name.as_encoded_bytes().iter().chain(&[0]));
            // SAFETY: zeroes are a valid `stat`, the descriptor is open, and the name is NUL-terminated.
            let (is_filled, facts) = unsafe {
                let mut facts: libc::stat = std::mem::zeroed();
                (
                    libc::fstatat(
                        folder.as_raw_fd(),
                        terminated.as_ptr().cast(),
                        &raw mut facts,
                        libc::AT_SYMLINK_NOFOLLOW,
                    ) == 0,
                    facts,
                )
            };
            let changed = (facts.st_ctime as u64).wrapping_mul(1_000_000_000).wrapping_add(facts.st_ctime_nsec as u64);
            is_filled
                && stamp.is_some_and(|it| {
                    (it.inode, it.length, it.changed) == (facts.st_ino, facts.st_size as u64, changed)
                })
        };
        Some(stamp_in(&metadata)? == own && entries.all(is_current))
    }

    #[cfg(target_os = "macos")]
    fn is_placeholder(details: &Details) -> bool {
        const SF_DATALESS: u32 = 0x4000_0000;
        details.metadata().is_ok_and(|it| std::os::macos::fs::MetadataExt::st_flags(&it) & SF_DATALESS != 0)
    }

    #[cfg(not(target_os = "macos"))]
    fn is_placeholder(_: &Details) -> bool {
        false
    }

    pub fn entries(folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let entry = |details: Details| {
            let kind = match details.file_type().ok()? {
                kind if kind.is_file() && is_placeholder(&details) => EntryType::Other,
                kind if kind.is_file() => EntryType::File,
                kind if kind.is_dir() => EntryType::Folder,
                _ => EntryType::Other,
            };
            Some(FolderEntry { name: details.file_name(), kind, details })
        };
        Ok(folder.read_dir()?.flatten().filter_map(entry).collect())
    }
}

#[cfg(windows)]
mod system {
    use std::mem::offset_of;
    use std::os::windows::ffi::OsStringExt;
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{ERROR_FILE_NOT_FOUND, ERROR_NO_MORE_FILES};
    use windows_sys::Win32::Storage::FileSystem::{
        FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS,
        FILE_ATTRIBUTE_RECALL_ON_OPEN, FILE_ATTRIBUTE_REPARSE_POINT, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS,
        FILE_FULL_DIR_INFO, FileBasicInfo, FileFullDirectoryInfo, GetFileInformationByHandleEx,
    };

    use super::*;

    /// Windows counts in tenths of a microsecond from 1601.
    const TICKS_BEFORE_1970: i64 = 116_444_736_000_000_000;
    /// Set in the tags of links and junctions, and not in those of OneDrive's files.
    const NAME_SURROGATE: u32 = 0x2000_0000;
    const PLACEHOLDER: u32 =
        FILE_ATTRIBUTE_OFFLINE | FILE_ATTRIBUTE_RECALL_ON_OPEN | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS;

    pub type Details = Option<ChangeStamp>;

    /// FAT keeps no change time, and gives 0.
    fn stamp(change_time: i64, length: u64) -> Option<ChangeStamp> {
        let changed = u64::try_from(change_time.checked_sub(TICKS_BEFORE_1970)?).ok()?.checked_mul(100)?;
        Some(ChangeStamp { inode: 0, length, changed, has_other_names: false })
    }

    pub fn stamp_in(_: &Metadata) -> Option<ChangeStamp> {
        None
    }

    pub fn stamp_of(file: &File, metadata: &Metadata) -> Option<ChangeStamp> {
        // SAFETY: zeroes are a valid structure, the handle is open, and the structure is as large as stated.
        let (is_filled, facts) = unsafe {
            let mut facts: FILE_BASIC_INFO = std::mem::zeroed();
            let size = size_of_val(&facts) as u32;
            (
                GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut facts).cast(), size) != 0,
                facts,
            )
        };
        stamp(facts.ChangeTime, metadata.len()).filter(|_| is_filled)
    }

    pub fn stamp_from(details: &Details) -> Option<ChangeStamp> {
        *details
    }

    /// A listing gives every stamp at once, and is the quicker way here.
    pub fn are_current<'a>(
        _: &Path,
        _: ChangeStamp,
        _: impl Iterator<Item = (&'a OsStr, Option<ChangeStamp>)>,
    ) -> Option<bool> {
        None
    }

    pub fn metadata_from(_: &Details) -> Option<io::Result<Metadata>> {
        None
    }

    /// The standard library's listing has no change times.
    pub fn entries(folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let folder = File::options().read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder)?;
        // The records must be aligned to eight bytes.
        let (mut buffer, mut entries) = (vec![0_u64; 8 << 10], vec![]);
        loop {
            let (start, size) = (buffer.as_mut_ptr().cast::<u8>(), size_of_val(&buffer[..]));
            // SAFETY: the handle is open, and the buffer is as large as stated.
            if unsafe {
                GetFileInformationByHandleEx(folder.as_raw_handle(), FileFullDirectoryInfo, start.cast(), size as u32)
            } == 0
            {
                let error = io::Error::last_os_error();
                let is_end = matches!(
                    error.raw_os_error().map(|code| code as u32),
                    Some(ERROR_NO_MORE_FILES | ERROR_FILE_NOT_FOUND)
                );
                return if is_end { Ok(entries) } else { Err(error) };
            }
            // SAFETY: it is the buffer, which nothing writes to while this is read.
            read_records(unsafe { std::slice::from_raw_parts(start, size) }, &mut entries)
                .ok_or(io::ErrorKind::InvalidData)?;
        }
    }

    fn read_records(mut bytes: &[u8], entries: &mut Vec<FolderEntry>) -> Option<()> {
        type Record = FILE_FULL_DIR_INFO;
        loop {
            let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
            let long = |at: usize| Some(i64::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
            let name =
                bytes.get(offset_of!(Record, FileName)..)?.get(..word(offset_of!(Record, FileNameLength))? as usize)?;
            let name = OsString::from_wide(
                &name.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit)).collect::<Vec<_>>(),
            );
            // For a reparse point, EaSize holds its tag.
            let (attributes, tag) = (word(offset_of!(Record, FileAttributes))?, word(offset_of!(Record, EaSize))?);
            let kind = match attributes & FILE_ATTRIBUTE_DIRECTORY {
                _ if attributes & FILE_ATTRIBUTE_REPARSE_POINT != 0 && tag & NAME_SURROGATE != 0 => EntryType::Other,
                0 if attributes & PLACEHOLDER != 0 => EntryType::Other,
                0 => EntryType::File,
                _ => EntryType::Folder,
            };
            let details = stamp(long(offset_of!(Record, ChangeTime))?, long(offset_of!(Record, EndOfFile))? as u64);
            entries.extend((name != "." && name != "..").then_some(FolderEntry { name, kind, details }));
            match word(offset_of!(Record, NextEntryOffset))? {
                0 => return Some(()),
                next => bytes = bytes.get(next as usize..)?,
            }
        }
    }
}
