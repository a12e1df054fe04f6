//! How servers take turns on a path, without waiting for changes to other paths.
//!
//! A claim is a file in `claims/` that lists paths. Its owner holds a shared lock on it, which the system releases if
//! the owner dies. The journal's one `lock` file is held only for as long as it takes to compare and add a claim.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::deadline::Deadline;
use parking_lot::Mutex;

use super::access;
use super::step::Step;
use crate::fs::folders::create_private_folder;
use crate::fs::lock::FileLock;

const POLL: Duration = Duration::from_millis(2);
/// Some other program may hold a folder's lock for as long as it likes.
const FOLDER_WAIT: Duration = Duration::from_secs(3);
const MAX_LOCKED_FOLDERS: usize = 128;
/// The ending of the record that a claim's owner is writing.
const DRAFT: &str = "record";

/// What a change touches: each path stands for all under it too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint(HashSet<PathBuf>);

impl Footprint {
    pub fn of(steps: &[Step]) -> Self {
        let paths: HashSet<&Path> = steps.iter().flat_map(Step::paths).collect();
        let tops = paths.iter().filter(|path| !path.ancestors().skip(1).any(|above| paths.contains(above)));
        let edited = steps.iter().filter(|step| step.is_edit());
        let hard_links = edited
            .filter_map(|step| access::shared_identity(step.path(), &step.path().symlink_metadata().ok()?))
            .map(|(device, number)| format!("inode {device} {number}"));
        // As text, which is how other servers read them.
        Self(tops.map(|path| path.to_string_lossy().into_owned()).chain(hard_links).map(PathBuf::from).collect())
    }

    pub fn of_folder(folder: &Path) -> Self {
        Self([folder.to_owned()].into())
    }

    fn holds(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.0.contains(above))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        other.0.iter().any(|path| self.holds(path)) || self.0.iter().any(|path| other.holds(path))
    }
}

pub struct Claims {
    undo_folder: PathBuf,
    /// Threads wait here, since a file lock can only be polled.
    gate: Mutex<()>,
}

pub struct Claim {
    pub footprint: Footprint,
    path: PathBuf,
    file: File,
    folder_locks: Vec<FileLock>,
}

impl Claims {
    pub fn new(undo_folder: &Path) -> Self {
        Self { undo_folder: undo_folder.to_owned(), gate: Mutex::default() }
    }

    /// Waits until no other claim overlaps `footprint`.
    pub fn acquire(&self, footprint: &Footprint, deadline: &Deadline) -> io::Result<Claim> {
        loop {
            if let Some(claim) = self.try_acquire(footprint, None, deadline)? {
                return Ok(claim);
            }
            deadline.check().map_err(io::Error::other)?;
            std::thread::sleep(POLL);
        }
    }

    /// `None` if a live claim other than `own` overlaps `footprint`.
    pub fn try_acquire(
        &self,
        footprint: &Footprint,
        own: Option<&Claim>,
        deadline: &Deadline,
    ) -> io::Result<Option<Claim>> {
        let folder = self.undo_folder.join("claims");
        if !folder.is_dir() {
            create_private_folder(&folder)?;
        }
        let lock_file =
            OpenOptions::new().create(true).truncate(false).write(true).open(self.undo_folder.join("lock"))?;
        let _gate = self.gate.lock();
        let _lock = FileLock::acquire(&lock_file, deadline).map_err(io::Error::other)?;
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            let is_other_claim = path.extension().is_none() && own.is_none_or(|own| own.path != path);
            if is_other_claim && live_footprint(&path).is_some_and(|other| other.overlaps(footprint)) {
                return Ok(None);
            }
        }
        let path = folder.join(format!("{}-{:016x}", std::process::id(), fastrand::u64(..)));
        let file = access::create_new(&path, true)?;
        let mut claim = Claim { footprint: footprint.clone(), path, file, folder_locks: vec![] };
        claim.file.write_all(&serde_json::to_vec(&footprint.0)?)?;
        // Shared, since on Windows nobody could read a file under an exclusive lock.
        let _ = claim.file.lock_shared();
        Ok(Some(claim))
    }
}

/// The paths of a claim whose owner lives. What a dead owner left is removed.
fn live_footprint(claim: &Path) -> Option<Footprint> {
    let file = File::open(claim).ok()?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => serde_json::from_reader(io::BufReader::new(file)).ok().map(Footprint),
        // On a file system without locks, going on unlocked is all that is left.
        Err(TryLockError::Error(_)) => None,
        Ok(()) => {
            let _ = fs::remove_file(claim.with_extension(DRAFT));
            let _ = fs::remove_file(claim);
            None
        }
    }
}

impl Claim {
    /// Where the owner writes its record before that becomes pending.
    pub fn draft(&self) -> PathBuf {
        self.path.with_extension(DRAFT)
    }

    /// Servers that keep their state in different places share no claims, but do share the folders.
    pub fn lock_folders(&mut self, deadline: &Deadline) {
        let folders: BTreeSet<&Path> = self.footprint.0.iter().filter_map(|path| path.parent()).collect();
        let patience = deadline.within(FOLDER_WAIT);
        let lockable = folders.into_iter().filter(|folder| cfg!(unix) && folder.is_dir()).take(MAX_LOCKED_FOLDERS);
        self.folder_locks =
            lockable.filter_map(|folder| FileLock::acquire(&File::open(folder).ok()?, &patience).ok()).collect();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        // Closing is not enough: a command that is just being started holds a copy of every descriptor.
        let _ = self.file.unlock();
    }
}
