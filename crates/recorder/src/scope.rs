//! What holds for the entries of one folder: its ignore rules, its repository, and git's conversions.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use store::fs::paths::{Resolver, with_slashes};
use store::fs::walk::git::Repository;
use store::fs::walk::rules::{EntryRules, Folder};

use super::git::{Conversion, Git};

const ATTRIBUTES: &str = ".gitattributes";
/// The entries that a scope is made from.
pub const SCOPE_FILES: [&str; 4] = [".git", ".gitignore", ".ignore", ATTRIBUTES];

pub struct Scope {
    pub path: PathBuf,
    pub parent: Option<Arc<Scope>>,
    pub git: Option<Arc<Git>>,
    pub conversion: Conversion,
    /// The folder as git's index names it, with a slash at its end unless it is empty.
    prefix: String,
    /// Compiling ignore files is slow, and a folder of tracked files never needs them.
    rules: OnceLock<EntryRules>,
}

impl Scope {
    pub fn of_workspace(resolver: &Resolver) -> Self {
        let path = resolver.workspace();
        let git = Repository::around(path).map(Git::new);
        let of_folders = |git: &Arc<Git>| {
            let folders = path.ancestors().take_while(|folder| folder.starts_with(&git.repository.top));
            folders.map(|folder| Conversion::by_attributes(&folder.join(ATTRIBUTES))).fold(git.conversion(), Ord::max)
        };
        let scope = Self::new(path, None, git.as_ref().map(of_folders).unwrap_or_default(), git);
        Self { rules: Folder::named(resolver, path).entry_rules().into(), ..scope }
    }

    /// Of a folder in this one, which `has` some of [`SCOPE_FILES`].
    pub fn inner(self: &Arc<Self>, path: &Path, has: impl Fn(&str) -> bool) -> Self {
        let own_git = has(".git").then(|| Git::new(Repository::at(path)));
        let mut conversion = own_git.as_ref().map_or(self.conversion, |git| git.conversion());
        if has(ATTRIBUTES) {
            conversion = conversion.max(Conversion::by_attributes(&path.join(ATTRIBUTES)));
        }
        Self::new(path, Some(self.clone()), conversion, own_git.or_else(|| self.git.clone()))
    }

    fn new(path: &Path, parent: Option<Arc<Self>>, conversion: Conversion, git: Option<Arc<Git>>) -> Self {
        let inside = git.as_ref().and_then(|git| path.strip_prefix(&git.repository.top).ok()).map(with_slashes);
        let prefix = inside.filter(|inside| !inside.is_empty()).map_or(String::new(), |inside| inside + "/");
        Self { path: path.to_owned(), parent, git, conversion, prefix, rules: OnceLock::new() }
    }

    /// An entry's name in git's index.
    pub fn tracked_name(&self, name: &OsStr) -> String {
        [&self.prefix, &*name.to_string_lossy()].concat()
    }

    pub fn rules(&self) -> &EntryRules {
        self.rules.get_or_init(|| {
            self.parent.as_ref().expect("the workspace's scope is made with its rules").rules().inside(&self.path)
        })
    }
}
