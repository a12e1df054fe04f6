//! Permissions, owners and links, which differ by system.

use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
pub use system::*;

use super::attributes::Attributes;

/// The device, and the file's number on it.
pub type Identity = (u64, u64);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Access {
    pub mode: u32,
    pub owner: Option<(u32, u32)>,
    pub modified: Option<SystemTime>,
    /// Not known in a record before version 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attributes: Option<Attributes>,
    /// Of a file that has other names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<Identity>,
}

impl Access {
    pub fn at(path: &Path) -> Option<Self> {
        Some(Self::of(path, &path.symlink_metadata().ok()?))
    }

    pub fn of(path: &Path, metadata: &std::fs::Metadata) -> Self {
        Self { attributes: Some(Attributes::of(path)), identity: shared_identity(path, metadata), ..access(metadata) }
    }

    /// Whether both give the same people the same rights, as far as `other` knows them.
    pub fn grants_as(&self, other: &Self) -> bool {
        self.mode == other.mode
            && (other.owner.is_none() || self.owner == other.owner)
            && (other.attributes.is_none() || self.attributes == other.attributes)
    }

    /// A file's, while it is written in place.
    pub fn writable(&self) -> Self {
        Self { mode: self.mode | 0o200, attributes: None, ..self.clone() }
    }

    /// A folder's, while it is filled or emptied.
    pub fn unlocked(&self) -> Self {
        Self { mode: self.mode | OWNER_RIGHTS, attributes: None, ..self.clone() }
    }
}

/// What the owner needs to fill or empty a folder.
pub const OWNER_RIGHTS: u32 = 0o700;

#[cfg(unix)]
mod system {
    use std::ffi::CString;
    use std::fs::{self, File, Metadata, OpenOptions, Permissions};
    use std::io;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::path::Path;

    use super::{Access, Identity};

    pub fn access(metadata: &Metadata) -> Access {
        Access {
            mode: metadata.mode() & 0o7777,
            owner: Some((metadata.uid(), metadata.gid())),
            modified: metadata.modified().ok(),
            ..Access::default()
        }
    }

    pub fn of_new_file() -> Access {
        // The mask can only be read by setting it. A file that another thread makes in that instant is private.
        // SAFETY: it takes no pointers.
        static MASK: std::sync::LazyLock<libc::mode_t> = std::sync::LazyLock::new(|| unsafe {
            let mask = libc::umask(0o077);
            libc::umask(mask);
            mask
        });
        #[allow(clippy::useless_conversion, reason = "a mode has 16 bits on macOS")]
        Access { mode: 0o666 & !u32::from(*MASK), ..Access::default() }
    }

    pub fn is_writable(path: &Path) -> bool {
        // SAFETY: the string is NUL-terminated and outlives the call.
        CString::new(path.as_os_str().as_bytes())
            .is_ok_and(|path| unsafe { libc::access(path.as_ptr(), libc::W_OK) } == 0)
    }

    /// Whether a new file renamed over this one could not be the same file to everyone else.
    pub fn must_write_in_place(path: &Path, metadata: &Metadata) -> bool {
        // SAFETY: these take no pointers but the buffer, whose length is given.
        let (user, groups) = unsafe {
            let mut groups = vec![libc::getegid(); 256];
            libc::getgroups(255, groups.as_mut_ptr());
            (libc::geteuid(), groups)
        };
        let can_own = user == 0 || user == metadata.uid() && groups.contains(&metadata.gid());
        let folder = path.parent().unwrap_or(path);
        // An ACL there can forbid replacing a file that may be written.
        #[cfg(target_os = "macos")]
        if crate::commit::attributes::acl::read(path).is_some() {
            return true;
        }
        metadata.nlink() > 1 || !can_own || !is_writable(folder) || is_mount_point(path)
    }

    /// A single file mounted into a container.
    fn is_mount_point(path: &Path) -> bool {
        let wanted = path.to_string_lossy().replace('\\', "\\134").replace(' ', "\\040");
        fs::read_to_string("/proc/self/mounts")
            .is_ok_and(|mounts| mounts.lines().any(|row| row.split(' ').nth(1) == Some(&wanted)))
    }

    /// What all the names of a hard-linked file share. `None` for a file with one name.
    pub fn shared_identity(_: &Path, metadata: &Metadata) -> Option<Identity> {
        (metadata.is_file() && metadata.nlink() > 1).then(|| (metadata.dev(), metadata.ino()))
    }

    pub fn same_device(left: &Metadata, right: &Metadata) -> bool {
        left.dev() == right.dev()
    }

    /// With `is_private`, nobody else can read it before its real permissions are set.
    pub fn create_new(path: &Path, is_private: bool) -> io::Result<File> {
        OpenOptions::new().write(true).create_new(true).mode(if is_private { 0o600 } else { 0o666 }).open(path)
    }

