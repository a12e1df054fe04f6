//! Makes sure that a file's bytes can be had after it has changed: from git where that is proved, or else from a copy.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use base::deadline::Deadline;
use store::commit::attributes::Attributes;
use store::commit::content::{Content, Storage};
use store::fs::read::open_now;
use store::fs::stamps::ChangeStamp;
use store::fs::walk::git_index::TrackedFile;

use super::copies::Copies;
use super::entry::{Bytes, Coverage, Entry, Kind, Loss};
use super::git::{Blob, Conversion, Git};
use super::scope::Scope;

pub const MAX_COPIES_BYTES: u64 = 256 << 20;
/// A repository this small is copied, and so outlives a command that deletes `.git` too.
const SMALL_REPOSITORY_BYTES: u64 = 16 << 20;
const MAX_IGNORED_FILE_BYTES: u64 = 4 << 20;
const MAX_FILE_BYTES: u64 = 32 << 20;
pub const MAX_NAMED_FILE_BYTES: u64 = 200 << 20;
/// A larger file is copied without being held in memory.
const MAX_BYTES_IN_MEMORY: u64 = 4 << 20;

/// Why a file is kept. The more urgent come first, and have room beyond the bound for the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The command names it.
    Named,
    /// The command may delete its repository.
    WithoutGit,
    /// It has just changed.
    Changed,
    Routine,
}

fn is_small(git: &Git) -> bool {
    git.index().bytes <= SMALL_REPOSITORY_BYTES
}

/// The blob that is the file's bytes, if that is certain without reading it.
pub fn trusted_blob(scope: &Scope, entry: &Entry, tracked: &TrackedFile) -> Option<Blob> {
    let git =
        scope.git.as_ref().filter(|git| entry.is_in_git && scope.conversion == Conversion::None && !is_small(git))?;
    Some(Blob::of(git, tracked))
}

fn read(path: &Path, length: u64, deadline: &Deadline) -> io::Result<Content> {
    if length > MAX_BYTES_IN_MEMORY {
        return Content::of_file(path, deadline);
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    open_now(path)?.0.take(2 * MAX_BYTES_IN_MEMORY).read_to_end(&mut bytes)?;
    Ok(Content::of(&bytes))
}

/// A file that the baseline does not hold, with its bytes in memory.
pub fn snapshot(path: &Path) -> Option<Entry> {
    let metadata = path.symlink_metadata().ok().filter(|it| it.is_file())?;
    let mut entry = Entry::new(path, &metadata, ChangeStamp::of(&metadata), SystemTime::now())?;
    entry.kind = Kind::File(match entry.length <= MAX_BYTES_IN_MEMORY {
        true => read(path, entry.length, &Deadline::default())
            .map_or(Bytes::Lost(Loss::Unreadable), |it| Bytes::Copy(it.into())),
        false => Bytes::Lost(Loss::TooLarge),
    });
    Some(entry)
}

pub struct Keeper<'a> {
    pub copies: &'a Copies,
    pub deadline: &'a Deadline,
}

impl Keeper<'_> {
    /// The entry with its bytes. `earlier` is what the path held before, which it may still hold.
    pub fn keep(&self, scope: &Scope, entry: &Entry, earlier: Option<&Entry>, need: Need) -> Entry {
        let (path, mut kept) = (scope.path.join(&*entry.name), entry.clone());
        let bytes = self.bytes(scope, &path, &mut kept, earlier, need).unwrap_or_else(Bytes::Lost);
        if matches!(bytes, Bytes::Copy(_)) {
            kept.access.attributes = Some(Attributes::of(&path));
        }
        kept.kind = Kind::File(bytes);
        kept
    }

    fn bytes(
        &self,
        scope: &Scope,
        path: &Path,
        entry: &mut Entry,
        earlier: Option<&Entry>,
        need: Need,
    ) -> Result<Bytes, Loss> {
        let index = scope.git.as_ref().map(|git| git.index());
        let tracked = index.as_ref().and_then(|index| index.files.get(&scope.tracked_name(&entry.name)));
        entry.is_in_git = index.as_ref().zip(tracked.as_ref()).is_some_and(|(index, it)| entry.is_clean(index, it));
        let is_copied = |git: &Git| {
            need == Need::WithoutGit || is_small(git) && self.copies.length() + entry.length <= SMALL_REPOSITORY_BYTES
        };
        let blob = scope.git.as_ref().filter(|git| !is_copied(git)).zip(tracked).map(|(git, it)| Blob::of(git, &it));
        let is_vouched_for = entry.is_in_git && scope.conversion <= Conversion::LineEndings;
        if let Some(blob) = blob.clone().filter(|_| is_vouched_for && scope.conversion == Conversion::None) {
            return Ok(Bytes::Blob(blob));
        }
        let (max_length, room) = match need {
            Need::Named | Need::WithoutGit => (MAX_NAMED_FILE_BYTES, 2 * MAX_COPIES_BYTES),
            _ if entry.coverage == Coverage::Small => (MAX_IGNORED_FILE_BYTES, MAX_COPIES_BYTES),
            Need::Changed => (MAX_FILE_BYTES, 2 * MAX_COPIES_BYTES),
            Need::Routine => (MAX_FILE_BYTES, MAX_COPIES_BYTES),
        };
        let has_room = self.copies.length() + entry.length <= room;
        if entry.length > max_length {
            return Err(Loss::TooLarge);
        }
        if self.deadline.is_over() || !has_room && blob.is_none() {
            return Err(Loss::NoRoom);
        }
        let content = read(path, entry.length, self.deadline).map_err(|_| Loss::Unreadable)?;
        entry.length = content.length;
        if let (Some(blob), Storage::Memory(bytes)) = (blob, &content.storage)
            && blob.holds(bytes, is_vouched_for)
        {
            entry.is_in_git = true;
            return Ok(Bytes::Blob(blob));
        }
        match earlier.and_then(Entry::bytes) {
            Some(Bytes::Copy(copy)) if copy.digest == content.digest => Ok(Bytes::Copy(copy.clone())),
            _ if !has_room => Err(Loss::NoRoom),
            _ => self.copies.add(content).map(|copy| Bytes::Copy(Arc::new(copy))).map_err(|_| Loss::NoRoom),
        }
    }
}
