//! The other checkouts of a workspace's repository: git's worktrees, in which other agents may be at work.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::paths::Resolver;
use super::read::read_found;
use super::spelling::canonical;
use super::walk::git::Repository;

impl Resolver {
    /// If `path` is in another checkout: a resolver whose workspace is the same folder of that one.
    pub fn in_checkout_of(&self, path: &Path) -> Option<Self> {
        let own = Repository::around(self.workspace())?;
        let tops = path.ancestors().take_while(|above| *above != own.top).filter(|above| above.join(".git").exists());
        let shares_objects = |other: &Repository| {
            canonical(&other.common_folder).is_some_and(|it| Some(it) == canonical(&own.common_folder))
        };
        // A bare repository has no files of its own, so its worktrees are simply the workspace's folders.
        let other = tops.map(Repository::at).find(shares_objects).filter(|_| own.has_checkout())?;
        let counterpart: PathBuf = other.top.iter().chain(self.workspace().strip_prefix(&own.top).ok()?).collect();
        Some(self.at(if counterpart.is_dir() { counterpart } else { other.top }))
    }

    /// The workspace's counterparts in the worktrees that Claude Code has made for its subagents after `time`.
    pub fn checkouts_since(&self, time: SystemTime) -> Vec<PathBuf> {
        let listing =
            Repository::around(self.workspace()).and_then(|own| own.common_folder.join("worktrees").read_dir().ok());
        let pointers = listing.into_iter().flatten().flatten().map(|entry| entry.path().join("gitdir"));
        let new = pointers.filter(|file| file.metadata().and_then(|it| it.modified()).is_ok_and(|added| added > time));
        let marks = new.filter_map(|file| canonical(&file.with_file_name(read_found(&file)?.trim())));
        let is_subagents = |mark: &PathBuf| {
            let top = mark.parent().unwrap_or(mark);
            top.parent().is_some_and(|above| above.ends_with(".claude/worktrees"))
                && top.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"))
        };
        marks.filter(is_subagents).filter_map(|mark| Some(self.in_checkout_of(&mark)?.workspace().to_owned())).collect()
    }
}
