//! What the baseline knows of one path, and how that differs between two looks.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use store::commit::access::{self, Access};
use store::commit::content::Content;
use store::fs::stamps::ChangeStamp;
use store::fs::walk::git_index::TrackedFile;

use super::git::{Blob, Index};

/// Why the old bytes at a path cannot be brought back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    TooLarge,
    NoRoom,
    Unreadable,
    NotCovered,
    GitState,
    BlobGone,
    MovedIn,
    MayHoldLost,
}

impl Loss {
    pub fn words(self) -> &'static str {
        match self {
            Self::TooLarge => "too large to keep",
            Self::NoRoom => "there was no room or time to keep them",
            Self::Unreadable => "unreadable, or only in the cloud",
            Self::NotCovered => "their contents were not recorded",
            Self::GitState => "git's own state",
            Self::BlobGone => "only git had their bytes",
            Self::MovedIn => "moved in from a place that is not recorded",
            Self::MayHoldLost => "new, and perhaps all that is left of what was deleted",
        }
    }
}

/// Where a file's bytes can be had.
#[derive(Clone)]
pub enum Bytes {
    /// The file has not been read yet.
    Due,
    Copy(Arc<Content>),
    Blob(Blob),
    Lost(Loss),
}

#[derive(Clone)]
pub enum Kind {
    File(Bytes),
    Link { target: PathBuf, is_to_folder: bool },
    Folder,
}

/// How much of an entry is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    /// It is ignored, so a file's bytes are kept only if it is small.
    Small,
    /// Only that it is there, so that a move is undone and a deletion is named.
    Outline,
    /// A dependency, a build's product or a cache.
    Disposable,
}

#[derive(Clone)]
pub struct Entry {
    pub name: Box<OsStr>,
    pub kind: Kind,
    pub coverage: Coverage,
    pub length: u64,
    pub access: Access,
    pub stamp: Option<ChangeStamp>,
    /// False if it was so fresh that another write could leave its stamp as it is.
    pub is_settled: bool,
    /// Git has a blob of it, so the history's copy of it is not the only one.
    pub is_in_git: bool,
    pub created: Option<SystemTime>,
}

/// What a move keeps. A deleted file's inode is given to the next new one, so that alone would not do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    inode: u64,
    created: Option<SystemTime>,
    /// A file's length and time.
    contents: Option<(u64, Option<SystemTime>)>,
}

impl Entry {
    /// `None` for a pipe, a socket or a device. The disk was read after `start`.
    pub fn new(path: &Path, metadata: &Metadata, stamp: Option<ChangeStamp>, start: SystemTime) -> Option<Self> {
        let (kind, access) = if metadata.is_symlink() {
            let link = Kind::Link { target: path.read_link().ok()?, is_to_folder: access::is_folder_link(metadata) };
            (link, access::access(metadata))
        } else if metadata.is_dir() {
            (Kind::Folder, Access::of(path, metadata))
        } else {
            let identity = metadata.is_file().then(|| access::shared_identity(path, metadata))?;
            (Kind::File(Bytes::Due), Access { identity, ..access::access(metadata) })
        };
        Some(Self {
            name: path.file_name()?.into(),
            kind,
            coverage: Coverage::Whole,
            length: metadata.len(),
            access,
            stamp,
            is_settled: stamp.is_some_and(|stamp| stamp.was_settled_at(start)),
            is_in_git: false,
            created: metadata.created().ok(),
        })
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder)
    }

    /// Whether the baseline has what is in this folder.
    pub fn is_listed(&self) -> bool {
        self.is_folder() && matches!(self.coverage, Coverage::Whole | Coverage::Small)
    }

    pub fn bytes(&self) -> Option<&Bytes> {
        if let Kind::File(bytes) = &self.kind { Some(bytes) } else { None }
    }

    pub fn identity(&self) -> Identity {
        Identity {
            inode: self.stamp.map_or(0, |stamp| stamp.inode),
            created: self.created,
            contents: (!self.is_folder()).then_some((self.length, self.access.modified)),
        }
    }

    /// Whether it has become a name of another file, so that a write to it would change that one too.
    pub fn is_linked_over(&self, old: &Self) -> bool {
        self.access.identity.is_some() && (self.identity().inode, self.created) != (old.identity().inode, old.created)
    }

    /// Whether git made its blob of the file as it is now.
    pub fn is_clean(&self, index: &Index, tracked: &TrackedFile) -> bool {
        let time = |(seconds, nanoseconds): (u32, u32)| Duration::new(seconds.into(), nanoseconds);
        let modified = Some(SystemTime::UNIX_EPOCH + time(tracked.modified));
        // On Windows git notes the time of creation instead.
        let has_change_time =
            cfg!(windows) || self.stamp.is_some_and(|it| Duration::from_nanos(it.changed) == time(tracked.changed));
        // A write in the tick in which git read the file would not show.
        u64::from(tracked.length) == self.length
            && modified == self.access.modified
            && has_change_time
            && modified < index.written
    }

    pub fn has_rights_of(&self, other: &Self) -> bool {
        (self.access.mode, self.access.owner) == (other.access.mode, other.access.owner)
    }

    /// Whether both hold the same, as far as that can be told without reading a blob.
    pub fn has_contents_of(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::File(Bytes::Copy(own)), Kind::File(Bytes::Copy(other))) => own.digest == other.digest,
            (Kind::File(Bytes::Blob(own)), Kind::File(Bytes::Blob(blob))) => own == blob && self.length == other.length,
            (Kind::File(Bytes::Lost(_)), Kind::File(_)) | (Kind::File(_), Kind::File(Bytes::Lost(_))) => {
                self.identity() == other.identity()
            }
            (Kind::Link { target, .. }, Kind::Link { target: other, .. }) => target == other,
            (Kind::Folder, Kind::Folder) => self.identity() == other.identity(),
            _ => false,
        }
    }
}

#[derive(Clone, Default)]
pub struct Difference {
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

impl Difference {
    pub fn is_real(&self) -> bool {
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => {
                let is_disposable = [before, after].iter().any(|it| it.coverage == Coverage::Disposable);
                let is_same =
                    before.has_contents_of(after) && before.has_rights_of(after) && !after.is_linked_over(before);
                !is_disposable && !is_same
            }
            (before, after) => before.is_some() || after.is_some(),
        }
    }
}

#[derive(Default)]
pub struct Differences(pub BTreeMap<PathBuf, Difference>);

impl Differences {
    /// Adds one that came after those that it has.
    pub fn add(&mut self, path: PathBuf, Difference { before, after }: Difference) {
        self.0.entry(path).or_insert(Difference { before, after: None }).after = after;
    }

    /// Whether it has the path, or one above or under it.
    pub fn touches(&self, path: &Path) -> bool {
        !self.0.is_empty()
            && (under(&self.0, path).next().is_some() || path.ancestors().any(|it| self.0.contains_key(it)))
    }
}

/// The items at `top` and under it.
pub fn under<'a, Item>(
    map: &'a BTreeMap<PathBuf, Item>,
    top: &'a Path,
) -> impl Iterator<Item = (&'a PathBuf, &'a Item)> {
    map.range(top.to_owned()..).take_while(move |(path, _)| path.starts_with(top))
}

/// Removes those items.
pub fn take_under<Item>(map: &mut BTreeMap<PathBuf, Item>, top: &Path) -> Vec<(PathBuf, Item)> {
    let paths: Vec<_> = under(map, top).map(|(path, _)| path.clone()).collect();
    paths.iter().filter_map(|path| map.remove_entry(path)).collect()
}
