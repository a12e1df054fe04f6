//! Learns of changes from inotify. The kernel queues an event before the write returns, so draining the
//! queue at the start of a query sees every write that finished before it. There is no thread, and no idle cost.
//! Other systems' watchers deliver later, give no such barrier, and are not used.

pub use system::Watcher;

#[cfg(target_os = "linux")]
mod system {
    use std::collections::HashMap;
    use std::ffi::CString;
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;
    use std::path::{Path, PathBuf};
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};

    use crate::changes::PathChange;

    /// ext4, XFS, Btrfs, tmpfs, overlay, F2FS, ZFS and bcachefs. Others may be changed from elsewhere, unheard.
    const LOCAL_FILE_SYSTEMS: [u32; 8] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0xf2f5_2010, 0x2fc1_2fc1, 0xca45_1a4e];
    const MOUNTS: &str = "/proc/self/mountinfo";
    const MAX_WATCHES: usize = 32_768;

    /// A quarter of the user's watches, for all trees together: editors need theirs.
    static SPARE_WATCHES: LazyLock<AtomicUsize> = LazyLock::new(|| {
        let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches")
            .ok()
            .and_then(|text| text.trim().parse::<usize>().ok());
        (limit.unwrap_or(8192) / 4).min(MAX_WATCHES).into()
    });

    pub struct Watcher {
        inotify: Inotify,
        folders: HashMap<WatchDescriptor, PathBuf>,
        watches: HashMap<PathBuf, WatchDescriptor>,
        root: PathBuf,
        /// The kernel flags this file when anything is mounted or unmounted, which inotify does not report.
        mounts: File,
        mounts_inside: Vec<String>,
        root_inode: u64,
    }

    /// The mounts at or under `root`, as the kernel lists them.
    fn mounts_inside(root: &Path) -> Vec<String> {
        let escape = |text: String, sign: char| text.replace(sign, &format!("\\{:03o}", sign as u32));
        let root = ['\\', ' ', '\t', '\n'].into_iter().fold(root.to_string_lossy().into_owned(), escape);
        let all = String::from_utf8_lossy(&std::fs::read(MOUNTS).unwrap_or_default()).into_owned();
        let is_inside = |line: &&str| line.split(' ').nth(4).is_some_and(|place| Path::new(place).starts_with(&root));
        all.lines().filter(is_inside).map(str::to_owned).collect()
    }

    fn is_local(folder: &Path) -> bool {
        let Ok(path) = CString::new(folder.as_os_str().as_bytes()) else { return false };
        // SAFETY: zeroes are a valid `statfs`, and both pointers outlive the call.
        let mut facts: libc::statfs = unsafe { std::mem::zeroed() };
        (unsafe { libc::statfs(path.as_ptr(), &raw mut facts) }) != 0
            || LOCAL_FILE_SYSTEMS.contains(&(facts.f_type as u32))
    }

    impl Watcher {
        pub fn new(root: &Path) -> Option<Self> {
            let mut watcher = Self {
                inotify: Inotify::init().ok()?,
                folders: HashMap::new(),
                watches: HashMap::new(),
                root: root.to_owned(),
                mounts: File::open(MOUNTS).ok()?,
                mounts_inside: mounts_inside(root),
                root_inode: root.metadata().ok()?.ino(),
            };
            (watcher.add(root) && !watcher.watches.is_empty()).then_some(watcher)
        }

        pub fn is_watching(&self, folder: &Path) -> bool {
            self.watches.contains_key(folder)
        }

        /// False if changes in the folder could go unheard.
        pub fn add(&mut self, folder: &Path) -> bool {
            let mask = WatchMask::CREATE
                | WatchMask::DELETE
                | WatchMask::MOVE
                | WatchMask::MODIFY
                | WatchMask::CLOSE_WRITE
                | WatchMask::ATTRIB;
            if !is_local(folder) || SPARE_WATCHES.load(Ordering::Relaxed) == 0 {
                return false;
            }
            match self
                .inotify
                .watches()
                .add(folder, mask | WatchMask::ONLYDIR | WatchMask::DONT_FOLLOW | WatchMask::EXCL_UNLINK)
            {
                // One folder mounted in two places has one watch.
                Ok(watch) if self.folders.contains_key(&watch) => self.folders[&watch] == folder,
                Ok(watch) => {
                    let _ =
                        SPARE_WATCHES.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |spare| spare.checked_sub(1));
                    self.folders.insert(watch.clone(), folder.to_owned());
                    self.watches.insert(folder.to_owned(), watch);
                    true
                }
                // It cannot be listed either, and its parent hears when that changes.
                Err(error) => matches!(error.raw_os_error(), Some(libc::EACCES | libc::ENOENT | libc::ENOTDIR)),
            }
        }

        pub fn remove(&mut self, folder: &Path) {
            if let Some(watch) = self.watches.remove(folder) {
                self.folders.remove(&watch);
                let _ = self.inotify.watches().remove(watch);
                SPARE_WATCHES.fetch_add(1, Ordering::Relaxed);
            }
        }

        /// `None` if events were lost, or the root itself changed, or a mount under it.
        pub fn drain(&mut self) -> Option<Vec<PathChange>> {
            let mut mounts = libc::pollfd { fd: self.mounts.as_raw_fd(), events: libc::POLLPRI, revents: 0 };
            // SAFETY: it points to one structure, as stated.
            let may_differ = unsafe { libc::poll(&raw mut mounts, 1, 0) } != 0;
            if may_differ && mounts_inside(&self.root) != self.mounts_inside
                || self.root.metadata().ok()?.ino() != self.root_inode
            {
                return None;
            }
            let (mut buffer, mut events) = ([0; 16 << 10], vec![]);
            loop {
                let batch = match self.inotify.read_events(&mut buffer) {
                    Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => return Some(events),
                    batch => batch.ok()?,
                };
                for event in batch {
                    let folder = self.folders.get(&event.wd);
                    let is_root_gone = event.mask.contains(EventMask::IGNORED) && folder == Some(&self.root);
                    // A tree that is written faster than we read would keep us here.
                    if event.mask.intersects(EventMask::Q_OVERFLOW | EventMask::UNMOUNT)
                        || is_root_gone
                        || events.len() > 100_000
                    {
                        return None;
                    }
                    events.extend(folder.zip(event.name).map(|(folder, name)| PathChange {
                        path: folder.join(name),
                        is_folder: event.mask.contains(EventMask::ISDIR),
                        changes_listing:
                            !event.mask.intersects(EventMask::MODIFY | EventMask::CLOSE_WRITE | EventMask::ATTRIB),
                    }));
                }
            }
        }
    }

    impl Drop for Watcher {
        fn drop(&mut self) {
            SPARE_WATCHES.fetch_add(self.watches.len(), Ordering::Relaxed);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::path::Path;

    /// There is none, and so no value of this type.
    pub enum Watcher {}

    impl Watcher {
        pub fn new(_: &Path) -> Option<Self> {
            None
        }

        pub fn is_watching(&self, _: &Path) -> bool {
            match *self {}
        }

        pub fn add(&mut self, _: &Path) -> bool {
            match *self {}
        }

        pub fn remove(&mut self, _: &Path) {
            match *self {}
        }

        pub fn drain(&mut self) -> Option<Vec<crate::changes::PathChange>> {
            match *self {}
        }
    }
}
