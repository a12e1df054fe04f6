//! The files as they are, or as they would be after a change, so that a change can be checked before it is written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use store::fs::read::read_found;
use store::fs::spelling::canonical;

/// With no moves and no texts, it is the disk.
#[derive(Debug, Default)]
pub struct Vfs {
    /// Files and folders, each from and to. No source lies in another.
    pub moves: Vec<(PathBuf, PathBuf)>,
    /// By their paths after the moves.
    pub texts: BTreeMap<PathBuf, String>,
}

fn rebased(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.iter().chain(path.strip_prefix(from).ok()?).collect())
}

impl Vfs {
    /// Where something that is on disk will be.
    pub fn moved(&self, path: &Path) -> PathBuf {
        self.moves.iter().find_map(|(from, to)| rebased(path, from, to)).unwrap_or_else(|| path.to_owned())
    }

    /// Where on disk what will be at `path` is now. `None` if that moves away.
    pub fn origin(&self, path: &Path) -> Option<PathBuf> {
        let arrival = self.moves.iter().find_map(|(from, to)| rebased(path, to, from));
        arrival.or_else(|| self.moves.iter().all(|(from, _)| !path.starts_with(from)).then(|| path.to_owned()))
    }

    fn new_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.moves.iter().map(|(_, to)| to).chain(self.texts.keys())
    }

    /// Whether the disk alone cannot tell what is at `path`.
    pub fn affects(&self, path: &Path) -> bool {
        self.origin(path).is_none_or(|origin| origin != path)
            || self.new_paths().any(|new| new.starts_with(path) && !path.exists())
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.texts.contains_key(path) || self.origin(path).is_some_and(|origin| origin.is_file())
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.origin(path).is_some_and(|origin| origin.is_dir())
            || self.new_paths().any(|new| new != path && new.starts_with(path))
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.is_file(path) || self.is_dir(path)
    }

    pub fn read(&self, path: &Path) -> Option<String> {
        self.texts.get(path).cloned().or_else(|| read_found(&self.origin(path)?))
    }

    /// The real path of what a relative path leads to, if that exists.
    pub fn find(&self, folder: &Path, written: &str) -> Option<PathBuf> {
        let path = crate::paths::joined(folder, written);
        if self.affects(&path) {
            self.exists(&path).then_some(path)
        } else {
            canonical(&path).map(|real| self.moved(&real))
        }
    }

    /// What is directly in a folder, in order.
    pub fn entries(&self, folder: &Path) -> BTreeSet<PathBuf> {
        let on_disk = self.origin(folder).into_iter().flat_map(|origin| origin.read_dir()).flatten().flatten();
        let new = self.new_paths().filter_map(|new| Some(folder.join(new.strip_prefix(folder).ok()?.iter().next()?)));
        on_disk
            .map(|entry| folder.join(entry.file_name()))
            .filter(|path| self.origin(path).is_some())
            .chain(new)
            .collect()
    }
}