    /// What a user may not set, or a file system does not have, is left as it is. Only a failing disk is an error.
    pub fn set_access(file: &File, path: &Path, access: &Access) -> io::Result<()> {
        let succeeds = |outcome: io::Result<()>| match outcome {
            Err(error) if matches!(error.raw_os_error(), Some(libc::EIO | libc::ENOSPC | libc::EDQUOT)) => Err(error),
            outcome => Ok(outcome.is_ok()),
        };
        let keeps_owner = match access.owner {
            Some((user, group)) => succeeds(std::os::unix::fs::fchown(file, Some(user), Some(group)))?,
            None => false,
        };
        // After the owner, whose change clears some, and before the mode, which may forbid writing them.
        access.attributes.iter().for_each(|attributes| attributes.apply(path));
        // Under a new owner, set-user-ID would lend that owner's rights.
        let keeps_all = keeps_owner || file.metadata().is_ok_and(|metadata| metadata.is_dir());
        let mode = if keeps_all { access.mode } else { access.mode & 0o1777 };
        succeeds(file.set_permissions(Permissions::from_mode(mode))).map(drop)
    }

    /// Sets the rights of a file or folder. One that is gone, or is somebody else's, is left.
    pub fn set_access_at(path: &Path, access: &Access) -> io::Result<()> {
        match crate::fs::read::open_now(path) {
            Ok((file, metadata)) if metadata.is_dir() || metadata.is_file() => set_access(&file, path, access),
            // Its mode may forbid even its owner to open it.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                let _ = fs::set_permissions(path, Permissions::from_mode(access.mode & 0o1777));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Unix has one kind of link.
    pub fn is_folder_link(_: &Metadata) -> bool {
        false
    }

    pub fn symlink(target: &Path, path: &Path, _: bool) -> io::Result<()> {
        std::os::unix::fs::symlink(target, path)
    }
}

#[cfg(windows)]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;
    use std::path::Path;

    use windows_sys::Win32::Storage::FileSystem::{BY_HANDLE_FILE_INFORMATION, GetFileInformationByHandle};

    use super::{Access, Identity};

    pub fn access(metadata: &Metadata) -> Access {
        let mode = if metadata.permissions().readonly() { 0o444 } else { 0o666 };
        Access { mode, modified: metadata.modified().ok(), ..Access::default() }
    }

    pub fn of_new_file() -> Access {
        Access { mode: 0o666, ..Access::default() }
    }

    pub fn is_writable(_: &Path) -> bool {
        true
    }

    /// A rename would lose the file's ACL and streams, and fails while any program has it open.
    pub fn must_write_in_place(_: &Path, _: &Metadata) -> bool {
        true
    }

    /// What all the names of a hard-linked file share. `None` for a file with one name.
    pub fn shared_identity(path: &Path, metadata: &Metadata) -> Option<Identity> {
        let file = metadata.is_file().then(|| File::options().access_mode(0).open(path).ok()).flatten()?;
        // SAFETY: zeroes are a valid structure, and the handle is open.
        let facts = unsafe {
            let mut facts: BY_HANDLE_FILE_INFORMATION = std::mem::zeroed();
            (GetFileInformationByHandle(file.as_raw_handle(), &raw mut facts) != 0).then_some(facts)?
        };
        let number = u64::from(facts.nFileIndexHigh) << 32 | u64::from(facts.nFileIndexLow);
        (facts.nNumberOfLinks > 1).then_some((facts.dwVolumeSerialNumber.into(), number))
    }

    /// A move to another volume is found out by trying it.
    pub fn same_device(_: &Metadata, _: &Metadata) -> bool {
        true
    }

    pub fn create_new(path: &Path, _: bool) -> io::Result<File> {
        File::create_new(path)
    }

    pub fn set_access(_: &File, path: &Path, access: &Access) -> io::Result<()> {
        set_access_at(path, access)
    }

    /// OneDrive marks its folders read-only, and such a folder cannot be removed.
    pub fn set_access_at(path: &Path, access: &Access) -> io::Result<()> {
        access.attributes.iter().for_each(|attributes| attributes.apply(path));
        if let Ok(mut permissions) = path.metadata().map(|metadata| metadata.permissions()) {
            permissions.set_readonly(access.mode & 0o222 == 0);
            let _ = std::fs::set_permissions(path, permissions);
        }
        Ok(())
    }

    /// A junction, or a symbolic link of the kind for folders, whether or not its target exists.
    pub fn is_folder_link(metadata: &Metadata) -> bool {
        std::os::windows::fs::FileTypeExt::is_symlink_dir(&metadata.file_type())
    }

    pub fn symlink(target: &Path, path: &Path, is_to_folder: bool) -> io::Result<()> {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        // A record of version 1 does not tell the kind.
        match is_to_folder || path.with_file_name(target).is_dir() {
            // Most users may not make symbolic links, so a link to a folder that they removed was a junction.
            true if target.is_absolute() => junction::create(target, path).or_else(|_| symlink_dir(target, path)),
            true => symlink_dir(target, path),
            false => symlink_file(target, path),
        }
    }
}

/// Only root may give a link away, so a failure leaves it the user's own.
pub fn set_link_owner(link: &Path, owner: Option<(u32, u32)>) {
    #[cfg(unix)]
    if let Some((user, group)) = owner {
        let _ = std::os::unix::fs::lchown(link, Some(user), Some(group));
    }
    #[cfg(not(unix))]
    let _ = (link, owner);
}
