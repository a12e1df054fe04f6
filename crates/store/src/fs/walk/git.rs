//! What a walk needs to know of a git repository. It is read from git's files, since running git could run the
//! repository's own hooks and filters.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;

use super::git_config;
use super::git_index::TrackedFiles;
use crate::fs::paths::with_slashes;
use crate::fs::read::read_found;

const MAX_CACHED_INDEXES: usize = 8;

/// Whether a folder that `has` these entries is git's own, as git itself tells.
pub fn is_git_directory(has: impl Fn(&str) -> bool) -> bool {
    has("HEAD") && (has("objects") && has("refs") || has("commondir"))
}

pub struct Repository {
    pub top: PathBuf,
    /// `.git`, or where that file leads in a worktree or submodule.
    pub git_folder: PathBuf,
    /// What a linked worktree shares with its main one.
    pub common_folder: PathBuf,
    tracked: OnceLock<Arc<TrackedFiles>>,
}

impl Repository {
    pub fn at(top: &Path) -> Self {
        let git = top.join(".git");
        let pointer = git.is_file().then(|| read_found(&git)).flatten();
        let git_folder = pointer.and_then(|text| Some(top.join(text.strip_prefix("gitdir:")?.trim()))).unwrap_or(git);
        let common = read_found(&git_folder.join("commondir")).map(|common| git_folder.join(common.trim()));
        let common_folder = common.unwrap_or_else(|| git_folder.clone());
        Self { top: top.to_owned(), git_folder, common_folder, tracked: OnceLock::new() }
    }

    /// The nearest one at or above `path`.
    pub fn around(path: &Path) -> Option<Self> {
        path.ancestors().find(|above| above.join(".git").exists()).map(Self::at)
    }

    /// Whether it is a second copy of the files that `outer` has checked out.
    pub fn is_worktree_of(&self, outer: &Self) -> bool {
        let shared = |repository: &Self| dunce::canonicalize(&repository.common_folder).ok();
        self.is_linked_worktree() && outer.has_checkout() && shared(self).is_none_or(|own| Some(own) == shared(outer))
    }

    /// A bare repository has no files but those of its worktrees. One that was made from a checkout keeps its index.
    pub fn has_checkout(&self) -> bool {
        self.index_file().exists()
            && (self.is_linked_worktree() || !git_config::read(&self.git_folder, &self.common_folder).is_bare)
    }

    /// Another checkout of some repository, unlike a submodule. The pointer tells even once that repository has moved.
    pub fn is_linked_worktree(&self) -> bool {
        self.common_folder != self.git_folder
            || !self.git_folder.exists() && self.git_folder.parent().is_some_and(|above| above.ends_with("worktrees"))
    }

    /// The files of git's settings that are read for this repository, whether or not they exist.
    pub fn config_files(&self) -> Vec<PathBuf> {
        git_config::read(&self.git_folder, &self.common_folder).files
    }

    /// The user's own ignore file and the repository's excludes, which outrank it.
    pub fn ignore_files(&self) -> [PathBuf; 2] {
        let own = git_config::read(&self.git_folder, &self.common_folder).ignore_file;
        [self.top.join(own), self.common_folder.join("info/exclude")]
    }

    /// Whether git tracks this file, or anything in this folder.
    pub fn tracks(&self, path: &Path, is_folder: bool) -> bool {
        let Ok(inside) = path.strip_prefix(&self.top) else { return false };
        let (tracked, name) = (self.tracked.get_or_init(|| self.read_index()), with_slashes(inside));
        tracked.get(&name).is_some() || is_folder && tracked.has_any_in(&name)
    }

    pub fn index_file(&self) -> PathBuf {
        self.git_folder.join("index")
    }

    /// Of the paths that `tracks` has gone by, if it has been asked.
    pub fn answers_digest(&self) -> Option<u64> {
        self.tracked.get().map(|tracked| tracked.digest)
    }

    /// Of the paths that git tracks now.
    pub fn tracked_digest(&self) -> u64 {
        self.read_index().digest
    }

    pub fn read_index(&self) -> Arc<TrackedFiles> {
        type Version = (PathBuf, u64, Option<SystemTime>);
        static CACHE: Mutex<Vec<(Version, Arc<TrackedFiles>)>> = Mutex::new(Vec::new());
        let file = self.index_file();
        let Some(metadata) = file.metadata().ok().filter(fs::Metadata::is_file) else { return Arc::default() };
        let version = (file.clone(), metadata.len(), metadata.modified().ok());
        let mut cache = CACHE.lock();
        if let Some((_, tracked)) = cache.iter().find(|(known, _)| *known == version) {
            return tracked.clone();
        }
        let config = read_found(&self.common_folder.join("config")).unwrap_or_default();
        let is_sha256 = config.lines().any(|line| line.to_lowercase().contains("objectformat") && line.contains("256"));
        let mut tracked = TrackedFiles::new(if is_sha256 { 32 } else { 20 });
        // A split index keeps most of its entries in a shared one.
        let others = fs::read_dir(&self.git_folder).into_iter().flatten().flatten();
        let shared = others.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"sharedindex."));
        for part in shared.map(|entry| entry.path()).chain([file.clone()]).filter(|part| part.is_file()) {
            tracked.add_index(&fs::read(part).unwrap_or_default());
        }
        cache.retain(|((known, ..), _)| *known != file);
        if cache.len() >= MAX_CACHED_INDEXES {
            cache.remove(0);
        }
        cache.push_mut((version, Arc::new(tracked.sorted()))).1.clone()
    }
}
